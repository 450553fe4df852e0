package approval

import (
	"slices"
	"strings"

	"oac-guard/state"
	"oac-guard/state/plan"
)

// WithProposals is the plan as builders would have it, with those of their proposals that still fit it.
func WithProposals(source plan.Source, proposals []state.Proposal) (plan.Source, []state.Proposal) {
	source.Files = slices.Clone(source.Files)
	var fitting []state.Proposal
	for _, proposal := range proposals {
		for i, file := range source.Files {
			if text, fits := withProposal(string(file.Data), proposal); fits {
				source.Files[i].Data = []byte(text)
				fitting = append(fitting, proposal)
				break
			}
		}
	}
	return source, fitting
}

func withProposal(text string, p state.Proposal) (changed string, fits bool) {
	lineBreak := "\n"
	if strings.Contains(text, "\r\n") {
		lineBreak = "\r\n"
	}
	old := strings.ReplaceAll(p.Old, "\n", lineBreak)
	wanted := strings.ReplaceAll(p.New, "\n", lineBreak)
	wasTaken := strings.Contains(text, wanted) && strings.Contains(wanted, old)
	switch {
	case wasTaken:
		return text, false
	case old == "":
		return strings.TrimRight(text, "\r\n") + lineBreak + wanted + lineBreak, true
	}
	return strings.Replace(text, old, wanted, 1), strings.Count(text, old) == 1
}
