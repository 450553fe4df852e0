package live

import (
	"cmp"
	"os"
	"path/filepath"

	"oac-guard/loop/approval"
	"oac-guard/loop/notify"
	"oac-guard/state"
)

// RuleNotifyFailed is the note that the owner's notify command did not work.
const RuleNotifyFailed = "notify.failed"

// noticesOf picks out what the owner is to hear of: the end of the run, and whatever makes it need them.
func noticesOf(before *state.Run, e state.Event) []notify.Event {
	if e.Refused != nil && e.Refused.Status == state.Blocked {
		return blockNotice(before.Attempt(e.Refused.Attempt), e.Refused.Why)
	}
	status := cmp.Or(e.StatusChanged, e.Faulted)
	if status == nil || !before.Phase.Active() {
		return nil
	}
	notice := notify.Event{Reason: string(status.Reason), Message: status.Detail}
	switch {
	case status.Phase == state.Complete:
		notice.Event = notify.Complete
		notice.Message = "the plan is complete"
	case status.Reason == state.Login:
		notice.Event = notify.Login
	case status.Phase == state.Halted:
		notice.Event = notify.Halted
	case status.Phase == state.Paused && status.Reason != state.ByOwner:
		notice.Event = notify.Paused
	default:
		return nil
	}
	return []notify.Event{notice}
}

func blockNotice(a *state.Attempt, why string) []notify.Event {
	if a == nil {
		return nil // The machine is about to refuse the event.
	}
	return []notify.Event{{Event: notify.Blocked, Reason: string(state.UnitsBlocked), Unit: a.Unit, Message: a.Unit + " is blocked: " + why}}
}

func (r *Run) announce(notices ...notify.Event) {
	if len(notices) == 0 {
		return
	}
	var command string
	if approved, err := approval.Load(r.Journal); err == nil {
		command = approved.Config.Notify
	}
	for _, notice := range notices {
		notice.Run = r.Journal.ID()
		notice.Checkout = r.Checkout.Root
		notice.Branch = r.State().Branch
		notice.CostUSD = r.State().CostUSD
		if err := notify.Send(notice, command); err != nil {
			note := state.Notef(RuleNotifyFailed, "%v", err)
			_ = r.Record(Events(state.Event{Noted: &note})) // A run must not fail over its news.
		}
	}
}

// toldFile exists once the owner was told of a kind of trouble that the journal cannot hold.
func (r *Run) toldFile(reason state.Reason) string {
	return filepath.Join(r.Checkout.Private(), "told-"+r.Journal.ID()+"-"+string(reason))
}

func (r *Run) announceOnce(event notify.Event) {
	told, err := os.OpenFile(r.toldFile(state.Reason(event.Reason)), os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return
	}
	_ = told.Close() // It is empty.
	r.announce(event)
}

// AnnounceDamage tells the owner of the damage, once.
func (r *Run) AnnounceDamage() {
	if r.State().Reason != state.StateTampered {
		r.announceOnce(notify.Event{Event: notify.Halted, Reason: string(state.StateTampered), Message: r.Damage.What})
	}
}

// AnnounceUnrecorded tells the owner, once, of an error that even the journal could not take, as on a full disk.
func (r *Run) AnnounceUnrecorded(cause string) {
	r.announceOnce(notify.Event{Event: notify.Paused, Reason: string(state.KeepsFailing), Message: cause})
}
