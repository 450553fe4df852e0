package state

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

// Whatever fails when, a call goes to the first host that is not out, and the run stands still only if all are.
func TestAChainIsUsedAsFarAsItCanBe(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		chain := Chain{"a", "b", "c"}[:rapid.IntRange(2, 3).Draw(t, "hosts")]
		now := time.Unix(1e9, 0)
		run := &Run{Origin: Origin{ID: "run"}, RunStatus: RunStatus{Phase: Running}}
		backAt := map[string]time.Time{}
		needsOwner := map[string]bool{}
		for faults := 1; run.Phase.Active(); faults++ {
			now = now.Add(time.Duration(rapid.IntRange(0, 100).Draw(t, "seconds")) * time.Second)
			if run.Phase == Waiting && run.Until.After(now) {
				now = run.Until
			}
			run.RunStatus = RunStatus{Phase: Running}
			host, _ := chain.pick(run.Outages, now)
			if want := firstBack(chain, backAt, now); host != want {
				t.Fatalf("%s is called, not %s", host, want)
			}
			fault := Outage{Host: host, Reason: rapid.SampledFrom([]Reason{RateLimit, Network, Login}).Draw(t, "reason")}
			if fault.Reason == RateLimit {
				fault.Until = now.Add(time.Duration(rapid.IntRange(1, 300).Draw(t, "reset")) * time.Second)
			}
			for _, e := range run.HostFault(chain, fault, now) {
				if err := run.Apply(e, now); err != nil {
					t.Fatal(err)
				}
			}
			if faults == maxFaults {
				break
			}
			backAt[host] = outageOf(run.Outages, host).Until
			needsOwner[host] = fault.Reason == Login
			if fault.Reason == RateLimit && !backAt[host].Equal(fault.Until) {
				t.Fatalf("%s is back at %v, not at its reset", host, backAt[host])
			}
			if want := phaseFor(chain, backAt, needsOwner, now); run.Phase != want {
				t.Fatalf("the run is %s, not %s", run.Phase, want)
			}
		}
		if run.Phase != Paused {
			t.Fatalf("after %d faults in a row the run is %s", maxFaults, run.Phase)
		}
	})
}

func firstBack(chain Chain, backAt map[string]time.Time, now time.Time) string {
	for _, host := range chain {
		if !backAt[host].After(now) {
			return host
		}
	}
	return ""
}

func phaseFor(chain Chain, backAt map[string]time.Time, needsOwner map[string]bool, now time.Time) Phase {
	if firstBack(chain, backAt, now) != "" {
		return Running
	}
	for _, host := range chain {
		if !needsOwner[host] {
			return Waiting
		}
	}
	return Paused
}
