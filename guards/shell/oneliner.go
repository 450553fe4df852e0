package shell

import "strings"

// fileFunctions say what functions of the scripting languages do to a file, as the shell command that does the same.
var fileFunctions = []struct{ command, functions string }{
	{"rm -r", "rmtree rm_rf rm_r remove_dir remove_entry remove_tree rmSync rmdirSync rm removeSync rimraf rimrafSync emptyDirSync"},
	{"rm", "remove unlink unlinkSync rm_f"},
	{"tee", "writeFileSync writeFile write_text write_bytes file_put_contents writeTextFile truncate truncateSync"},
	{"tee -a", "appendFileSync appendFile"},
	{"cat", "open readFileSync readFile read_text read_bytes file_get_contents readTextFile"},
}

const (
	// spawnFunctions run a command.
	spawnFunctions = "system popen Popen run call check_call check_output getoutput exec execSync execFileSync spawn spawnSync " +
		"shell_exec passthru"
	// pathMethods are called on the path that they work on, as in Path("a").write_text("b").
	pathMethods = "write_text write_bytes read_text read_bytes"
	// pathFunctions only build or spell a path from their arguments.
	pathFunctions = "os path pathlib Path join resolve expanduser expandvars abspath realpath expand_path str File Dir " +
		"process env environ ENV get getenv require r f"
)

// longestCall is how many tokens of a call's arguments are read.
const longestCall = 48

// codeReader looks through a program in a scripting language. It follows no branches and no functions.
type codeReader struct {
	walker *walker
	// paths holds the variables whose value is plainly a path.
	paths map[string]string
}

// oneLiner finds the calls in some code that plainly remove, write, read or run something.
func (w *walker) oneLiner(code string) {
	if !w.spend(len(code)) {
		return
	}
	r := codeReader{walker: w, paths: map[string]string{}}
	tokens := tokenize(code)
	for i, name := range tokens {
		after := tokens[i+1 : min(len(tokens), i+longestCall)]
		if !name.isName() || len(after) < 2 {
			continue
		}
		switch {
		case after[0].is("="):
			r.paths[name.text], _ = r.pathIn(after[1:])
			w.spend(len(r.paths[name.text]))
		case after[0].is("("):
			r.call(tokens[:i], name.text, after[1:])
		case after[0].isString: // Ruby and Perl need no brackets.
			r.call(tokens[:i], name.text, after)
		}
	}
}

// call is given the tokens before a function's name, and those from its first argument on.
func (r codeReader) call(before []token, function string, args []token) {
	if among(function, spawnFunctions) {
		r.spawn(args)
		return
	}
	command := commandFor(function)
	if command == "" || !r.walker.spend(len(args[0].text)) {
		return
	}
	file, afterFile := r.pathIn(args)
	if among(function, pathMethods) || (function == "unlink" && file == "") {
		file = r.receiver(before)
	}
	if function == "open" {
		command = commandForMode(afterFile)
	}
	if file != "" {
		r.walker.run(append(Words(command+" --"), Word{Text: file}), unknown)
	}
}

func commandFor(function string) string {
	for _, row := range fileFunctions {
		if among(function, row.functions) {
			return row.command
		}
	}
	return ""
}

// commandForMode reads what follows the path in open(path, "w") and open(path, mode="w").
func commandForMode(after []token) string {
	if len(after) > 3 && after[1].is("mode") {
		after = after[2:]
	}
	hasMode := len(after) >= 2 && after[0].is(", =") && after[1].isString
	switch {
	case hasMode && strings.HasPrefix(after[1].text, "w"):
		return "tee"
	case hasMode && strings.ContainsAny(after[1].text, "ax+"):
		return "tee -a"
	}
	return "cat"
}

// pathIn reads one argument as a path, which is empty unless it is plain to see. It also gives the tokens after it.
func (r codeReader) pathIn(tokens []token) (file string, after []token) {
	var parts []string
	depth := 0
	for i, t := range tokens {
		switch {
		case depth == 0 && t.is(", ) ; \n"):
			return strings.Join(parts, "/"), tokens[i:]
		case t.is("( [ {"):
			depth++
		case t.is(") ] }"):
			depth--
		case t.isString && among(t.text, "os path"): // as in require("path")
		default:
			part, isPart := r.pathPart(t)
			if isPart {
				parts = append(parts, part)
			} else if !t.is(". , / +") && !t.is(pathFunctions) {
				return "", nil
			}
		}
	}
	return strings.Join(parts, "/"), nil
}

// pathPart gives the piece of a path that a token stands for.
func (r codeReader) pathPart(t token) (part string, isPart bool) {
	switch {
	case t.text == "HOME", t.is("home homedir"):
		return r.walker.tilde("~"), true
	case t.is("getcwd cwd pwd"):
		return r.walker.dir, true
	case t.isString && strings.HasPrefix(t.text, "~"):
		return r.walker.tilde(t.text), true
	case t.isString:
		isTemplate := strings.Contains(t.text, "{")
		return t.text, !isTemplate
	}
	value := r.paths[t.text]
	return value, value != "" && r.walker.spend(len(value))
}

// receiver is the path in Path("…").method or variable.method, given the tokens before the method's name.
func (r codeReader) receiver(before []token) string {
	n := len(before)
	switch {
	case n >= 3 && before[n-2].is(")") && before[n-3].isString:
		return before[n-3].text
	case n >= 2:
		return r.paths[before[n-2].text]
	}
	return ""
}

// spawn follows system("a b") and run(["a", "b"]). Text that is not shell is no error here: the function may be another "run".
func (r codeReader) spawn(args []token) {
	w := r.walker
	if !w.spend(len(args[0].text)) {
		return
	}
	var words []Word
	for _, t := range args {
		if t.isString {
			words = append(words, Word{Text: t.text})
		} else if !t.is("[ , \n") {
			break
		}
	}
	defer w.restore(w.scope)
	if len(words) != 1 {
		w.run(words, Word{})
		return
	}
	if stmts, err := parse(words[0].Text); err == nil {
		w.stmts(stmts, Word{})
	}
}
