package loop

import (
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
		unit := before.Attempt(e.Refused.Attempt).Unit
		return []notify.Event{{Event: notify.Blocked, Reason: string(state.UnitsBlocked), Unit: unit, Message: unit + " is blocked: " + e.Refused.Why}}
	}
	standing := e.StatusChanged
	if standing == nil {
		standing = e.Faulted
	}
	if standing == nil || !before.Phase.Active() {
		return nil
	}
	notice := notify.Event{Reason: string(standing.Reason), Message: standing.Detail}
	switch {
	case standing.Phase == state.Complete:
		notice.Event, notice.Message = notify.Complete, "the plan is complete"
	case standing.Reason == state.Login:
		notice.Event = notify.Login
	case standing.Phase == state.Halted:
		notice.Event = notify.Halted
	case standing.Phase == state.Paused && standing.Reason != state.ByOwner:
		notice.Event = notify.Paused
	default:
		return nil
	}
	return []notify.Event{notice}
}

func (l *Loop) announce(news ...notify.Event) {
	if len(news) == 0 {
		return
	}
	var command string
	if t, err := approval.Load(l.Journal); err == nil {
		command = t.Config.Notify
	}
	for _, notice := range news {
		run := l.State()
		notice.Run, notice.Checkout, notice.Branch, notice.CostUSD = l.Journal.ID(), l.Checkout.Root, run.Branch, run.CostUSD
		if err := notify.Send(notice, command); err != nil {
			note := state.Notef(RuleNotifyFailed, "%v", err)
			_ = l.record(state.Event{Noted: &note}) // A run must not fail over its news.
		}
	}
}

func (l *Loop) damageToldFile() string {
	return filepath.Join(l.Checkout.Private(), "told-"+l.Journal.ID())
}

// announceDamage tells the owner once. The journal cannot say whether it has been told, so a file does.
func (l *Loop) announceDamage() {
	told, err := os.OpenFile(l.damageToldFile(), os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil && told.Close() == nil && l.State().Reason != state.StateTampered {
		l.announce(notify.Event{Event: notify.Halted, Reason: string(state.StateTampered), Message: l.Damage.What})
	}
}
