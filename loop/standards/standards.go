// Package standards owns a project's written standards: finding them, ranking them for a unit, and installing a set.
package standards

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"oac-guard/state/host"

	"oac-guard/loop/words"
	"oac-guard/state/config"
)

const (
	navigation = "navigation.md"
	// maxText is more of one standard than a brief has room for.
	maxText = 8 << 10
	// maxFiles bounds what is read of one folder.
	maxFiles = 2000
)

// Standard is one page.
type Standard struct {
	// Path is relative to the checkout.
	Path string `json:"path"`
	// About is what the navigation says of it. One that it calls critical bears on every unit.
	About    string `json:"about,omitempty"`
	Critical bool   `json:"critical,omitempty"`
	Text     string `json:"text,omitempty"`
}

// usualFolders are where a project may keep its standards, in the order in which they are tried.
func usualFolders() []string {
	folders := []string{installFolder, ".oac"}
	for _, h := range host.All() {
		if h.Files.Standards != "" {
			folders = append(folders, h.Files.Standards)
		}
	}
	// A plain "context" comes after the default host's folder, and before the other hosts'.
	return slices.Insert(folders, 3, "context")
}

// Places names the usual folders, for a message.
func Places() string {
	folders := usualFolders()[1:] // The first lies in the second.
	last := len(folders) - 1
	return strings.Join(folders[:last], ", ") + " or " + folders[last]
}

// folderIn is the first of the usual folders that has a navigation, or "".
func folderIn(project fs.FS) string {
	for _, folder := range usualFolders() {
		if _, err := fs.Stat(project, folder+"/"+navigation); err == nil {
			return folder
		}
	}
	return ""
}

// pagesIn leaves out links, which could lead to any file on the machine.
func pagesIn(project fs.FS, folder string) (pages []string) {
	_ = fs.WalkDir(project, folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case len(pages) >= maxFiles:
			return fs.SkipAll
		case err == nil && entry.Type().IsRegular() && strings.EqualFold(path.Ext(name), ".md"):
			pages = append(pages, name)
		}
		return nil
	})
	return pages
}

// Find reads the standards of the checkout at root. A page that cannot be read is left out.
func Find(root string) (all []Standard) {
	project := os.DirFS(root)
	folder := folderIn(project)
	if folder == "" {
		return nil
	}
	listed := map[string]string{}
	for _, page := range pagesIn(project, folder) {
		data, _ := fs.ReadFile(project, page)
		text, _ := config.Text(data)
		text = strings.TrimSpace(text)
		if path.Base(page) == navigation {
			readNavigation(text, listed, path.Dir(page), folder, ".")
		} else if text != "" {
			all = append(all, Standard{Path: page, Text: strings.ToValidUTF8(text[:min(len(text), maxText)], "")})
		}
	}
	for i := range all {
		all[i].About = strings.TrimSpace(listed[all[i].Path])
		all[i].Critical = len(words.Of(all[i].About).Among([]string{"critical", "always"})) > 0
	}
	return all
}

// readNavigation notes the line on which each page is named, by a path from any of the folders.
func readNavigation(text string, listed map[string]string, folders ...string) {
	for line := range strings.Lines(text) {
		for _, name := range pagesNamedIn(line) {
			for _, folder := range folders {
				if page := path.Join(folder, name); !strings.Contains(listed[page], line) {
					listed[page] += line
				}
			}
		}
	}
}

func pagesNamedIn(line string) []string {
	isMarkup := func(r rune) bool { return strings.ContainsRune(" \t\n|`()[]<>#*,:@", r) }
	return slices.DeleteFunc(strings.FieldsFunc(line, isMarkup), func(word string) bool { return !strings.HasSuffix(word, ".md") })
}

const (
	// labelWeight is how much more a word counts in a page's label than in its body.
	labelWeight   = 4
	criticalBonus = 8
	// shortSet is how many pages are shown whatever they say.
	shortSet = 5
)

// Rank picks those that bear on a text, the best first.
func Rank(all []Standard, text string) []Standard {
	var labels, bodies []string
	for _, s := range all {
		labels = append(labels, s.label())
		bodies = append(bodies, s.Text)
	}
	inLabel := words.Relevance(text, labels)
	scores := words.Relevance(text, bodies)
	for i, s := range all {
		scores[i] += labelWeight * inLabel[i]
		if s.Critical {
			scores[i] += criticalBonus
		}
		if len(all) <= shortSet {
			scores[i]++
		}
	}
	return words.Best(all, scores)
}

// label is what a page is called: by its folder, its name, the navigation and its title.
func (s Standard) label() string {
	title, _, _ := strings.Cut(s.Text, "\n")
	return strings.Join([]string{path.Base(path.Dir(s.Path)), path.Base(s.Path), s.About, title}, " ")
}
