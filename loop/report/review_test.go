package report

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"oac-guard/state"
	"oac-guard/state/flow"
)

func TestFindingsOnOneLineMergeUnderTheGravest(t *testing.T) {
	review := NewReview("a change", nil, []state.Answer{
		{Role: "style", Findings: []state.Finding{
			{Severity: state.Yellow, File: "a.go", Message: "too long"},
			{Severity: state.Yellow, File: "./b.go", Line: 3, Message: "unclear"},
		}},
		{Role: "security", Findings: []state.Finding{
			{Severity: state.Yellow, File: "a.go", Message: "no test"},
			{Severity: state.Red, File: "b.go", Line: 3, Message: "unchecked"},
		}},
	}, 0)

	var got []string
	for _, f := range review.Findings {
		got = append(got, fmt.Sprintf("%s %s %v %q", f.Severity, f.Place(), f.Roles, f.Message))
	}
	want := []string{
		`red b.go:3 [style security] "unclear\nunchecked"`,
		`yellow a.go [style] "too long"`,
		`yellow a.go [security] "no test"`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if review.Verdict != flow.Fail {
		t.Errorf("the verdict is %s", review.Verdict)
	}
}
