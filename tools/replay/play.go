package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"oac-guard/state"
	"oac-guard/tools/rig"
)

// runReport is what the replay reads of `oac-guard report --json`.
type runReport struct {
	Run struct {
		State  state.Phase   `json:"state"`
		Reason string        `json:"reason"`
		Detail string        `json:"detail"`
		Ticks  int           `json:"ticks"`
		Checks []state.Check `json:"checks"`
		Blind  bool          `json:"blind"`
	} `json:"run"`
	Needs []need `json:"needs_owner"`
	Units []unit `json:"units"`
}

type need struct {
	Kind    string `json:"kind"`
	Unit    string `json:"unit"`
	Message string `json:"message"`
}

type unit struct {
	ID       string          `json:"id"`
	Title    string          `json:"title"`
	Status   state.Status    `json:"status"`
	Attempts int             `json:"attempts"`
	Findings []state.Finding `json:"findings"`
}

// The kinds of need that hold a unit up. Only a manual step does so by the plan's own will.
const (
	needManual   = "manual"
	needBlocked  = "blocked"
	needUnproven = "unproven"
)

// player drives a started run to its end, and tells what becomes of each unit.
type player struct {
	rig     *rig.Rig
	changes map[string]change
	// told has the last attempt of each unit that was told of.
	told    map[string]int
	refused []string
	stuck   []string
	manual  []string
}

func (p *player) read() (runReport, error) {
	var now runReport
	output, err := p.rig.Command(p.rig.Program, "report", "--json").Output()
	if len(output) == 0 {
		return now, fmt.Errorf("oac-guard report: %w", err)
	}
	err = json.Unmarshal(output, &now)
	return now, err
}

func (p *player) play() error {
	now, err := p.read()
	if err != nil {
		return err
	}
	if id, found := unknownUnit(p.changes, now.Units); found {
		return fmt.Errorf("the plan has no unit %s; `oac-guard plan check` lists their ids", id)
	}
	tellChecks(now.Run.Checks, now.Run.Blind)
	p.told = map[string]int{}
	for now.Run.State == state.Running {
		before := now
		output, _ := p.rig.Command(p.rig.Program, "tick").CombinedOutput() // The report says how it went.
		now, err = p.read()
		if err != nil {
			return err
		}
		p.tellAttempts(now.Units)
		if p.passWaiting(now.Needs) {
			now, err = p.read()
			if err != nil {
				return err
			}
		} else if now.Run.State == state.Running && sameProgress(before, now) {
			return fmt.Errorf("a tick did nothing:\n%s", output)
		}
	}
	p.tellEnd(now)
	return nil
}

func sameProgress(a, b runReport) bool {
	sameStatus := func(x, y unit) bool { return x.Status == y.Status }
	return a.Run.Ticks == b.Run.Ticks && slices.EqualFunc(a.Units, b.Units, sameStatus)
}

func tellChecks(checks []state.Check, blind bool) {
	tests := 0
	for _, check := range checks {
		colour := "red"
		if check.Green {
			colour = "green"
		}
		fmt.Printf("check  %-5s  %4d tests  %s\n", colour, check.Ran, check.Command)
		tests += check.Ran
	}
	switch {
	case blind:
		fmt.Print("The run started blind: no check runs a test.\n\n")
	case tests > 0:
		fmt.Print("The run started with a suite that ran tests.\n\n")
	default:
		fmt.Print("The run started with a suite whose output gives no count of tests.\n\n")
	}
}

// tellAttempts tells of each attempt that has ended since the last call.
func (p *player) tellAttempts(units []unit) {
	for _, u := range units {
		if u.Attempts == p.told[u.ID] || u.Status == state.InProgress {
			continue
		}
		p.told[u.ID] = u.Attempts
		reds := state.Only(u.Findings, state.Red)
		fate := "accepted"
		if len(reds) > 0 {
			fate = "refused"
		} else if u.Status == state.Pending {
			fate = "not yet"
		}
		if len(reds) > 0 && !slices.Contains(p.refused, u.ID) {
			p.refused = append(p.refused, u.ID)
		}
		fmt.Printf("%-6s %-8.8s attempt %d  %-8s  %.100q\n", u.ID, p.changes[u.ID].to, u.Attempts, fate, u.Title)
		tellFindings(u.Findings)
	}
}

func tellFindings(findings []state.Finding) {
	const maxLines = 15
	for _, f := range findings {
		fmt.Printf("    %s %s: %.400q\n", f.Severity, f.Rule, strings.TrimPrefix(f.Place()+": "+f.Message, ": "))
		if f.Severity != state.Red {
			continue
		}
		lines := slices.Collect(strings.Lines(strings.TrimSpace(f.Output)))
		for _, line := range lines[max(0, len(lines)-maxLines):] {
			fmt.Printf("      %.200q\n", strings.TrimSpace(line))
		}
	}
}

// passWaiting passes each unit that waits for the owner, and says whether there was one.
func (p *player) passWaiting(needs []need) (passed bool) {
	for _, n := range needs {
		switch n.Kind {
		case needManual:
			p.manual = append(p.manual, n.Unit)
		case needBlocked, needUnproven:
			p.stuck = append(p.stuck, n.Unit)
		default:
			continue
		}
		fmt.Printf("%-6s is left to the owner, as %s: %.400q\n", n.Unit, n.Kind, n.Message)
		output, err := p.rig.Command(p.rig.Program, "pass", n.Unit, "--yes").CombinedOutput()
		if err != nil {
			fmt.Printf("    and cannot be passed: %.400q\n", output)
			continue
		}
		passed = true
	}
	return passed
}

func (p *player) tellEnd(end runReport) {
	fmt.Printf("\nThe gate refused %d of %d units at least once%s.\n", len(p.refused), len(p.told), listed(p.refused))
	switch {
	case end.Run.State != state.Complete:
		fmt.Printf("The plan did not finish. The run is %s, %s: %q\n", end.Run.State, end.Run.Reason, end.Run.Detail)
	case len(p.stuck) > 0:
		fmt.Printf("The plan did not finish by itself. Units that had to be passed%s.\n", listed(p.stuck))
	case len(p.manual) > 0:
		fmt.Printf("The plan finished, but for manual steps%s.\n", listed(p.manual))
	default:
		fmt.Println("The plan finished.")
	}
}

func listed(ids []string) string {
	if len(ids) == 0 {
		return ""
	}
	return ": " + strings.Join(ids, ", ")
}
