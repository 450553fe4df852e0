// Package loop owns what the owner does with a run: proposing and starting it, approving edits, and stepping in.
// The packages below it do the rest: live is the handle on a run, tick makes its attempts, and look reads it.
package loop

import (
	"context"

	"oac-guard/loop/session"
	"oac-guard/loop/tick"
)

// Unattended builds with an agent that the tick starts, in a workspace of its own.
type Unattended struct{}

// TakeOver goes on from where the owner's session left off, if one was building.
func (Unattended) TakeOver(t *tick.Tick) error { return session.Relieve(t) }

// Build calls the agent.
func (Unattended) Build(ctx context.Context, a *tick.Attempt) error { return a.CallBuilder(ctx) }
