package team

import (
	"slices"
	"strings"

	"oac-guard/state/flow"
	"oac-guard/state/hint"
)

// FlowFile is a flow with where it came from.
type FlowFile struct {
	*flow.Flow
	From string `json:"from"`
	TOML string `json:"-"`
}

// Flows lists every flow that the checkout at root can use, by name.
func Flows(root string) (all []FlowFile, err error) {
	for _, s := range append(ownSources(root, "flows"), source{files: flow.BuiltIn(), level: BuiltIn}) {
		for _, file := range s.list(".toml") {
			f, err := s.flow(file)
			if err != nil {
				return nil, err
			}
			if !slices.ContainsFunc(all, func(stronger FlowFile) bool { return stronger.Name == f.Name }) {
				all = append(all, f)
			}
		}
	}
	slices.SortFunc(all, func(a, b FlowFile) int { return strings.Compare(a.Name, b.Name) })
	return all, nil
}

func (s source) flow(file string) (FlowFile, error) {
	text, err := s.read(file)
	if err != nil {
		return FlowFile{}, err
	}
	parsed, err := flow.Parse(stem(file), s.where(file), []byte(text))
	return FlowFile{Flow: parsed, From: s.where(file), TOML: text}, err
}

// FindFlow picks one by name.
func FindFlow(all []FlowFile, name string) (FlowFile, error) {
	var names []string
	for _, f := range all {
		if strings.EqualFold(f.Name, name) {
			return f, nil
		}
		names = append(names, f.Name)
	}
	return FlowFile{}, hint.Errorf("there is no flow %q", name).Then("use one of: %s", strings.Join(names, ", "))
}
