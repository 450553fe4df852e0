package plan

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"sync"

	"oac-guard/state/cmdline"
)

// authorPaths is where the plan's author had the project.
type authorPaths struct {
	root string
	// mention matches root, with the characters before and after it.
	mention *regexp.Regexp
	told    bool
}

// changesToFolder matches `cd /Users/ann/shop`, `cd ~/shop`, `cd /workspace` and `cd C:/shop`.
var changesToFolder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bcd +["']?((?:~|[A-Za-z]:)?(?:[/\\][\pL\w.@+-]+)+)`)
})

// mayBeAuthorsCheckout holds for a folder in anyone's home, and for one that this machine lacks, such as a container's.
func mayBeAuthorsCheckout(folder string) bool {
	top, below, _ := strings.Cut(strings.TrimPrefix(folder, "/"), "/")
	switch {
	case strings.Contains(folder, "/."):
		return false
	case top == "~":
		return true
	case top == "Users" || top == "home":
		return strings.Contains(below, "/")
	case cmdline.Among(top, "tmp private etc usr") || strings.HasPrefix(folder, "/var/tmp"):
		return false // An earlier step may make such a folder.
	}
	_, err := os.Stat(folder)
	return errors.Is(err, fs.ErrNotExist)
}

var toolFolders = []string{"/opt/homebrew/bin/", "/home/linuxbrew/.linuxbrew/bin/", "~/go/bin/"}

// findAuthorPaths takes the checkout's own path if the plan names it, or else the shortest likely one that the plan changes to.
func findAuthorPaths(texts []string, checkout string) authorPaths {
	const mostLookedAt = 1000
	root := ""
	for _, text := range texts {
		if len(checkout) > 1 && strings.Contains(text, checkout) && mentionOf(checkout).MatchString(text) {
			return authorPaths{root: checkout, mention: mentionOf(checkout)}
		}
		if !strings.Contains(text, "cd ") {
			continue
		}
		for _, match := range changesToFolder().FindAllStringSubmatch(text, mostLookedAt) {
			folder := match[1]
			if before, _, inside := strings.Cut(folder, "/"+path.Base(checkout)+"/"); inside {
				folder = before + "/" + path.Base(checkout)
			}
			isShorter := root == "" || len(folder) < len(root)
			if isShorter && mayBeAuthorsCheckout(folder) {
				root = folder
			}
		}
	}
	if root == "" {
		return authorPaths{}
	}
	return authorPaths{root: root, mention: mentionOf(root)}
}

func mentionOf(root string) *regexp.Regexp {
	return regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(strings.ToValidUTF8(root, "")) + `($|[^\w.-])`)
}

// atHome makes the author's paths mean the workspace, and their own tools those on PATH.
func (r *reading) atHome(e *entry, text string) string {
	for _, folder := range toolFolders {
		text = strings.ReplaceAll(text, folder, "")
	}
	if r.author.root == "" || !strings.Contains(text, r.author.root) {
		return text
	}
	if !r.author.told {
		r.author.told = true
		r.note(NoteAuthorPath, e, r.author.root+" is taken to mean the workspace")
	}
	return r.author.mention.ReplaceAllString(text, "$1.$2")
}
