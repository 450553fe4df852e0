package shell

import (
	"slices"
	"strconv"
	"strings"
)

// The words of find's expression.
const (
	findNames   = "-name -iname -path -ipath -wholename"
	findNarrows = "-mtime -mmin -atime -amin -ctime -cmin -newer -newermt -size -user -group -perm -regex -iregex " +
		"-lname -samefile -inum"
	findRuns = "-exec -execdir -ok -okdir"
)

// query is a search, and the commands that are run on what it finds.
type query struct {
	roots   []Word
	search  Search
	actions [][]Word
}

func (w *walker) find(args []Word) Word {
	var q query
	args = dropLeading(args, "-H -L -P -E -x -s")
	for len(args) > 0 && !startsExpression(args[0].Text) {
		q.roots = append(q.roots, args[0])
		args = args[1:]
	}
	negated := false
	for len(args) > 0 {
		test := args[0].Text
		args = q.readTest(test, args[1:], negated)
		negated = among(test, "! -not") || (negated && test == "(")
	}
	return w.runQuery(q)
}

func startsExpression(word string) bool { return strings.HasPrefix(word, "-") || among(word, "( !") }

// readTest takes in one word of find's expression, and gives the words that are left.
func (q *query) readTest(test string, rest []Word, negated bool) []Word {
	switch {
	case among(test, findNames) && len(rest) > 0:
		q.addPattern(rest[0].Text, negated)
		return rest[1:]
	case test == "-prune" && firstIs(rest, "-o -or"):
		// The names so far are the ones left out.
		q.search = Search{Narrowed: true, Excluded: slices.Concat(q.search.Excluded, q.search.Names), Depth: q.search.Depth}
	case test == "-empty":
		q.search.Empty = !negated
	case test == "-maxdepth" && len(rest) > 0:
		q.search.Depth, _ = strconv.Atoi(rest[0].Text) // One that is unknown sets no limit.
	case test == "-type" && !negated:
		q.search.OnlyFiles = firstIs(rest, "f")
		q.search.OnlyFolders = firstIs(rest, "d")
	case among(test, findNarrows):
		q.search.Narrowed = true
		q.search.Unread = true
	case test == "-delete":
		q.actions = append(q.actions, Words("rm -r --"))
	case among(test, findRuns):
		action, after, _ := cutAt(rest, "; +")
		q.actions = append(q.actions, action)
		return after
	}
	return rest
}

func (q *query) addPattern(pattern string, negated bool) {
	if negated {
		q.search.Narrowed = true
		q.search.Excluded = append(q.search.Excluded, lastName(pattern))
		return
	}
	q.search.Names = append(q.search.Names, lastName(pattern))
	if strings.HasSuffix(pattern, "/*") {
		q.search.Inside = true
	}
}

// lastName is the last part of a -path pattern that says anything: "build" in "*/build/*".
func lastName(pattern string) string {
	pattern = strings.TrimSuffix(pattern, "/*")
	return pattern[strings.LastIndex(pattern, "/")+1:]
}

// fd reads "fd [flags] [pattern] [folders] [-x command]".
func (w *walker) fd(args []Word) Word {
	var q query
	args, action, runs := cutAt(args, "-x -X --exec --exec-batch")
	if runs {
		q.actions = [][]Word{action}
	}
	o := ReadOptions(args, "-e --extension -t --type -d --max-depth -E --exclude")
	q.roots = slices.Clone(o.After(1))
	q.search.Excluded = Texts(o.Values("-E --exclude"))
	for _, ending := range o.Values("-e --extension") {
		q.search.Names = append(q.search.Names, "*."+ending.Text)
	}
	name := strings.Trim(o.Operand(0), "^$")
	fitsAnyName := name == "" || name == "."
	if !fitsAnyName && q.search.Names == nil {
		q.search.Names = []string{unescape(name)}
	}
	return w.runQuery(q)
}

// runQuery walks the actions, and gives a word that stands for all that the search prints.
func (w *walker) runQuery(q query) Word {
	if len(q.roots) == 0 {
		q.roots = []Word{{Text: "."}}
	}
	if slices.Contains(q.search.Names, "*") {
		q.search.Names = nil
	}
	for i := range q.roots {
		q.roots[i].Found = &q.search
	}
	for _, action := range q.actions {
		w.spend(len(q.roots) * (len(q.search.Names) + workPerWord))
		w.runForEach(action, "{}", q.roots)
	}
	return Join(q.roots, "\n")
}
