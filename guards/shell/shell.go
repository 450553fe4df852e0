// Package shell owns the reading of shell: it turns a script into the simple commands that would run, with their
// variables, folders and wrappers worked out. It runs nothing and reads no file.
//
// A walker goes through the script's syntax tree as a shell would. Each step gives what that part would print, as far
// as the text tells, because what one command prints may be the next one's path or script.
package shell

import (
	"errors"
	"strings"

	"oac-guard/state/cmdline"
)

// Limits on one script, far above what agents write.
const (
	maxBytes    = 1 << 20
	maxNesting  = 100
	maxCommands = 20_000
	// maxWork bounds what loops, functions and variables multiply a script to, roughly in bytes.
	maxWork = 16 * maxBytes
)

// ErrTooBig means that a script is past one of the limits.
var ErrTooBig = errors.New("the command is too long or too deeply nested")

// ForkBomb is the Name given to a function that starts copies of itself.
const ForkBomb = "fork-bomb"

// Command is one run of one program. One without a Name holds only redirections.
type Command struct {
	Name       string // without its folder, in lower case
	Args       []Word
	Dir        string   // absolute and not cleaned, or starting with Unknown
	Env        []string // NAME=value, as far as the script sets them
	Input      Word
	Reads      []Word // the files of <
	Replaces   []Word // of >
	Appends    []Word // of >>
	On         cmdline.Machine
	AsRoot     bool
	RunsUnseen bool // it runs an Unseen word as a program
	Piped      bool // all that it prints goes to the next command in the list
}

// Text is the command on one line, without quotes.
func (c *Command) Text() string {
	return strings.TrimSpace(c.Name + " " + Join(c.Args, " ").Text)
}

// Start is where a script begins.
type Start struct {
	Dir, Root string // the working folder, and the top of its repository
	Getenv    func(name string) string
}

// Commands lists what a script would run. With an error it gives the commands that it could read.
func Commands(script string, start Start) ([]Command, error) {
	w := walker{start: start, scope: scope{dir: start.Dir}}
	w.script(script, Word{})
	return w.commands, w.err
}
