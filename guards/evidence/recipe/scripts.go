package recipe

import (
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"oac-guard/guards/evidence/pattern"
	"oac-guard/state/cmdline"
)

// script follows a script, unless it is the thing under test: one that has no check's name, starts no check, and is
// given arguments, has its output read, or is called by another script.
func (t *tracer) script(words []string, at place) bool {
	const startsShell pattern.Lazy = `\A#!.*\b(?:ba|da|z|k)?sh\b`
	name := scriptOf(words)
	file := at.resolve(name)
	if name == "" || !insideTree(file) || file == at.script {
		return false
	}
	source := t.read(file)
	if source == nil {
		return false
	}
	bare := words[len(words)-1] == name && !at.consumed
	if NamedLikeTest(file) || (NamedLikeCheck(file) && bare) {
		t.found.Files[file] = Check
	}
	if !cmdline.Among(path.Ext(file), ".sh .bash") && !startsShell.In(string(source)) {
		return false
	}
	before := len(t.found.Calls)
	t.shell(string(source), place{dir: at.dir, script: file, masked: at.masked})
	switch {
	case t.found.Files[file] == Check:
	case bare && at.script == "", anyRunsTests(t.found.Calls[before:]):
		t.found.Files[file] = Driver
	default:
		t.found.Calls = t.found.Calls[:before]
		return false
	}
	return true
}

// resolve gives a script's path from the top.
func (at place) resolve(name string) string {
	const besideScript pattern.Lazy = `^["']?\$\(dirname [^)]*\)|^\$\{0%/\*\}` // $(dirname "$0")/lib.sh
	if besideScript.In(name) {
		return path.Join(path.Dir(at.script), besideScript.Re().ReplaceAllString(name, ""))
	}
	return path.Join(at.dir, name)
}

func insideTree(file string) bool { return !path.IsAbs(file) && !strings.HasPrefix(file, "..") }

// packageScript follows npm test, npm run x, and the like for pnpm, yarn and bun.
func (t *tracer) packageScript(args []string, at place) bool {
	var name string
	var after, extra []string
	for i := 0; i < len(args) && extra == nil; i++ {
		switch arg := args[i]; {
		case name != "" && arg == "--":
			extra = args[i+1:]
		case cmdline.Among(arg, "--prefix -C --dir --cwd -w --workspace") && i+1 < len(args):
			i++
			at.dir = path.Join(at.dir, args[i])
		case name != "" || cmdline.Among(arg, "run run-script") || strings.HasPrefix(arg, "-"):
		case arg == "t":
			name = "test"
		default:
			name = arg
			after = args[i:]
		}
	}
	file := path.Join(at.dir, "package.json")
	scripts := gjson.GetBytes(t.read(file), "scripts").Map()
	if !scripts[name].Exists() {
		if !RunsTests(after) {
			return false
		}
		t.call(after, at) // yarn jest
		return true
	}
	t.found.Files[file] = Package
	at.script = ""
	at.pipesFail = false
	t.shell(scripts["pre"+name].String(), at)
	t.shell(scripts[name].String()+" "+strings.Join(extra, " "), at)
	t.shell(scripts["post"+name].String(), at)
	return true
}
