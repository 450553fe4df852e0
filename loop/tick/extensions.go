package tick

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"oac-guard/loop/gate"
	"oac-guard/loop/live"
	"oac-guard/loop/team"
	"oac-guard/state"
	"oac-guard/state/home"
	"oac-guard/state/secret"
)

// RuleBreaker starts the note that an extension is no longer called.
const RuleBreaker = "extension.broken."

// askExtensions gathers the replies of the extensions at a point. One that fails is left out, unless it is required:
// that is tried until its breaker opens, and then the run pauses.
func (a *Attempt) askExtensions(ctx context.Context, q gate.Question) (replies []gate.Reply, err error) {
	q.Unit = a.unit
	q.Files = append([]string{}, q.Files...) // In JSON, no files are an empty list.
	for _, e := range a.Tick.Approved.Team.Extensions {
		if !slices.Contains(e.Points, q.Point) {
			continue
		}
		reply, answered, err := a.askExtension(ctx, e, q)
		if err != nil {
			return nil, err
		}
		if answered {
			replies = append(replies, reply)
		} else if e.Required {
			return nil, a.Tick.pauseFor(e, q.Point)
		}
	}
	return replies, nil
}

// pauseFor pauses the run, and gives the error that ends the step.
func (t *Tick) pauseFor(e team.Extension, point team.Point) error {
	detail := fmt.Sprintf("the required extension %s keeps failing at its %s point", e.Name, point)
	if err := t.fault(state.ExtensionFailed, detail); err != nil {
		return err
	}
	return live.ErrStale
}

func (a *Attempt) askExtension(ctx context.Context, e team.Extension, q gate.Question) (reply gate.Reply, answered bool, err error) {
	t := a.Tick
	breaker := e.Name + " at " + string(q.Point)
	for !t.state().Broken(breaker) {
		if e.Archive, err = t.Run.Journal.Get(e.Sum); err != nil {
			return reply, false, err
		}
		reply, failure, err := t.Gate.Extend(ctx, e, q)
		if err != nil {
			return reply, false, err
		}
		if err := a.recordExtension(e, breaker, failure); err != nil {
			return reply, false, err
		}
		if failure == "" || !e.Required {
			return reply, failure == "", nil
		}
	}
	return reply, false, nil
}

// recordExtension counts a failure, or ends a row of them. One that comes after the owner ended the attempt is not counted,
// since that may be its cause.
func (a *Attempt) recordExtension(e team.Extension, breaker, failure string) error {
	t := a.Tick
	if failure == "" && t.state().Breakers[breaker] == 0 {
		return nil
	}
	extended := func(*state.Run, *state.Attempt) []state.Event {
		return []state.Event{{Extended: &state.Extended{Breaker: breaker, Failure: failure}}}
	}
	if err := t.Run.Record(a.ifOpen(extended)); err != nil {
		return err
	}
	if e.Required || !t.state().Broken(breaker) {
		return nil
	}
	note := state.Notef(RuleBreaker+e.Name,
		"the extension %s failed three times in a row, and is not called until you run `oac-guard approve`: %s", breaker, failure)
	return t.Run.Record(live.Events(state.Event{Noted: &note}))
}

// addExtensionsEvidence adds the extensions' checks, findings and artifacts to a report that has nothing red.
func (a *Attempt) addExtensionsEvidence(ctx context.Context, number int, base string, report *gate.Report) error {
	work := state.Work{Base: base, Commit: report.Commit}
	for _, point := range []team.Point{team.AtCheck, team.AtFindings, team.AtArtifact} {
		if state.Any(report.Findings, state.Red) {
			return nil
		}
		replies, err := a.askExtensions(ctx, gate.Question{Point: point, Attempt: number, Work: work, Files: report.Paths})
		if err != nil {
			return err
		}
		for i, reply := range replies {
			report.Findings = append(report.Findings, reply.Findings...)
			files, err := a.saveArtifacts(i, reply.Artifacts)
			if err != nil {
				return err
			}
			report.Artifacts = append(report.Artifacts, files...)
		}
	}
	return nil
}

// saveArtifacts gives the files, relative to the run's state folder.
func (a *Attempt) saveArtifacts(reply int, artifacts []gate.Artifact) (files []string, err error) {
	for _, artifact := range artifacts {
		file := filepath.Join("artifacts", fmt.Sprintf("%d-%d", a.Serial, reply), artifact.Name)
		if err := home.Replace(filepath.Join(a.Tick.Run.Journal.Dir, file), []byte(secret.MaskShapes(artifact.Text))); err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}
