package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A filter is a command that git starts in the working tree. In a folder that an agent has written, tools/strip.sh or
// `python -m strip` would be the agent's own code, and no sandbox is around oac-guard's git.

// isFilterCommand reports whether the setting is a command that git runs on a file's content.
func (s setting) isFilterCommand() bool {
	section, _, variable := s.parts()
	return section == "filter" && slices.Contains([]string{"clean", "smudge", "process"}, variable)
}

// isLargeFileTool reports whether a filter is git-lfs or git-annex, and nothing more. These run no file of the
// working tree, and must start in the right one: git-lfs cuts content short by the size of the file that it finds there.
func (s setting) isLargeFileTool() bool {
	words := strings.Fields(s.value)
	if len(words) < 2 || strings.ContainsAny(s.value, ";&|$`<>()\n") {
		return false
	}
	program := words[0]
	if filepath.IsAbs(program) {
		program = filepath.Base(program)
	}
	if program == "git" {
		program += "-" + words[1]
	}
	return program == "git-lfs" || program == "git-annex"
}

// filters are the owner's filter commands that are in force.
func (all settings) filters() settings {
	var last settings
	for _, s := range all {
		if s.isFilterCommand() {
			last = slices.DeleteFunc(last, func(earlier setting) bool { return earlier.key == s.key })
			last = append(last, s)
		}
	}
	return slices.DeleteFunc(last, func(s setting) bool { return s.value == "" })
}

// toCheckout starts a filter's command line. The content comes on stdin, so the filter works anywhere.
const toCheckout = `cd "$OAC_CHECKOUT" || exit; unset GIT_INDEX_FILE; export GIT_WORK_TREE="$OAC_CHECKOUT"; `

// withOwnersFilters has a call in another working tree start its filters in the checkout, and so run the owner's scripts.
func (r *Repo) withOwnersFilters(c call) (call, error) {
	config, err := r.config()
	if err != nil {
		return c, err
	}
	for _, filter := range config.filters() {
		if !filter.isLargeFileTool() {
			c.settings = append(c.settings, setting{filter.key, toCheckout + filter.value})
		}
	}
	// A relative folder on PATH would be one of the other tree's.
	searched := filepath.SplitList(os.Getenv("PATH"))
	for i, dir := range searched {
		if !filepath.IsAbs(dir) {
			searched[i] = filepath.Join(r.Root, dir)
		}
	}
	c.env = append(c.env, "OAC_CHECKOUT="+r.Root, "PATH="+strings.Join(searched, string(os.PathListSeparator)))
	return c, nil
}

// withoutFilters has a call start no filter at all.
func (r *Repo) withoutFilters(c call) (call, error) {
	config, err := r.config()
	for _, filter := range config.filters() {
		_, name, _ := filter.parts()
		c.settings = append(c.settings, setting{filter.key, ""}, setting{"filter." + name + ".required", "false"})
	}
	return c, err
}

// forAgentsGit gives an agent's git the owner's filters. Without them, `git restore` would write a file as it is
// stored, encrypted perhaps. They start in the sandbox, and find their keys in the owner's git directory.
func (r *Repo) forAgentsGit(config settings) settings {
	var lent settings
	for _, filter := range config.filters() {
		if !filter.isLargeFileTool() {
			gitDir := "'" + strings.ReplaceAll(r.GitDir, "'", `'\''`) + "'"
			if !strings.HasSuffix(filter.key, ".process") {
				gitDir = strings.ReplaceAll(gitDir, "%", "%%")
			}
			filter.value = `export GIT_DIR=` + gitDir + ` GIT_WORK_TREE="$PWD"; ` + filter.value
		}
		lent = append(lent, filter)
	}
	return lent
}

// Helpers lists the commands of the owner's filters and merge drivers, which git starts in the checkout.
func (r *Repo) Helpers() ([]string, error) {
	config, err := r.config()
	var commands []string
	for _, filter := range config.filters() {
		if !filter.isLargeFileTool() {
			commands = append(commands, filter.value)
		}
	}
	for _, s := range config {
		if section, _, variable := s.parts(); section == "merge" && variable == "driver" {
			commands = append(commands, s.value)
		}
	}
	return commands, err
}
