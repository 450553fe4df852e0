package plan

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"oac-guard/state/plan/command"
	"oac-guard/state/plan/infer"
)

// verifyLine reads a line that says how a unit is proven. What is not a command is left to the reviewers.
func (r *reading) verifyLine(e *entry, value string, once bool) {
	if infer.ByHand(value) {
		e.inferManual(value)
		return
	}
	commands, prose := r.commands.Stated(r.atHome(e, value))
	for _, c := range commands {
		prose = !r.take(e, c, once) || prose
	}
	if prose || len(commands) == 0 {
		add(&e.Eval, value)
		e.words.Criteria = append(e.words.Criteria, value)
	}
}

// criterion is for the reviewers. The tests, linters and builds that it names are run as well.
func (r *reading) criterion(e *entry, text string) {
	add(&e.Eval, text)
	e.words.Criteria = append(e.words.Criteria, text)
	r.mentioned(e, text)
}

func (r *reading) mentioned(e *entry, text string) {
	for _, c := range r.commands.Mentioned(r.atHome(e, text)) {
		if c.Class != command.Fails {
			r.take(e, c, false)
		}
	}
}

// stepCommand takes a command from a unit's steps, if it is a check that is meant to pass.
func (r *reading) stepCommand(e *entry, text, expected string) {
	if c := r.commands.Step(r.atHome(e, text)).Expecting(expected); c.Checker && c.Class != command.Fails {
		r.take(e, c, false)
	}
}

// take makes a command part of the unit's proof, and reports whether it will run.
func (r *reading) take(e *entry, c command.Command, once bool) bool {
	switch {
	case c.Class == command.Fails && e.ExpectRed:
		add(&e.Verify, c.Text)
	case !c.Class.Runs():
		if c.Class == command.Publishes {
			e.inferManual("`" + c.Text + "`")
		}
		r.note(NoteNeverRun, e, fmt.Sprintf("`%s` is not run, as %s", clip(c.Text, 100), c.Class))
		return false
	case once || c.Class == command.Network:
		if add(&e.VerifyOnce, c.Text); !c.Checker && !once {
			e.owners = append(e.owners, c.Text)
		}
	default:
		add(&e.Verify, c.Text)
	}
	for _, program := range c.Programs {
		if !e.Done && !slices.ContainsFunc(r.programs[:min(len(r.programs), 200)], func(n Note) bool { return n.Message == program }) {
			r.programs = append(r.programs, Note{Rule: NoteMissingProgram, File: e.File, Line: e.Line, Unit: e.ID, Message: program})
		}
	}
	return true
}

// NoteMissingPrograms adds a note for each program that a command needs, and that is not installed.
func (p *Plan) NoteMissingPrograms(installed func(program string) bool) {
	for _, note := range p.programs {
		if !installed(note.Message) {
			note.Message += " is not on PATH, so its command fails unless the set-up or a unit brings it"
			p.Notes = append(p.Notes, note)
		}
	}
}

var (
	changesToHome = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\bcd +["']?((?:/Users/[^/\s]+|/home/[^/\s]+|~)(?:/[\w.@+-]+)+)`)
	})
	toolFolders = []string{"/opt/homebrew/bin/", "/home/linuxbrew/.linuxbrew/bin/", "~/go/bin/"}
)

// findAuthorRoot takes the checkout's own path if the plan names it, or else the shortest home path that the plan changes to.
func (r *reading) findAuthorRoot(root string) {
	text := r.texts[0]
	if len(root) > 1 && regexp.MustCompile(regexp.QuoteMeta(root)+`\b`).MatchString(text) {
		r.authorRoot = root
		return
	}
	if !strings.Contains(text, "cd ") {
		return
	}
	for _, match := range changesToHome().FindAllStringSubmatch(text, 1000) {
		folder := match[1]
		if before, _, inside := strings.Cut(folder, "/"+path.Base(root)+"/"); inside {
			folder = before + "/" + path.Base(root)
		}
		if !strings.Contains(folder, "/.") && (r.authorRoot == "" || len(folder) < len(r.authorRoot)) {
			r.authorRoot = folder
		}
	}
}

// atHome makes the author's paths mean the workspace, and their own tools those on PATH.
func (r *reading) atHome(e *entry, text string) string {
	for _, folder := range toolFolders {
		text = strings.ReplaceAll(text, folder, "")
	}
	if r.authorRoot == "" || !strings.Contains(text, r.authorRoot) {
		return text
	}
	if !slices.ContainsFunc(r.Notes, func(n Note) bool { return n.Rule == NoteAuthorPath }) {
		r.note(NoteAuthorPath, e, r.authorRoot+" is taken to mean the workspace")
	}
	return regexp.MustCompile(regexp.QuoteMeta(r.authorRoot)+`($|[^\w.-])`).ReplaceAllString(text, ".$1")
}

func (e *entry) inferManual(step string) {
	if !slices.Contains(e.stated, "manual") && !slices.Contains(e.Manual, step) {
		e.Manual, e.Inferred = append(e.Manual, step), append(e.Inferred, Inference{What: "manual", From: step})
	}
}

// settle works out what a unit's own words imply.
func (r *reading) settle(e *entry) {
	if e.Done {
		return
	}
	if r.takeHousekeeping(e) {
		e.Kind = KindHousekeeping
		return
	}
	texts := append([]string{e.words.Lead}, e.words.Steps...)
	inferred := func(what string, rule func(infer.Unit) string) bool {
		key, _, _ := strings.Cut(what, ":")
		if slices.Contains(e.stated, key) {
			return false
		}
		from := rule(e.words)
		if from != "" {
			e.Inferred = append(e.Inferred, Inference{What: what, From: clip(from, 100)})
		}
		return from != ""
	}
	switch {
	case e.ExpectRed:
	case inferred("only reviews", infer.Review):
		e.Kind = KindReview
	case inferred("only mends what reviews found", infer.Fix):
		e.Kind = KindFix
	case inferred("only checks, so it may change nothing", infer.Check):
		e.Kind = KindCheck
	default:
		e.ExpectRed = inferred("expect: red", infer.Red)
		e.UI = !e.ExpectRed && inferred("needs a screenshot", infer.UI)
	}
	e.TestsMayChange = e.TestsMayChange || inferred("tests: may-change", infer.TestsMayChange)
	for _, step := range infer.Manual(e.words) {
		e.inferManual(step)
	}
	for _, text := range texts {
		if e.Kind != KindReview && !e.ExpectRed {
			r.mentioned(e, text)
		}
		for _, publishing := range r.commands.Publishing(text) {
			e.inferManual("`" + publishing + "`")
		}
	}
	if len(e.Manual) > 0 {
		// A look at a live service can pass only after the owner's step.
		for _, command := range e.owners {
			e.Manual = append(e.Manual, "then check `"+command+"`")
		}
		e.VerifyOnce = slices.DeleteFunc(e.VerifyOnce, func(command string) bool { return slices.Contains(e.owners, command) })
	}
}

// noteUncoveredScope reports each scope item whose id no unit names, and most of whose words none uses.
func (r *reading) noteUncoveredScope() {
	if len(r.scope) == 0 {
		return
	}
	used := map[string]bool{}
	for _, unit := range r.Units {
		for _, word := range wordsOf(unit.Text) {
			used[word] = true
		}
	}
	for _, note := range r.scope {
		words := wordsOf(note.Message)
		unused := slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool { return used[word] })
		if !used[words[0]] && 2*len(unused) >= len(words)-1 {
			note.Message = "no unit covers " + note.Message
			r.Notes = append(r.Notes, note)
		}
	}
}

func wordsOf(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r < 128 && r != '-' && !isDigit(r) && (r < 'a' || r > 'z') })
	return slices.DeleteFunc(words, func(word string) bool { return len(word) < 4 })
}
