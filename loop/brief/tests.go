package brief

// FindTests is what the agent that looks for a project's test commands is told.
type FindTests struct {
	// Hints are the files to go by, and Tried the checks that ran no test.
	Hints, Tried []string
	Package      string
}

func (f FindTests) String() string {
	var p page
	p.say("Find out how the tests of the project in your working directory are run. Change nothing, and run nothing.")
	if f.Package != "" {
		p.say("Only the tests of the package in %s matter.", f.Package)
	}
	p.section("Start with these files", bullets("%s", f.Hints))
	p.section("These ran no test", bullets("`%s`", f.Tried))
	p.section("Your answer", `Give the fewest shell commands that run the tests, at most three. Each is one line, runs from the top of a
fresh checkout, builds what it needs first, and fails when a test fails. It needs no root, server or person, installs nothing
outside the project, and changes no tracked file. If the project has no tests, give none.
One JSON object, as your last line: {"commands": ["…"]}`)
	return p.String()
}
