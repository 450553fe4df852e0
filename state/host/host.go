package host

import (
	"time"

	"github.com/tidwall/gjson"
)

// Host is one row of the table.
type Host struct {
	// Name is the config's word for the host, and the name of its program. Title is the one that its users know.
	Name, Title string
	// Client is nil for a program that the config names.
	Client *Client
	Files  Files
	Login  Login
	Models Models
	// Hook is nil for a host that calls none.
	Hook *Hook
	// CapsCost is set if the client stops by itself at a call's budget.
	CapsCost bool

	// Route says where the user's own session would send its requests, and who would pay.
	Route func(Setup) Route
	// Examine, if set, finds what in the user's settings stands in a run's way.
	Examine func(Setup) []Problem
	// Launch writes what the client needs for one call, and says how to start it.
	Launch func(Request) (Launch, error)
	// Read says what the client's output comes to.
	Read func(Output) Reading
	// Narrate says what one event of that output shows the agent to say or do.
	Narrate func(event gjson.Result) []string
}

// Client is a vendor's program.
type Client struct {
	// Package is its name on npm, and Tested the version that the end-to-end tests run.
	Package, Tested string
	// Oldest, if known, is the first version that calls the hook as oac-guard registers it.
	Oldest string
}

// Models holds the names that a client has for its models. All are optional.
type Models struct {
	// Economy and Standard are those of the two lower tiers, unless the config names others.
	Economy, Standard string
	// ForSubagents are the only names that a subagent can be given, the cheapest first. With none, it cannot be given one.
	ForSubagents []string
	// CheapSubagent is a kind of subagent to which the client gives a small model by itself.
	CheapSubagent string
}

// Problem is something in the user's settings that they should hear of before a run.
type Problem struct {
	// Topic is the name of the doctor's check.
	Topic, What, Fix string
	Harm             Harm
}

// Harm is how far a problem reaches.
type Harm int

// From the least on.
const (
	// Surprises leaves everything working.
	Surprises Harm = iota
	// BreaksSessions leaves the user's own sessions unguarded or stuck.
	BreaksSessions
	// BreaksRuns would fail every call, so no run starts.
	BreaksRuns
)

// Files says where a client keeps its settings. Relative paths are from a project's root, or from the home folder.
type Files struct {
	// Folder holds the settings of a project, such as ".claude".
	Folder string
	// Own is the folder of the user's own settings. It is nil for a host that has none.
	Own func(Getenv) string
	// Settings are globs of what steers the client or makes it call the hook. No agent may change them.
	Settings []string
	// Plugins is the folder, below the home folder, of installed plugins. No agent may change that either.
	Plugins string
	// Notes is the folder, below the home folder, whose files the client's agent rewrites as it works.
	Notes string
	// Standards is the folder of a project in which this client's users keep their standards.
	Standards string
	// Plans and Transcripts are the folders, within Own, of what its plan mode writes and of its sessions. Both are optional.
	Plans, Transcripts string
	// SharesRoles is set if the client's agents and skills are files that serve as roles too.
	SharesRoles bool
	// Instructions names files, at any depth, that the client obeys whatever its settings say. Reviewers get a tree without them.
	Instructions []string
	// Unguards are the client's own command lines that would start it without the hook, or take the hook away.
	Unguards []CommandLine
}

// CommandLine matches arguments as the guards' table of programs does.
type CommandLine struct {
	// Words are the leading arguments, with | between alternatives. Any one of Flags must be given too.
	Words, Flags string
}

// Login says what a client needs to reach its provider as the user.
type Login struct {
	// Stores are the files, below the home folder, in which the client keeps a login by default.
	Stores []string
	// Records are files there that may hold a key among other things. The sandbox hides them, and the hook does not.
	Records []string
	// Variables choose the client's account and provider. A * in a name stands for any text.
	Variables []string
	// Momentary variables tie a client to the session that it was started from. No call and no timer gets them.
	Momentary []string
	// Renewal, if set, says how the login of a call is renewed. It gives nil for one that needs none, such as a key.
	Renewal func(Request) *Renewal
}

// Renewal is a start of the client, with no tools and outside the sandbox, that renews its login and saves it.
// A refresh token is good for one use, and a sandboxed client could spend it but not save the new one.
type Renewal struct {
	// Argv renews a login that has run out, or soon will. Forced renews one that the server refused before that.
	Argv, Forced []string
	Env          Env
	// Done, if set, knows the line of output after which the client may be ended. Otherwise it ends by itself.
	Done func(event gjson.Result) bool
	// Expiry reads when the stored login runs out. It is zero where that cannot be read, as in a keychain.
	Expiry func() time.Time
}

// Problems lists what in the user's settings stands in the way of a run or a session.
func (h *Host) Problems(setup Setup) []Problem {
	if h.Examine == nil {
		return nil
	}
	return h.Examine(setup)
}
