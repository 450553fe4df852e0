package team

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"oac-guard/state/config"
	"oac-guard/state/flow"
	"oac-guard/state/hint"
	"oac-guard/state/plan"
)

// Team is what a run's units use. It is sealed with the run's terms.
type Team struct {
	Flows map[string]*flow.Flow `json:"flows"`
	// Roles holds all but the built-in ones, which come with the program unless NoBuiltIn is set.
	Roles      []Role      `json:"roles,omitempty"`
	NoBuiltIn  bool        `json:"no_built_in,omitempty"`
	Servers    []Server    `json:"servers,omitempty"`
	Extensions []Extension `json:"extensions,omitempty"`

	all []Role
}

// Assemble gives each unit its flow, and gathers all that the units need from the checkout at root.
func Assemble(root string, settings config.Config, units []plan.Unit) (*Team, error) {
	t := &Team{Flows: map[string]*flow.Flow{}, NoBuiltIn: slices.Contains(settings.Roles.Off, BuiltIn)}
	flows, err := Flows(root)
	if err != nil {
		return nil, err
	}
	if t.all, err = Roles(root, settings.Roles.Off); err != nil {
		return nil, err
	}
	t.Roles = slices.DeleteFunc(slices.Clone(t.all), func(r Role) bool { return r.From == BuiltIn })
	for i := range units {
		if err := t.assign(&units[i], flows, settings.Flow); err != nil {
			return nil, err
		}
	}
	// Helper units take the standard flow.
	standard, _ := FindFlow(flows, flow.Standard)
	t.Flows[flow.Standard] = standard.Flow
	if t.Extensions, err = Extensions(root, settings.Extensions); err != nil {
		return nil, err
	}
	return t, t.findServers(root)
}

// assign settles a unit's role and flow. usual is the config's flow.
func (t *Team) assign(u *plan.Unit, flows []FlowFile, usual string) error {
	u.Role = RoleName(u.Role)
	if u.Role != "" && !u.Done {
		if err := t.Knows(u.Role); err != nil {
			return fmt.Errorf("unit %s: %w", u.ID, err)
		}
	}
	name := chooseFlow(u, usual)
	if t.Flows[name] == nil {
		f, err := FindFlow(flows, name)
		if err != nil {
			return fmt.Errorf("unit %s: %w", u.ID, err)
		}
		if err := t.knowsRolesOf(f.Flow); err != nil {
			return err
		}
		t.Flows[name] = f.Flow
	}
	u.Flow = name
	if name == flow.Standard { // A unit that names none has this one.
		u.Flow = ""
	}
	if t.Flows[name].OnlyJudges() {
		u.Kind = plan.KindReview
		u.UI = false
		u.ExpectRed = false
	}
	return nil
}

// chooseFlow names a unit's flow. One that is picked by its score is noted among the unit's inferences.
func chooseFlow(u *plan.Unit, usual string) string {
	name := strings.ToLower(cmp.Or(u.Flow, usual))
	leavesItOpen := u.Flow == "" || name == flow.Auto
	if u.Kind == plan.KindReview && leavesItOpen {
		return flow.ReviewOnly
	}
	if name != flow.Auto {
		return name
	}
	picked, why := AutoFlow(*u)
	u.Inferred = append(u.Inferred, plan.Inference{What: "flow: " + picked, From: why})
	return picked
}

func (t *Team) knowsRolesOf(f *flow.Flow) error {
	for _, node := range f.Nodes {
		for _, role := range slices.Concat(node.Roles, node.WideRoles) {
			if role == flow.Auto {
				continue
			}
			if err := t.Knows(role); err != nil {
				return fmt.Errorf("flow %s, node %s: %w", f.Name, node.Name, err)
			}
		}
	}
	return nil
}

// roles adds the built-in ones to those that were stored, on first use.
func (t *Team) roles() []Role {
	if t.all != nil {
		return t.all
	}
	t.all = slices.Clone(t.Roles)
	if t.NoBuiltIn {
		return t.all
	}
	shipped := builtInSource("roles")
	for _, file := range shipped.list(".md") {
		role, _ := shipped.role(file) // A test reads them all.
		if !slices.ContainsFunc(t.Roles, func(r Role) bool { return r.Name == role.Name }) {
			t.all = append(t.all, role)
		}
	}
	return t.all
}

// Role finds one by name. An agent may call for a specialist that has no file, which then has only its name.
func (t *Team) Role(name string) Role {
	if i := slices.IndexFunc(t.roles(), func(r Role) bool { return r.Name == name }); i >= 0 {
		return t.roles()[i]
	}
	return Role{Name: name}
}

// Knows refuses the name of a role that has no file.
func (t *Team) Knows(name string) error {
	if t.Role(name).From == "" {
		return hint.Errorf("there is no role %q", name).
			Then("see them with `oac-guard role list`, or add .oac-guard/roles/%s.md", RoleName(name))
	}
	return nil
}

// Listing has a line for each part of the team, so that an edit to any shows as changed lines.
func (t *Team) Listing() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(t.Flows)) {
		fmt.Fprintf(&text, "flow %s, at most %d steps\n", name, t.Flows[name].MaxSteps)
		for line := range strings.Lines(t.Flows[name].Text()) {
			fmt.Fprintf(&text, "flow %s: %s\n", name, strings.Join(strings.Fields(line), " "))
		}
	}
	for _, r := range t.Roles {
		fmt.Fprintf(&text, "role %s: %s %v\n%s\n", r.Name, r.Tier, slices.Concat(r.Tags, r.Paths, r.Tools, r.Servers), r.Text)
	}
	for _, s := range t.Servers {
		fmt.Fprintf(&text, "server %s: %s (%.12s)\n", s.Name, s.Starts, s.Sum)
	}
	for _, e := range t.Extensions {
		fmt.Fprintf(&text, "extension %s: %s (%.12s)\n", e.Name, strings.Join(e.Run, " "), e.Sum)
	}
	return text.String()
}
