package recipe

import (
	"path"
	"slices"
	"strings"

	"oac-guard/state/cmdline"
)

// A taskRunner is a program that runs the named targets of a file. Its lists have spaces between their words.
type taskRunner struct {
	programs string
	// command goes before a target's name.
	command string
	// files are in the order in which it looks for them.
	files string
	// folderFlags and fileFlags take a folder to run in, and a file to read.
	folderFlags, fileFlags string
	kind                   Kind
	parse                  func(file string, read func(string) []byte) taskFile
}

// taskFile is as much of a runner's file as can be known without running it.
type taskFile struct {
	tasks map[string]*task
	// first is the target that runs when none is named.
	first string
	// files are the file itself and those that it includes.
	files []string
	// disarmed: no failure counts. pipesFail: one before a pipe does.
	disarmed, pipesFail bool
}

type task struct {
	needs []string
	// commands are shell text. One that starts with a dash may fail.
	commands []string
	// dir is where they run, from the file's folder.
	dir string
	// opaque: it holds something that only the runner can work out, and that may fail.
	opaque bool
	// shadowed: a file of its name would keep it from running.
	shadowed bool
}

func (f *taskFile) task(name string) *task {
	if f.tasks == nil {
		f.tasks = map[string]*task{}
	}
	if f.tasks[name] == nil {
		f.tasks[name] = &task{}
	}
	return f.tasks[name]
}

func taskRunners() []taskRunner {
	return []taskRunner{
		{"make gmake", "make", "GNUmakefile makefile Makefile", "-C", "-f", Makefile, parseMakefile},
		{"just", "just", "justfile Justfile .justfile", "-d --working-directory", "-f --justfile", Tasks, parseJustfile},
		{"task", "task", "Taskfile.yml Taskfile.yaml taskfile.yml taskfile.yaml", "-d --dir", "-t --taskfile", Tasks, parseTaskfile},
		{"mise", "mise run", "mise.toml .mise.toml", "-C --cd", "", Tasks, parseMise},
	}
}

func taskRunnerNamed(program string) *taskRunner {
	for _, runner := range taskRunners() {
		if cmdline.Among(program, runner.programs) {
			return &runner
		}
	}
	return nil
}

// DefinesTasks reports whether the file is that of just or Task. A Makefile and mise.toml also say how to build.
func DefinesTasks(file string) bool {
	name := path.Base(file)
	return cmdline.Among(name, taskRunnerNamed("just").files) || cmdline.Among(name, taskRunnerNamed("task").files)
}

// Offered maps the name of each target in a folder to the command that runs it there. The first runner that has it wins.
func Offered(dir string, read func(path string) []byte) map[string]string {
	commands := map[string]string{}
	for _, runner := range slices.Backward(taskRunners()) {
		file := firstFile(dir, strings.Fields(runner.files), read)
		if file == "" {
			continue
		}
		for name := range runner.parse(file, read).tasks {
			commands[name] = runner.command + " " + name
		}
	}
	return commands
}

func firstFile(dir string, names []string, read func(string) []byte) string {
	for _, name := range names {
		if file := path.Join(dir, name); insideTree(file) && read(file) != nil {
			return file
		}
	}
	return ""
}

// tasks follows a call of a task runner, and reports whether it found the runner's file.
func (t *tracer) tasks(runner *taskRunner, args []string, at place) bool {
	if _, verb, hasVerb := strings.Cut(runner.command, " "); hasVerb {
		if len(args) == 0 || args[0] != verb {
			return false
		}
		args = args[1:]
	}
	names := strings.Fields(runner.files)
	var goals []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case cmdline.Among(arg, runner.folderFlags) && i+1 < len(args):
			i++
			at.dir = path.Join(at.dir, args[i])
		case cmdline.Among(arg, runner.fileFlags) && i+1 < len(args):
			i++
			names = []string{args[i]}
		case !strings.HasPrefix(arg, "-") && !strings.Contains(arg, "="):
			goals = append(goals, arg)
		}
	}
	name := firstFile(at.dir, names, t.read)
	if name == "" {
		return false
	}
	file := runner.parse(name, t.read)
	for _, each := range file.files {
		t.found.Files[each] = runner.kind
	}
	if len(goals) == 0 {
		goals = []string{file.first}
	}
	at = place{dir: at.dir, masked: at.masked || file.disarmed, consumed: at.consumed, pipesFail: file.pipesFail}
	done := map[string]bool{}
	for _, goal := range goals {
		t.target(file, goal, at, done)
	}
	return true
}

func (t *tracer) target(file taskFile, name string, at place, done map[string]bool) {
	if done[name] {
		return
	}
	done[name] = true
	target := file.tasks[name]
	if target == nil { // It is a file, a pattern or a function's result, and may fail in ways not seen here.
		t.mayFailIf(true)
		return
	}
	t.mayFailIf(target.opaque)
	t.found.Targets = append(t.found.Targets, path.Join(at.dir, name))
	if target.shadowed && NamedLikeCheck(name) && path.Ext(name) == "" {
		t.found.Files[path.Join(at.dir, name)] = Target
	}
	for _, need := range target.needs {
		t.target(file, need, at, done)
	}
	for _, command := range target.commands {
		bare := strings.TrimLeft(command, "@+- ")
		here := at
		here.dir = path.Join(at.dir, target.dir)
		here.masked = at.masked || strings.Contains(strings.TrimSuffix(command, bare), "-")
		t.shell(bare, here)
	}
}

// plainText is a file's text as editors of any system may have saved it.
func plainText(source []byte) string {
	return strings.ReplaceAll(strings.TrimPrefix(string(source), "\ufeff"), "\r\n", "\n")
}
