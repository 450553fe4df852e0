package hooks

import (
	"context"
	"os/exec"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"oac-guard/guards"
)

const (
	// previewTimeout leaves the hook time to answer before its host gives up on it.
	previewTimeout = 6 * time.Second
	noPreview      = "This line does more than start a run, so oac-guard cannot show what you would approve. " +
		"Say no, and ask for `oac-guard start` on a line of its own."
)

// previewStart words the host's prompt for a call that starts a run. With --yes, that prompt is all that the user sees.
// The approval screen takes the whole program to work out, so it comes from a second process.
func (s *site) previewStart(call guards.Call, d guards.Decision) (question string) {
	if !slices.ContainsFunc(s.Seen.Own, startsRun) {
		return ""
	}
	calls, plain := ownCalls(call.Shell)
	if !plain || !startsRun(calls[0]) || slices.ContainsFunc(calls[1:], startsRun) {
		return d.Message() + "\n" + noPreview
	}
	ctx, cancel := context.WithTimeout(context.Background(), previewTimeout)
	defer cancel()
	preview := exec.CommandContext(ctx, program(), slices.Concat([]string{"start", "--dry-run", "--summary"}, calls[0][1:])...)
	preview.Dir = s.Dir
	preview.WaitDelay = time.Second
	screen, err := preview.Output()
	if err != nil {
		return "" // Most likely the call itself will fail, and say why.
	}
	return "oac-guard " + d.ID + ": a yes approves this run (in full: start --dry-run)\n" + strings.TrimSpace(string(screen))
}

func startsRun(args []string) bool { return len(args) > 0 && args[0] == "start" }

// ownCalls gives the arguments of each command in a line that calls oac-guard from PATH with literal words, and does
// nothing else. For any other line, plain is false.
func ownCalls(line string) (calls [][]string, plain bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil, false
	}
	plain = true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.File, *syntax.Stmt, *syntax.BinaryCmd, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		case *syntax.CallExpr:
			args, literal := ownArguments(node)
			calls = append(calls, args)
			plain = plain && literal
		case *syntax.Redirect:
			plain = plain && node.Op == syntax.DplOut && node.Word.Lit() == "1" // As in 2>&1.
		default:
			plain = false
		}
		return plain
	})
	return calls, plain && len(calls) > 0
}

func ownArguments(call *syntax.CallExpr) (args []string, literal bool) {
	if len(call.Args) == 0 || call.Args[0].Lit() != "oac-guard" {
		return nil, false
	}
	for _, word := range call.Args[1:] {
		var text string
		for _, part := range word.Parts {
			more, literal := unquote(part)
			if !literal {
				return nil, false
			}
			text += more
		}
		args = append(args, text)
	}
	return args, true
}

// unquote is not literal for what the shell would expand. The caller refuses whatever is nested in double quotes.
func unquote(part syntax.WordPart) (text string, literal bool) {
	switch part := part.(type) {
	case *syntax.Lit:
		return part.Value, !strings.ContainsAny(part.Value, `\*?[{~`)
	case *syntax.SglQuoted:
		return part.Value, !part.Dollar
	case *syntax.DblQuoted:
		escapes := strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\$`, `$`, "\\`", "`")
		return escapes.Replace((&syntax.Word{Parts: part.Parts}).Lit()), !part.Dollar
	}
	return "", false
}
