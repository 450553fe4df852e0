package git

import (
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"oac-guard/guards/lang"
)

// excludes are the owner's own patterns, and what tools leave behind. That is never an agent's work, even where no
// .gitignore says so.
func (r *Repo) excludes() []byte {
	byproducts := append(lang.Byproducts(), ".DS_Store")
	return append(r.ownersExcludes(), "\n"+strings.Join(byproducts, "\n")+"\n"...)
}

// Untracked lists the files that are neither in the commit nor ignored. A folder of nothing else is one entry.
func (f *Folder) Untracked() ([]string, error) {
	out, err := f.git("ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory")
	if err != nil {
		return nil, err
	}
	paths := fields(out)
	subs, err := f.presentSubmodules()
	if err != nil {
		return nil, err
	}
	for _, sub := range subs {
		inside, err := sub.Untracked()
		if err != nil {
			return nil, err
		}
		paths = append(paths, sub.fromParent(inside)...)
	}
	return paths, nil
}

// Ignore keeps paths out of snapshots and safe from Sync.
func (f *Folder) Ignore(paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	subs, err := f.presentSubmodules()
	if err != nil {
		return err
	}
	for _, sub := range subs {
		if err := sub.Ignore(sub.within(paths)); err != nil {
			return err
		}
	}
	var patterns strings.Builder
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?")
	for _, path := range paths {
		patterns.WriteString("/" + literal.Replace(path) + "\n")
	}
	file, err := os.OpenFile(f.excludeFile(), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(patterns.String())
	return errors.Join(err, file.Close())
}

// newOutputs lists the folders that an install or a build has made beside a manifest, such as vendor beside
// composer.json. One that the project tracks is its own.
func newOutputs(before, after index, changes []Change) []string {
	// holdsNew has the folders with a new folder in them. Only there need a manifest be looked for.
	holdsNew := map[string]bool{}
	for _, change := range changes {
		for folder := path.Dir(change.New.Path); folder != "." && !before.hasFolder(folder); folder = path.Dir(folder) {
			holdsNew[path.Dir(folder)] = true
		}
	}
	if len(holdsNew) == 0 {
		return nil
	}
	var outputs []string
	for _, entry := range after {
		if holdsNew[path.Dir(entry.Path)] {
			outputs = append(outputs, lang.OutputsBeside(entry.Path)...)
		}
	}
	return slices.DeleteFunc(outputs, func(folder string) bool { return before.hasFolder(folder) || !after.hasFolder(folder) })
}
