package team

import (
	"slices"
	"strings"

	"oac-guard/loop/words"
	"oac-guard/state/hint"
)

// Runbook is a plan for a kind of request that comes again and again.
type Runbook struct {
	Name  string `json:"name"`
	About string `json:"about,omitempty"`
	From  string `json:"from"`
	// Match holds phrases. A request that has all the words of one calls for the runbook.
	Match []string `json:"match"`
	Text  string   `json:"text"`

	level string
}

// Runbooks lists the project's, the user's, and then the built-in ones.
func Runbooks(root string) (all []Runbook, err error) {
	for _, s := range append(ownSources(root, "runbooks"), builtInSource("runbooks")) {
		for _, file := range s.list(".md") {
			r, err := s.runbook(file)
			if err != nil {
				return nil, err
			}
			if !slices.ContainsFunc(all, func(other Runbook) bool { return other.Name == r.Name }) {
				all = append(all, r)
			}
		}
	}
	return all, nil
}

func (s source) runbook(file string) (Runbook, error) {
	text, err := s.read(file)
	if err != nil {
		return Runbook{}, err
	}
	matter, body := splitFrontMatter(text)
	r := Runbook{Name: stem(file), About: matter.text("description"), From: s.where(file), Match: matter.list("match"), Text: body}
	r.level = s.level
	if key := matter.unknown("description", "match"); key != "" {
		return r, hint.Errorf("%s: unknown key %s", r.From, key).Then("a runbook's keys are description and match")
	}
	if r.Match == nil {
		r.Match = []string{r.Name}
	}
	return r, nil
}

// MatchRunbook finds the one with the longest matching phrase, or gives nil. Any of a stronger level wins.
func MatchRunbook(all []Runbook, request string) (best *Runbook) {
	asked := words.Of(request)
	longest := 0
	for i, r := range all {
		if best != nil && r.level != best.level {
			break
		}
		for _, phrase := range r.Match {
			wanted := words.Split(phrase)
			hasAll := len(asked.Among(wanted)) == len(wanted)
			if hasAll && len(wanted) > longest {
				best = &all[i]
				longest = len(wanted)
			}
		}
	}
	return best
}

// Plan is the runbook's text for a request. The request never becomes a line of its own, or part of a command.
func (r Runbook) Plan(request string) string {
	request = strings.Join(strings.Fields(strings.ReplaceAll(request, "`", "'")), " ")
	var text strings.Builder
	for line := range strings.Lines(r.Text + "\n") {
		if !strings.Contains(strings.ToLower(line), "verify") {
			line = strings.ReplaceAll(line, "{{request}}", request)
		}
		text.WriteString(line)
	}
	return text.String()
}
