package plan

import (
	"path"
	"regexp"
	"strings"
	"sync"
)

// authorPaths is where the plan's author had the project.
type authorPaths struct {
	root string
	// mention matches root, with the character after it.
	mention *regexp.Regexp
	told    bool
}

// changesToHome matches `cd /Users/ann/shop` and `cd ~/shop`.
var changesToHome = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bcd +["']?((?:/Users/[^/\s]+|/home/[^/\s]+|~)(?:/[\pL\w.@+-]+)+)`)
})

var toolFolders = []string{"/opt/homebrew/bin/", "/home/linuxbrew/.linuxbrew/bin/", "~/go/bin/"}

// findAuthorPaths takes the checkout's own path if the plan names it, or else the shortest home path that the plan changes to.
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
		for _, match := range changesToHome().FindAllStringSubmatch(text, mostLookedAt) {
			folder := match[1]
			if before, _, inside := strings.Cut(folder, "/"+path.Base(checkout)+"/"); inside {
				folder = before + "/" + path.Base(checkout)
			}
			isShorter := root == "" || len(folder) < len(root)
			if isShorter && !strings.Contains(folder, "/.") {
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
	return regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(root, "")) + `($|[^\w.-])`)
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
	return r.author.mention.ReplaceAllString(text, ".$1")
}
