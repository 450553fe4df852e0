package server

import (
	_ "embed"
	"fmt"
	"strings"
)

// prelude opens every script.
const prelude = `set -eu
export XDG_STATE_HOME="$OAC_VOLUME/state" XDG_DATA_HOME="$OAC_VOLUME/data"
`

var (
	// loginScript takes the token out of the environment, and hands it only to the git commands that need it.
	//go:embed login.sh
	loginScript string
	// cloneScript makes the checkout on the first firing. It refuses to begin a run whose volume was lost a second time.
	//go:embed clone.sh
	cloneScript string
	// pushScript sends the run's branch, and never by force.
	//go:embed push.sh
	pushScript string
)

// target sets the variables that say where the work goes.
func (job Job) target() string {
	return fmt.Sprintf("branch=%s base=%s\n", quote("oac/"+job.Name), quote(job.Base))
}

// source sets those that say where it starts from.
func (job Job) source() string {
	repository := "${OAC_REPOSITORY:-}"
	if job.Repository != "" {
		repository = quote(job.Repository)
	}
	return fmt.Sprintf("commit=%s repository=%s\n", quote(job.Commit), repository)
}

// tickScript starts the run on the first firing, and makes its ticks. A run that has ended stays so.
func (job Job) tickScript() string {
	var start []string
	for _, word := range job.Start {
		start = append(start, quote(word))
	}
	command := "run"
	if job.OnePerFiring {
		command = "tick"
	}
	const shape = `cd "$OAC_VOLUME/checkout"
oac-guard status >/dev/null 2>&1 || oac-guard start --yes %s
oac-guard %s`
	return fmt.Sprintf(shape, strings.Join(start, " "), command)
}

// quote makes a word safe for the shell. It also parts a $ from what follows, which each engine would expand in its own way.
func quote(word string) string {
	if word != "" && strings.Trim(word, alphanumerics+"-_./:@=") == "" {
		return word
	}
	return "'" + strings.NewReplacer(`'`, `'"'"'`, `$`, `$''`).Replace(word) + "'"
}

// indent sets a text in, as the lines of a YAML block.
func indent(spaces int, text string) string {
	margin := strings.Repeat(" ", spaces)
	return margin + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n"+margin)
}
