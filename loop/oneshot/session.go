package oneshot

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"oac-guard/loop/git"
	"oac-guard/loop/report"
	"oac-guard/state"
	"oac-guard/state/hint"
	"oac-guard/state/home"
	"oac-guard/state/secret"
)

// maxRounds is how often in a row the gate turns a session's stop back.
const maxRounds = 3

// Session is one of the user's own, whose changes go through the gate whenever it stops.
type Session struct {
	repo *git.Repo
	file string
}

// sessionMark is where a session's changes count from.
type sessionMark struct {
	// Work has the checkout's files as its commit, and HEAD as its base.
	state.Work
	// Rounds counts the stops that were turned back since.
	Rounds int `json:"rounds,omitempty"`
}

// SessionOf finds a session by its host's id for it.
func SessionOf(checkout home.Checkout, id string) Session {
	file := filepath.Join(home.Project(checkout.Root), "gated", home.Sum([]byte(id))[:16]+".json")
	return Session{repo: ownersRepo(checkout), file: file}
}

// Start notes the checkout's files, so that what the user had changed before is not the session's. A session that is
// resumed keeps its mark.
func (s Session) Start() error {
	if _, found := s.mark(); found {
		return nil
	}
	now, err := s.repo.WorkingOnHead(secret.IsFile)
	if err != nil {
		return err
	}
	return s.save(sessionMark{Work: now})
}

func (s Session) mark() (mark sessionMark, found bool) {
	stored, err := os.ReadFile(s.file)
	return mark, err == nil && json.Unmarshal(stored, &mark) == nil
}

func (s Session) save(mark sessionMark) error {
	stored, err := json.Marshal(mark)
	if err != nil {
		return err
	}
	return home.Replace(s.file, stored)
}

// Stop judges what the session has changed since it last stopped for good. A red finding sends it back, up to
// maxRounds times, and a hollow test once.
func (s Session) Stop(ctx context.Context) (result report.Gate, sendBack bool, err error) {
	if err := os.MkdirAll(filepath.Dir(s.file), 0o700); err != nil {
		return report.Gate{}, false, err
	}
	// A hook that is registered twice calls twice at once. One answer is enough.
	turn := flock.New(s.file + ".lock")
	if free, err := turn.TryLock(); !free {
		return report.Gate{}, false, err
	}
	defer func() { _ = turn.Close() }()
	now, err := s.repo.WorkingOnHead(secret.IsFile)
	if err != nil {
		return report.Gate{}, false, err
	}
	mark := s.markBelow(now)
	result, err = s.judge(ctx, mark.Commit, now.Commit)
	if err != nil {
		return report.Gate{}, false, err
	}
	isRed := result.Verdict == report.GateFail && mark.Rounds < maxRounds
	isHollow := state.Any(result.Findings, state.Yellow) && mark.Rounds == 0
	if !isRed && !isHollow {
		return result, false, s.save(sessionMark{Work: now})
	}
	mark.Rounds++
	return result, true, s.save(mark)
}

// markBelow is the session's mark, or HEAD if it has none that the checkout's history still leads back to.
func (s Session) markBelow(now state.Work) sessionMark {
	mark, found := s.mark()
	if found && s.repo.Resolve(mark.Commit) != "" && s.repo.Contains(now.Base, mark.Base) {
		return mark
	}
	return sessionMark{Work: state.Work{Base: now.Base, Commit: now.Base}, Rounds: mark.Rounds}
}

func (s Session) judge(ctx context.Context, from, to string) (report.Gate, error) {
	work, err := s.repo.Between(from, to, "The session's changes\n")
	if err != nil || !work.Changed() {
		return report.Gate{}, err
	}
	diff, err := s.repo.Diff(work)
	if err != nil {
		return report.Gate{}, err
	}
	g, err := newGate(s.repo, subject{words: "the session's changes", work: work, paths: diff.Paths()})
	if err != nil {
		return report.Gate{}, err
	}
	if len(g.Settings.Unapproved) > 0 {
		return report.Gate{}, hint.Errorf("the project's config has %s", g.Settings.Unapproved[0]).Then("run `oac-guard approve`")
	}
	return g.Run(ctx)
}
