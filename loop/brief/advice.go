package brief

// Discussion is what an adviser is told before a unit is built.
type Discussion struct{ Task }

func (d Discussion) String() string {
	var p page
	p.say("You are the %s adviser for one unit of a plan, which is about to be built. "+
		"The project is in your working directory. Change nothing.", d.Role.Name)
	p.section("Your point of view", d.Role.Text)
	p.task(d.Task)
	p.section("Criteria", bullets("%s", d.Unit.Eval))
	p.standards(d.Standards)
	p.section("Your answer", "Read the code that the unit concerns. Then tell the builder, in at most 200 words, which files matter, "+
		"which approach to take, and what is most likely to go wrong. Do not widen the unit.")
	return p.String()
}
