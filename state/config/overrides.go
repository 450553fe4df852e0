package config

import "cmp"

// Overrides are the settings that the command line can give. Each is nil unless it was given.
type Overrides struct {
	Attempts  *int      `json:"attempts,omitempty"`
	Ticks     *int      `json:"ticks,omitempty"`
	BudgetUSD *float64  `json:"budget_usd,omitempty"`
	Deadline  *Duration `json:"deadline,omitempty"`
	Jobs      *int      `json:"jobs,omitempty"`
	KeepGoing *bool     `json:"keep_going,omitempty"`
	Flow      *string   `json:"flow,omitempty"`
}

// With lays the command line over the files.
func (c Config) With(o Overrides) (Config, error) {
	c.Limits.Attempts = *cmp.Or(o.Attempts, &c.Limits.Attempts)
	c.Limits.Ticks = cmp.Or(o.Ticks, c.Limits.Ticks)
	c.Limits.BudgetUSD = cmp.Or(o.BudgetUSD, c.Limits.BudgetUSD)
	c.Limits.Deadline = *cmp.Or(o.Deadline, &c.Limits.Deadline)
	c.Jobs = *cmp.Or(o.Jobs, &c.Jobs)
	c.KeepGoing = *cmp.Or(o.KeepGoing, &c.KeepGoing)
	c.Flow = *cmp.Or(o.Flow, &c.Flow)
	return c, c.validate()
}
