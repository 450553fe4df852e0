package report

import "oac-guard/state"

// proofWords say how a unit was proven, or what it has instead.
func proofWords(proof state.Proof, basis state.Basis) string {
	switch {
	case proof == state.ByPlan:
		return "ticked in the plan"
	case basis.Proves() && proof == state.ByVerify:
		return "proven by its verify"
	case basis.Proves():
		return "proven by tests"
	case proof == state.ByReview:
		return "review only"
	}
	return "checks only"
}

// labelWords are proofWords with whose test it is, or that there is no proof.
func labelWords(proof state.Proof, basis state.Basis) string {
	switch {
	case proof == state.ByPlan:
		return proofWords(proof, basis)
	case basis.Proves():
		return proofWords(proof, basis) + " (the " + basis.Author() + "'s test)"
	}
	return proofWords(proof, basis) + ", not proven"
}

// isNotProven reports whether the gate accepted the unit with no experiment in its favour.
func isNotProven(u *state.Unit) bool {
	return u.Proof != "" && u.Proof != state.ByPlan && !u.Label().Proves()
}

// notProven lists the done units that are not proven. One that was not meant to change the product has nothing to prove.
func (v View) notProven() []Need {
	all := []Need{}
	for i := range v.Units {
		u := &v.Units[i]
		nothingToProve := u.Label() == state.Unchanged || u.Label() == state.TestsFirst
		if u.Status == state.Done && isNotProven(u) && !nothingToProve {
			all = append(all, Need{Kind: needNotProven, Unit: u.ID, Message: u.Label().WhyNot(), Command: showCommand(u)})
		}
	}
	return all
}
