package infer

import "testing"

func TestAStepCanSayThatAUnitsTestsFailUntilALaterOne(t *testing.T) {
	const failsUntil = "run the tests (they will fail until Task 2)"
	cases := []struct {
		unit  Unit
		isRed bool
	}{
		{Unit{Lead: "Write tests for the parser", Steps: []string{"write TestEmpty", failsUntil}}, true},
		{Unit{Lead: "Write tests for the parser", Steps: []string{"write TestEmpty", "run the tests"}}, false},
		{Unit{Lead: "Write tests for the parser", Steps: []string{failsUntil, "implement the parser"}}, false},
		{Unit{Lead: "Rename the parser", Steps: []string{failsUntil}}, false},
	}
	for _, c := range cases {
		if found := Red(c.unit); (found != "") != c.isRed {
			t.Errorf("%q with %q gives %q", c.unit.Lead, c.unit.Steps, found)
		}
	}
}
