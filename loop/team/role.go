package team

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"oac-guard/hooks"
	"oac-guard/loop/words"
	"oac-guard/state/config"
	"oac-guard/state/flow"
	"oac-guard/state/hint"
)

// Role is a point of view that an agent takes, as a reviewer, an adviser or a builder.
type Role struct {
	Name  string `json:"name"`
	About string `json:"about,omitempty"`
	// From is the role's file, or BuiltIn.
	From string `json:"from"`
	// Tags are words in a unit's text that call for the role, and Paths are globs of changed files that do.
	Tags  []string `json:"tags,omitempty"`
	Paths []string `json:"paths,omitempty"`
	// Tier is empty for the usual one: premium to build, and standard to read.
	Tier config.Tier `json:"tier,omitempty"`
	// Tools narrows those that the agent would get.
	Tools   []string `json:"tools,omitempty"`
	Servers []string `json:"mcp,omitempty"`
	Skills  []string `json:"skills,omitempty"`
	// Text has that of the skills at its end.
	Text string `json:"text"`
}

// Roles lists every role that the checkout at root can use, by name.
func Roles(root string, off []string) ([]Role, error) {
	if err := checkOff(off); err != nil {
		return nil, err
	}
	byName := map[string]Role{}
	// The weakest come first, and stronger ones replace them.
	for _, s := range slices.Backward(sharedSources(root, "roles", "agent", off)) {
		for _, file := range s.list(".md") {
			role, err := s.role(file)
			if err != nil && s.isOwn() {
				return nil, err
			}
			if err != nil {
				continue // Another tool's file must not keep a run from starting.
			}
			if err := role.addSkills(root, off, s.isOwn()); err != nil {
				return nil, err
			}
			role.inheritCues(byName[role.Name])
			byName[role.Name] = role
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b Role) int { return strings.Compare(a.Name, b.Name) }), nil
}

// inheritCues lets a role that names no tags and no paths be called for as the one was that it replaces.
func (r *Role) inheritCues(weaker Role) {
	if r.Tags == nil && r.Paths == nil {
		r.Tags = weaker.Tags
		r.Paths = weaker.Paths
	}
}

const roleHelp = "docs/flows.md shows a role's file"

func (s source) role(file string) (Role, error) {
	text, err := s.read(file)
	if err != nil {
		return Role{}, err
	}
	matter, body := splitFrontMatter(text)
	r := Role{
		Name:    RoleName(cmp.Or(matter.text("name"), stem(file))),
		About:   matter.text("description"),
		From:    s.where(file),
		Paths:   matter.list("paths"),
		Tier:    config.Tier(strings.ToLower(matter.text("tier"))),
		Tools:   matter.list("tools"),
		Servers: matter.list("mcp"),
		Skills:  matter.list("skills"),
		Text:    body,
	}
	if !s.isOwn() {
		r.Tier = cmp.Or(r.Tier, tierOfModel(matter.text("model")))
		return r, r.validate()
	}
	r.Tags = matter.list("tags")
	if key := matter.unknown("name", "description", "tags", "paths", "tier", "tools", "skills", "mcp"); key != "" {
		return r, hint.Errorf("%s: unknown key %s", r.From, key).Then(roleHelp)
	}
	return r, r.validate()
}

func (r *Role) validate() error {
	switch {
	case r.Tier != "" && !slices.Contains(config.Tiers(), r.Tier):
		return hint.Errorf("%s: the tier is %q", r.From, r.Tier).Then("use economy, standard or premium")
	case r.Name == "" || r.Name == flow.Auto || r.Text == "":
		return hint.Errorf("%s: a role needs a text, and a name other than %q", r.From, flow.Auto).Then(roleHelp)
	case slices.ContainsFunc(r.Paths, func(glob string) bool { return !doublestar.ValidatePattern(glob) }):
		return hint.Errorf("%s: one of its paths is not a valid glob", r.From).Then("close its brackets and braces")
	}
	return nil
}

// RoleName is a name as roles are looked up by.
func RoleName(text string) string { return strings.Join(words.Split(text), "-") }

func tierOfModel(model string) config.Tier {
	switch {
	case strings.Contains(model, "haiku"):
		return config.Economy
	case strings.Contains(model, "sonnet"):
		return config.Standard
	case strings.Contains(model, "opus"), strings.Contains(model, "fable"):
		return config.Premium
	}
	return ""
}

// addSkills appends their texts. A host's agent may name skills of its plugins, which are not required.
func (r *Role) addSkills(root string, off []string, required bool) error {
	for _, name := range r.Skills {
		text, err := readSkill(root, off, name)
		if err != nil && required {
			return hint.Errorf("%s names the skill %q, which cannot be read", r.From, name).
				Then("add .oac-guard/skills/%s/SKILL.md, or take the name out", name)
		}
		if err == nil {
			r.Text += "\n\n### Skill: " + name + "\n\n" + text
		}
	}
	return nil
}

// readSkill gives the text of the strongest skill of that name.
func readSkill(root string, off []string, name string) (string, error) {
	for _, s := range sharedSources(root, "skills", "skill", off) {
		if s.level == BuiltIn {
			s.files = hooks.PluginSkills()
		}
		text, err := s.read(name + "/SKILL.md")
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		_, body := splitFrontMatter(text)
		return body, err
	}
	return "", fs.ErrNotExist
}
