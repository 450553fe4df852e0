// Package guards owns the rules for tool calls, for any host: facts in, a decision out.
//
// Judge takes a call apart into simple commands and uses of files. Each of them may raise a rule, and the gravest
// objection is the decision. rules.go lists the rules; the other files each decide when some of them apply.
package guards

// Answer is what a rule makes of a call. The zero value is no objection, which is not a permission.
type Answer uint8

// A later answer outranks an earlier one.
const (
	Ask Answer = iota + 1
	Deny
)

func (a Answer) String() string { return [...]string{"pass", "ask", "deny"}[a] }

// Decision is a rule's objection to a call.
type Decision struct {
	Rule
	// Subject is the command or the path that the rule is about.
	Subject string
}

// Message is written for a model, so it names the safe way.
func (d Decision) Message() string {
	text := "oac-guard " + d.ID + ": " + d.Reason
	if d.Subject != "" {
		text += " (" + d.Subject + ")"
	}
	return text + ". " + d.Instead
}

// Op is what a call does to a file.
type Op uint8

// From the mildest on.
const (
	Read Op = iota + 1
	Change
	Replace
	Remove
	RemoveTree
)

func (op Op) removes() bool { return op >= Remove }

// Access is a file tool's use of one path.
type Access struct {
	Op   Op
	Path string
	// Glob is set when a search tool reads only the files below Path that fit it. It may hold several, with blanks between.
	Glob string
}

// Call is a tool call in terms that fit every host.
type Call struct {
	Shell string
	Files []Access
	// Fetch is the address that the call would fetch.
	Fetch string
}

// Seen is what calls would do in the project, for the stages of the workflow to weigh.
type Seen struct {
	// Reads and Writes are paths from the root.
	Reads, Writes []string
	// Own holds the arguments of each call to oac-guard itself.
	Own [][]string
}
