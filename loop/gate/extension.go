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

	"oac-guard/guards"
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
		return reply, "", err
	}
	g.at = ""
	scratch := g.Slot.Temp("extension")
	defer func() { _ = git.RemoveTree(scratch) }()
	argv, unpackErr := e.Unpack(filepath.Join(scratch, "files"))
	input, err := json.Marshal(q)
	if err = errors.Join(err, unpackErr, g.Slot.Check.MarkDirty()); err != nil {
		return reply, "", err
	}
	env := append(g.env(g.Slot.Check.Dir), "OAC_POINT="+string(q.Point), "OAC_UNIT="+q.Unit.ID, "OAC_BASE="+q.Base, "OAC_COMMIT="+q.Commit,
		"OAC_TOUCH="+strings.Join(q.Unit.Touch, "\n"), "OAC_EXTENSION="+filepath.Join(scratch, "files"))
	spec := proc.Spec{
		Argv: argv, Dir: g.Slot.Check.Dir, Env: env, Stdin: input, Temp: filepath.Join(scratch, "tmp"), Timeout: e.Timeout.Duration,
		Stdout: filepath.Join(scratch, "stdout"), Stderr: filepath.Join(scratch, "stderr"),
		Sandbox: proc.NewSandbox(g.Approved.Config.Sandbox, env, g.Slot.Repo.Root, g.Slot.Check.Dir), Owner: g.Slot.Owner,
	}
	result, err := proc.Run(ctx, spec)
	stdout, _ := os.ReadFile(spec.Stdout) // One that never started has printed nothing.
	stderr, _ := os.ReadFile(spec.Stderr)
	switch {
	case errors.Is(err, proc.ErrProgram):
		return reply, err.Error(), nil
	case err != nil:
		return reply, "", err
	case result.Ending == proc.Cancelled:
		return reply, "", context.Canceled
	case len(stdout) > maxReply || bytes.Contains(stdout, []byte(proc.CutMark)):
		return reply, "it printed too much", nil
	case result.Ending == proc.TimedOut:
		return reply, "it did not answer within " + e.Timeout.String(), nil
	case result.Exit != 0:
		return reply, guards.Mask(fmt.Sprintf("it exited with status %d: %s", result.Exit, bytes.ToValidUTF8(bytes.TrimSpace(stderr[max(0, len(stderr)-300):]), nil))), nil
	}
	if err := reply.read(stdout, e.Name, q.Point); err != nil {
		return Reply{}, "its reply is not valid: " + err.Error(), nil
	}
	return reply, "", nil
}

// read keeps only what belongs to the point, and gives a failed check as a finding.
func (r *Reply) read(stdout []byte, name string, point team.Point) error {
	var said Reply
	if err := json.Unmarshal(stdout, &said); err != nil {
		return err
	}
	switch point {
	case team.AtBrief:
		r.Text = strings.ToValidUTF8(said.Text[:min(len(said.Text), maxBriefText)], "")
	case team.AtCheck:
		if said.Passed == nil {
			return errors.New(`it lacks "passed"`)
		}
		if !*said.Passed {
			r.Findings = []state.Finding{state.Redf("", "%.2000s", cmp.Or(said.Message, "the check failed"))}
		}
	case team.AtFindings:
		review, err := agent.ReadReview(stdout)
		if r.Findings = review.Findings; err != nil {
			return err
		}
	case team.AtArtifact:
		if r.Artifacts = said.Artifacts; slices.ContainsFunc(r.Artifacts, func(a Artifact) bool {
			return !filepath.IsLocal(a.Name) || strings.Contains(a.Name, "/") || a.Name == "."
		}) {
			return errors.New("an artifact's name must be that of a file, with no folder")
		}
	}
	for i, f := range r.Findings {
		r.Findings[i].Rule, r.Findings[i].Message = "extension."+name, guards.Mask(f.Message)
	}
	return nil
}
