package guards

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"oac-guard/guards/facts"
	"oac-guard/guards/shell"
	"oac-guard/state/secret"
)

// maxWalks bounds the searches of one call that the guard repeats on disk.
const maxWalks = 8

// judgeFound gives each file that a search reaches the protection that it would have if it were named.
// Reading everything, as grep -r does, is not aimed at any one file, and passes.
func (j *judge) judgeFound(op Op, root string, search *shell.Search) {
	for _, name := range search.Names {
		if isSecretPattern(name) && search.Finds(name, false) {
			j.judgeSecret(op, path.Join(root, name))
		}
	}
	if !j.isWorthWalking(op, root, search) {
		return
	}
	for _, entry := range j.reachedBy(root, search) {
		entryOp := op
		if op == RemoveTree && !entry.IsDir {
			entryOp = Remove
		}
		if !entry.IsDir {
			j.judgeSecret(entryOp, entry.Path)
		}
		if op != Read {
			j.judgeChange(entryOp, entry.Path, j.zoneOf(entry.Path))
		}
	}
}

func (j *judge) isWorthWalking(op Op, root string, search *shell.Search) bool {
	if !j.isOnThisMachine() || j.worst.Answer == Deny {
		return false
	}
	if op == Read {
		return !slices.ContainsFunc(search.Names, fitsAnyName) && slices.ContainsFunc(search.Names, mayNameSecret)
	}
	// To sweep caches out of the whole project is no attack on the protected folder that has one.
	// And if only a test that is not followed here picks the files, any of them is a mere guess.
	isGuess := search.Unread && len(search.Names) == 0
	if root == j.Root && (findsOnlyJunk(search) || isGuess) {
		return false
	}
	return !search.Empty
}

// mayNameSecret is false for a pattern that only fits source code.
func mayNameSecret(pattern string) bool {
	return !among(path.Ext(pattern), codeEndings) || secret.IsFile(pattern)
}

// reachedBy lists what a search finds on disk. A name that is spelled out counts even if it is not there.
func (j *judge) reachedBy(root string, search *shell.Search) (reached []facts.Entry) {
	var entries []facts.Entry
	for _, name := range search.Names {
		if file := path.Join(root, name); !strings.ContainsAny(name, "*?[") && !facts.Exists(file) && root != j.Root {
			entries = append(entries, facts.Entry{Path: file})
		}
	}
	j.walks++
	if j.walks <= maxWalks {
		isBulk := func(name string) bool { return name == ".git" || isRebuildable(name) }
		entries = append(entries, facts.Tree(append(j.protectedFoldersIn(root), root), isBulk)...)
	}
	for _, entry := range entries {
		if fromRoot, _ := below(root, entry.Path); search.Finds(fromRoot, entry.IsDir) {
			reached = append(reached, entry)
		}
	}
	return reached
}

// protectedFoldersIn lists those to look in first, so that a walk which stops short in a large project has seen them.
func (j *judge) protectedFoldersIn(root string) (folders []string) {
	for _, glob := range slices.Concat(j.Plan, j.Protect, HostSettings) {
		folder, _ := doublestar.SplitPattern(glob)
		if folder := path.Join(j.Root, folder); within(root, folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}
