package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"oac-guard/state/home"
)

// setting is one line of git's config. Only the middle part of a key, as in filter.NAME.clean, keeps its case.
type setting struct{ key, value string }

// parts splits "filter.lfs.clean" in three. The name may hold dots, and is empty in a key of two parts.
func (s setting) parts() (section, name, variable string) {
	section, rest, _ := strings.Cut(s.key, ".")
	last := strings.LastIndexByte(rest, '.')
	return section, rest[:max(last, 0)], rest[last+1:]
}

// settings are in the order in which git reads them, so the last of a key counts.
type settings []setting

// get takes a key as git lists it.
func (all settings) get(key string) string {
	for _, s := range slices.Backward(all) {
		if s.key == key {
			return s.value
		}
	}
	return ""
}

// parseSettings reads the output of `git config --list -z`.
func parseSettings(out string) settings {
	all := settings{}
	for _, entry := range fields(out) {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		all = append(all, setting{key, value})
	}
	return all
}

// settingsLock is shared by all repos, since a Repo is copied.
var settingsLock sync.Mutex

// config is the owner's git config.
func (r *Repo) config() (settings, error) {
	settingsLock.Lock()
	defer settingsLock.Unlock()
	if r.settings != nil {
		return r.settings, nil
	}
	out, err := r.git("config", "--list", "-z")
	if err != nil {
		return nil, err
	}
	r.settings = parseSettings(out)
	return r.settings, nil
}

// ownersExcludes reads the patterns that the owner ignores in all repositories.
func (r *Repo) ownersExcludes() []byte {
	config, _ := r.config() // The next git reports a broken config.
	path := config.get("core.excludesfile")
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		path = filepath.Join(os.Getenv("HOME"), rest)
	}
	if path == "" {
		path = filepath.Join(filepath.Dir(home.Config()), "git", "ignore")
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.Root, path)
	}
	patterns, _ := os.ReadFile(path) // Most have none.
	return patterns
}

// String is the settings as a config file.
func (all settings) String() string {
	var file strings.Builder
	for _, s := range all {
		section, name, variable := s.parts()
		if name != "" {
			section += " " + quoted(name)
		}
		file.WriteString("[" + section + "]\n\t" + variable + " = " + quoted(s.value) + "\n")
	}
	return file.String()
}

// quoted is any text as git reads it in a config file or a list of paths. Git knows no \u escapes, so other bytes stay.
func quoted(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(text) + `"`
}
