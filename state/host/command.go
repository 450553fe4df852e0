package host

// command is any program of the user's own.
var command = Host{
	Name:  "command",
	Title: "the agent command",
}
