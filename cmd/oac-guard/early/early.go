// Package early does the two jobs that are started most often, the hook and the keeper, before the rest of the program
// starts up. Import it for that effect.
//
// A tenth of a hook's time would be the set-up of the Markdown, template and command-line libraries. Go initialises
// packages in the order of their paths, as far as imports allow, which puts this one ahead of those. If that order
// changed, the two would only be slower. The scenario hook-start-up watches it.
package early

import (
	"os"

	_ "oac-guard/cmd/oac-guard/early/stack" // See its comment.
	"oac-guard/hooks"
	"oac-guard/loop/proc"
	"oac-guard/state/host"
)

func init() {
	if caller := hookCaller(os.Args[1:]); caller != nil && caller.Hook != nil {
		os.Exit(hooks.Main(caller))
	}
	proc.KeepIfAsked()
}

// hookCaller knows the two command lines that registrations have. Any other is left to the command-line library.
func hookCaller(args []string) *host.Host {
	switch {
	case len(args) == 1 && args[0] == "hook":
		return host.Default()
	case len(args) == 3 && args[0] == "hook" && args[1] == "--host":
		return host.Named(args[2])
	}
	return nil
}
