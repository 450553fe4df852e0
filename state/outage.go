package state

import (
	"fmt"
	"slices"
	"time"
)

// Chain names the hosts that may take a call, the preferred one first.
type Chain []string

// Outage is a host that is at its limit or out of order, so that the next in a chain takes its calls.
type Outage struct {
	Host   string `json:"host"`
	Reason Reason `json:"reason"`
	Detail string `json:"detail,omitempty"`
	// Until is when the host is called again: at its stated reset, or else after a wait that grows with Faults.
	Until time.Time `json:"until"`
	// Faults counts those of this host in a row.
	Faults int `json:"faults,omitempty"`
}

// HostOut records an outage. Next is the host that takes over, and empty if all are out.
type HostOut struct {
	Outage
	Next string `json:"next,omitempty"`
}

// OutagesAt lists those that last at a time.
func (r *Run) OutagesAt(now time.Time) []Outage {
	return slices.DeleteFunc(slices.Clone(r.Outages), func(o Outage) bool { return !o.Until.After(now) })
}

// outageOf is the zero value for a host that has none.
func outageOf(outages []Outage, host string) Outage {
	for _, outage := range outages {
		if outage.Host == host {
			return outage
		}
	}
	return Outage{}
}

func withoutOutageOf(outages []Outage, host string) []Outage {
	return slices.DeleteFunc(slices.Clone(outages), func(o Outage) bool { return o.Host == host })
}

// pick gives the first host that is not out. If all are, it gives the one that is back first.
func (c Chain) pick(outages []Outage, now time.Time) (host string, free bool) {
	if len(c) == 0 {
		return "", true
	}
	for _, host := range c {
		if !outageOf(outages, host).Until.After(now) {
			return host, true
		}
	}
	return slices.MinFunc(c, func(a, b string) int { return outageOf(outages, a).Until.Compare(outageOf(outages, b).Until) }), false
}

// HostFault decides how the run meets the failure of a host in a chain. fault.Until is the reset that it stated, if any.
// The run waits or pauses only if no other host can take over.
func (r *Run) HostFault(chain Chain, fault Outage, now time.Time) []Event {
	if len(chain) < 2 || r.Faults+1 >= maxFaults {
		return []Event{r.Fault(fault.Reason, fault.Detail, fault.Until, now)}
	}
	fault.Faults = outageOf(r.Outages, fault.Host).Faults + 1
	switch {
	case fault.Reason == Login:
		// The owner may log in meanwhile, and a try costs nothing.
		fault.Until = now.Add(maxBackoff)
	case fault.Until.IsZero():
		fault.Until = now.Add(backoff(fault.Faults - 1))
	}
	outages := append(withoutOutageOf(r.Outages, fault.Host), fault)
	if next, free := chain.pick(outages, now); free {
		return []Event{{HostOut: &HostOut{Outage: fault, Next: next}}}
	}
	// Waiting helps only those that do not need their owner. With none of them, the run pauses for the preferred host.
	awaited := outageOf(outages, chain[0])
	waitable := slices.DeleteFunc(slices.Clone(chain), func(host string) bool { return outageOf(outages, host).Reason == Login })
	if first, _ := waitable.pick(outages, now); first != "" {
		awaited = outageOf(outages, first)
	}
	detail := fmt.Sprintf("no host can take the call; %s: %s", awaited.Host, awaited.Detail)
	return []Event{{HostOut: &HostOut{Outage: fault}}, r.Fault(awaited.Reason, detail, awaited.Until, now)}
}

func (r *Run) applyHostOut(e HostOut) {
	r.Outages = append(withoutOutageOf(r.Outages, e.Host), e.Outage)
	if e.Next != "" {
		r.Faults++ // Otherwise the fault that follows counts it.
	}
}

// hostServed forgets an outage that is over. A call that began before the outage says nothing of it.
func (r *Run) hostServed(host string) {
	if outage := outageOf(r.Outages, host); outage.Host != "" && !outage.Until.After(r.Updated) {
		r.Outages = withoutOutageOf(r.Outages, host)
	}
}
