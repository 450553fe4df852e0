package gate

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"oac-guard/loop/agent"
	"oac-guard/loop/git"
	"oac-guard/loop/proc"
	"oac-guard/loop/team"
	"oac-guard/state"
	"oac-guard/state/plan"
)

const (
	maxReply     = 1 << 20
	maxBriefText = 2000
)

// Question is the JSON on an extension's stdin.
type Question struct {
	Point   team.Point `json:"point"`
	Unit    plan.Unit  `json:"unit"`
	Attempt int        `json:"attempt"`
	state.Work
	Files []string `json:"files"`
}

// Reply is the JSON on its stdout. Each point reads its own fields.
type Reply struct {
	Text      string          `json:"text"`
	Passed    *bool           `json:"passed"`
	Message   string          `json:"message"`
	Findings  []state.Finding `json:"findings"`
	Artifacts []Artifact      `json:"artifacts"`
}

// Artifact is a file that an extension hands in.
type Artifact struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Extend puts a question to an extension, in a checkout of the commit that it cannot change.
// failure says why it gave no valid reply; err is oac-guard's own.
func (g *Gate) Extend(ctx context.Context, e team.Extension, q Question) (reply Reply, failure string, err error) {
	if err := g.CheckOut(ctx, q.Commit); err != nil {
		return Reply{}, "", err
	}
	g.Forget()
	if err := g.Slot.Check.MarkDirty(); err != nil {
		return Reply{}, "", err
	}
	scratch := filepath.Join(g.Slot.Dir, "extension")
	defer func() { _ = git.RemoveTree(scratch) }()
	spec, err := g.extensionSpec(e, q, scratch)
	if err != nil {
		return Reply{}, "", err
	}
	result, err := proc.Run(ctx, spec)
	stdout, _ := os.ReadFile(spec.Stdout) // One that never started has printed nothing.
	switch {
	case errors.Is(err, proc.ErrProgram):
		return Reply{}, err.Error(), nil
	case err != nil:
		return Reply{}, "", err
	case result.Ending == proc.Cancelled:
		return Reply{}, "", context.Canceled
	case len(stdout) > maxReply || bytes.Contains(stdout, []byte(proc.CutMark)):
		return Reply{}, "it printed too much", nil
	case result.Ending == proc.TimedOut:
		return Reply{}, "it did not answer within " + e.Timeout.String(), nil
	case result.Exit != 0:
		return Reply{}, fmt.Sprintf("it exited with status %d: %s", result.Exit, lastWords(spec.Stderr)), nil
	}
	reply, err = readReply(stdout, q.Point)
	if err != nil {
		return Reply{}, "its reply is not valid: " + err.Error(), nil
	}
	for i := range reply.Findings {
		reply.Findings[i].Rule = "extension." + e.Name
	}
	return reply, "", nil
}

// extensionSpec unpacks the extension into scratch, and says how to start it.
func (g *Gate) extensionSpec(e team.Extension, q Question, scratch string) (proc.Spec, error) {
	files := filepath.Join(scratch, "files")
	argv, err := e.Unpack(files)
	if err != nil {
		return proc.Spec{}, err
	}
	input, err := json.Marshal(q)
	if err != nil {
		return proc.Spec{}, err
	}
	env := append(g.env(g.Slot.Check.Dir),
		"OAC_POINT="+string(q.Point),
		"OAC_UNIT="+q.Unit.ID,
		"OAC_BASE="+q.Base,
		"OAC_COMMIT="+q.Commit,
		"OAC_TOUCH="+strings.Join(q.Unit.Touch, "\n"),
		"OAC_EXTENSION="+files,
	)
	return g.confine(proc.Spec{
		Argv:    argv,
		Dir:     g.Slot.Check.Dir,
		Env:     env,
		Stdin:   input,
		Temp:    g.temp(),
		Timeout: e.Timeout.Duration,
		Stdout:  filepath.Join(scratch, "stdout"),
		Stderr:  filepath.Join(scratch, "stderr"),
		Owner:   g.Slot.Owner,
	}, false)
}

// lastWords is the end of a file of output.
func lastWords(file string) string {
	const most = 300
	output, _ := os.ReadFile(file) // Without it, the exit status must do.
	end := bytes.TrimSpace(output[max(0, len(output)-most):])
	return string(bytes.ToValidUTF8(end, nil))
}

// readReply keeps only what belongs to the point, and gives a failed check as a finding.
func readReply(stdout []byte, point team.Point) (Reply, error) {
	var said Reply
	if err := json.Unmarshal(stdout, &said); err != nil {
		return Reply{}, err
	}
	switch point {
	case team.AtBrief:
		return Reply{Text: strings.ToValidUTF8(said.Text[:min(len(said.Text), maxBriefText)], "")}, nil
	case team.AtCheck:
		if said.Passed == nil {
			return Reply{}, errors.New(`it lacks "passed"`)
		}
		if !*said.Passed {
			return Reply{Findings: []state.Finding{state.Redf("", "%.2000s", cmp.Or(said.Message, "the check failed"))}}, nil
		}
	case team.AtFindings:
		review, err := agent.ReadReview(stdout)
		return Reply{Findings: review.Findings}, err
	case team.AtArtifact:
		if slices.ContainsFunc(said.Artifacts, Artifact.isMisnamed) {
			return Reply{}, errors.New("an artifact's name must be that of a file, with no folder")
		}
		return Reply{Artifacts: said.Artifacts}, nil
	}
	return Reply{}, nil
}

func (a Artifact) isMisnamed() bool {
	return !filepath.IsLocal(a.Name) || strings.Contains(a.Name, "/") || a.Name == "."
}
