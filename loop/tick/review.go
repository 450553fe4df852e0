package tick

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"oac-guard/loop/agent"
	"oac-guard/loop/brief"
	"oac-guard/loop/gate"
	"oac-guard/loop/panel"
	"oac-guard/loop/team"
	"oac-guard/state"
	"oac-guard/state/flow"
	"oac-guard/state/plan"
)

// consultation is readers that are ready to be called, but for their share of the budget.
type consultation struct {
	purpose panel.Purpose
	readers panel.Readers
	// questions are the gate's, which reviewers must answer.
	questions []state.Finding
}

// consult has each role judge the candidate, or at a discussion advise its builder.
func (a *Attempt) consult(ctx context.Context, node *flow.Node, open *state.Attempt, roles []string) error {
	if err := a.Tick.Slot.MakeTemp(); err != nil {
		return err
	}
	// The files are laid out while the briefs are written.
	checkedOut := make(chan error, 1)
	go func() { checkedOut <- a.Tick.Gate.CheckOut(ctx, open.Commit) }()
	c, err := a.consultationAt(node, open)
	if err := errors.Join(err, <-checkedOut); err != nil {
		return err
	}
	c.readers.Calls, err = a.reserve(c.purpose, roles)
	if len(c.readers.Calls) == 0 {
		return err
	}
	replies, activity, err := a.Tick.agents.Ask(ctx, c.readers)
	if err != nil {
		return err
	}
	err = a.Tick.Run.Record(func(run *state.Run) ([]state.Event, error) {
		events := a.eventsOfReplies(run, replies, c.questions)
		events[0].Called.Denials = append(events[0].Called.Denials, panel.Denials(activity)...)
		return events, nil
	})
	for _, reply := range replies {
		err = errors.Join(err, reply.Err)
	}
	return err
}

func (a *Attempt) consultationAt(node *flow.Node, open *state.Attempt) (c consultation, err error) {
	task, err := a.task()
	if err != nil {
		return c, err
	}
	c.readers = panel.Readers{Commit: open.Commit, Attempt: open.Number, Policy: a.policy(task)}
	if node.Type == flow.Discussion {
		c.purpose = panel.ToDiscuss
		c.readers.Brief = func(role team.Role) string {
			task.Role = role
			return brief.Discussion{Task: task}.String()
		}
		return c, nil
	}
	text, err := a.reviewerBrief(task, open)
	if err != nil {
		return c, err
	}
	c.purpose = panel.ToReview
	c.questions = text.Questions
	c.readers.Schema = agent.ReviewSchema(len(text.Questions))
	c.readers.Brief = func(role team.Role) string {
		text.Role = role
		return text.String()
	}
	return c, nil
}

// eventsOfReplies ends the calls. A reviewer with no valid answer is neither a pass nor the unit's fault.
func (a *Attempt) eventsOfReplies(run *state.Run, replies []panel.Reply, questions []state.Finding) (events []state.Event) {
	var fault *agent.Fault
	var noAnswer error
	for _, reply := range replies {
		events = append(events, state.Event{Called: panel.Account(run, reply.Call, reply.Result)})
		if run.Attempt(a.Serial) == nil || reply.Err != nil || cutShort(reply.Result) {
			continue
		}
		if reply.Result.Fault != nil {
			fault = reply.Result.Fault
			continue
		}
		answer, err := reply.Answer(questions)
		if err != nil {
			noAnswer = err
			continue
		}
		events = append(events, state.Event{Answered: &state.Answered{Attempt: a.Serial, Answer: answer}})
	}
	if fault != nil {
		return append(events, a.meetFault(run, panel.ToReview, replies[0].Call, fault)...)
	}
	if noAnswer == nil {
		return events
	}
	a.failedReviews++
	if a.failedReviews >= panel.ReviewTries {
		events = append(events, run.Fault(state.NoReview, noAnswer.Error(), time.Time{}, time.Now()))
	}
	return events
}

func (a *Attempt) reviewerBrief(task brief.Task, open *state.Attempt) (r brief.Review, err error) {
	run, agents := a.Tick.state(), a.Tick.agents
	r = brief.Review{
		Task:        task,
		Ran:         open.Evidence.Ran,
		Experiments: open.Evidence.Experiments,
		Questions:   gate.Questions(open.Evidence.Findings),
		WholeRun:    a.unit.Kind == plan.KindReview,
	}
	for _, answer := range open.Answers {
		r.Ran = slices.Concat(r.Ran, answer.Ran)
	}
	if err := agents.ClearExhibits(); err != nil {
		return r, err
	}
	work := open.Work
	if r.WholeRun {
		work.Base = run.Base
	}
	if r.Diff, err = agents.ExhibitDiff(work, "diff.patch"); err != nil {
		return r, err
	}
	if first := run.Unit(open.Unit).History().Fallback; first != nil && first.Base == open.Base {
		r.Earlier = state.Only(first.Findings(), state.Yellow)
		if r.Since, err = agents.ExhibitDiff(state.Work{Base: first.Commit, Commit: open.Commit}, "since.patch"); err != nil {
			return r, err
		}
	}
	for _, shot := range open.Evidence.Screenshots {
		path, err := agents.ExhibitFile(filepath.Join(a.Tick.Run.Journal.Dir, shot.File))
		if err != nil {
			return r, err
		}
		r.Screenshots = append(r.Screenshots, path)
	}
	return r, nil
}
