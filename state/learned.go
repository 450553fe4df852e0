package state

import "slices"

// How many of each kind a run remembers for later briefs. The journal has them all.
const (
	maxTips   = 30
	maxLanded = 12
)

// Learned is what earlier units leave for later builders. Reviewers get none of it.
type Learned struct {
	// Tips are the builders' NOTE lines, the oldest first.
	Tips   []Tip    `json:"tips,omitempty"`
	Landed []Landed `json:"landed,omitempty"`
}

// Tip is one builder's word to later ones. Nobody has checked it.
type Tip struct {
	Unit string `json:"unit"`
	Text string `json:"text"`
}

// Landed is an accepted unit, with the first few of the files that it changed.
type Landed struct {
	Unit  string   `json:"unit"`
	Files []string `json:"files,omitempty"`
}

// Proposal is a change to the plan that a builder suggests. It waits for the owner.
type Proposal struct {
	Unit string `json:"unit,omitempty"`
	// Old is words that stand once in the plan, and New what is to take their place. With no Old, New goes at the end.
	Old string `json:"old,omitempty"`
	New string `json:"new,omitempty"`
}

// built ends the builder's part of a node, and keeps its words.
func (r *Run) built(a *Attempt, build Build) {
	r.Unit(a.Unit).remember().LastWords = build.Summary
	for _, text := range build.Tips {
		tips := slices.DeleteFunc(r.Learned.Tips, func(t Tip) bool { return t.Text == text })
		r.Learned.Tips = latest(append(tips, Tip{a.Unit, text}), maxTips)
	}
	if len(build.Proposals) > 0 {
		r.Proposals = slices.DeleteFunc(r.Proposals, func(p Proposal) bool { return p.Unit == a.Unit })
	}
	for _, proposal := range build.Proposals {
		proposal.Unit = a.Unit
		r.Proposals = latest(append(r.Proposals, proposal), maxTips)
	}
	// The attempt needs only how the builder ended.
	a.Built = &Build{Findings: build.Findings, Blocked: build.Blocked, Request: build.Request}
}

func (l *Learned) land(unit string, files []string) {
	l.Landed = slices.DeleteFunc(l.Landed, func(old Landed) bool { return old.Unit == unit })
	l.Landed = latest(append(l.Landed, Landed{unit, files}), maxLanded)
}

// forget drops what was learned from units whose code is gone.
func (l *Learned) forget(units []string) {
	l.Tips = slices.DeleteFunc(l.Tips, func(t Tip) bool { return slices.Contains(units, t.Unit) })
	l.Landed = slices.DeleteFunc(l.Landed, func(x Landed) bool { return slices.Contains(units, x.Unit) })
}

// renameLearned follows an approval. What came from a unit that has left the plan stays, under no id.
func (r *Run) renameLearned(renamed map[string]string) {
	for i, tip := range r.Learned.Tips {
		r.Learned.Tips[i].Unit = renamed[tip.Unit]
	}
	for i, landed := range r.Learned.Landed {
		r.Learned.Landed[i].Unit = renamed[landed.Unit]
	}
	for i, proposal := range r.Proposals {
		r.Proposals[i].Unit = renamed[proposal.Unit]
	}
}

func latest[T any](items []T, most int) []T { return items[max(len(items)-most, 0):] }
