package state

import (
	"slices"
	"time"
)

// MaxPullRounds bounds the units that a pull request's checks and comments may add to a run.
const MaxPullRounds = 3

// RulePull is the note that the pull request could not be sent or read.
const RulePull = "pr.trouble"

// Pull is how a run stands with its pull request.
type Pull struct {
	// Automatic has it sent whenever the run comes to rest with something new. Follow also has its checks and comments read.
	Automatic bool `json:"automatic,omitempty"`
	Follow    bool `json:"follow,omitempty"`
	// Until is when both of these end.
	Until time.Time `json:"until,omitzero"`

	// Pushed is the commit on the remote. Tip and Phase are where the run stood when it was sent.
	Pushed string `json:"pushed,omitempty"`
	Tip    string `json:"tip,omitempty"`
	Phase  Phase  `json:"phase,omitempty"`
	// Number is zero if the remote is no forge that oac-guard can ask.
	Number int    `json:"number,omitempty"`
	URL    string `json:"url,omitempty"`
	Draft  bool   `json:"draft,omitempty"`
	Merged bool   `json:"merged,omitempty"`

	// Seen names the failures and comments that have become units, and Rounds counts those units.
	Seen   []string `json:"seen,omitempty"`
	Rounds int      `json:"rounds,omitempty"`
}

// PullIsMerged reports whether the forge was seen to have merged all that the run has landed.
func (r *Run) PullIsMerged() bool { return r.Pull.Merged && r.Pull.Tip == r.Tip }

// PullIsDue reports whether the pull request is to be sent without the owner's word.
func (r *Run) PullIsDue(now time.Time) bool {
	isHeldUp := r.Phase == Halted && r.Reason != PlanChanged && r.Reason != StateTampered
	atRest := r.Phase == Complete || isHeldUp
	hasNews := r.Tip != r.Base && (r.Tip != r.Pull.Tip || r.Phase != r.Pull.Phase)
	wanted := r.Pull.Automatic && now.Before(r.Pull.Until)
	return wanted && atRest && hasNews
}

// FollowsPull reports whether the pull request's checks and comments are to be read now.
func (r *Run) FollowsPull(now time.Time) bool {
	mayGoOn := r.Pull.Rounds < MaxPullRounds && now.Before(r.Pull.Until)
	isSent := r.Pull.Number != 0 && r.Pull.Tip == r.Tip
	wanted := r.Pull.Follow && r.Phase == Complete
	return wanted && isSent && mayGoOn
}

// AwaitsPull reports whether later ticks have something to do for the pull request, even if no unit is open.
func (r *Run) AwaitsPull(now time.Time) bool { return r.PullIsDue(now) || r.FollowsPull(now) }

// NeedsTicks reports whether a timer has anything left to do for the run.
func (r *Run) NeedsTicks(now time.Time) bool { return !r.Phase.Ended() || r.AwaitsPull(now) }

// FollowUp adds a unit for what has come back on the pull request, and gives the run until the end of following for it.
// keys name what it answers. It gives nothing if the run has moved on since that was read.
func (r *Run) FollowUp(request Request, keys []string, now time.Time) []Event {
	if !r.FollowsPull(now) {
		return nil
	}
	pull := r.Pull
	pull.Seen = slices.Concat(pull.Seen, keys)
	pull.Rounds++
	events := []Event{{PullChanged: &pull}}
	if limits := r.Limits; limits.Deadline.Before(pull.Until) {
		limits.Deadline = pull.Until
		events = append(events, Event{Raised: &limits})
	}
	return append(events, r.AddUnit(request, "pr")...)
}

// applyPull also ends the last trouble, as the forge has answered since.
func (r *Run) applyPull(pull Pull) {
	r.Pull = pull
	r.Notes = slices.DeleteFunc(r.Notes, func(f Finding) bool { return f.Rule == RulePull })
}
