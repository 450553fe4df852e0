package git

import (
	"bytes"
	"errors"
	"strings"
)

// maxUnconvertible bounds the files that one snapshot goes around. More than that is the machine's fault.
const maxUnconvertible = 20

// addAll stages every file, and gives git's account of those that it cannot take. It goes around the gitlinks, where
// `git add` would start a `git status` under whatever config an agent has written there. Only their HEADs are read.
func (f *Folder) addAll(gitlinks []string, before index) (unread string, err error) {
	if len(gitlinks) > 0 {
		if _, err := f.do(call{args: []string{"update-index", "-z", "--stdin"}, stdin: pathList(gitlinks)}); err != nil {
			return "", err
		}
	}
	avoided := gitlinks
	for range maxUnconvertible {
		var said string
		if said, err = f.addAllBut(avoided); err == nil {
			return strings.TrimSpace(unread + said), nil
		}
		path := unconvertibleIn(err)
		if path == "" || !f.convertsOtherContent(before.find(path)) {
			break
		}
		unread += said
		avoided = append(avoided, path)
	}
	return "", err
}

// addAllBut gives what git said, if it left anything out.
func (f *Folder) addAllBut(avoided []string) (string, error) {
	args := []string{"add", "--all", "--ignore-errors"}
	if len(avoided) > 0 {
		args = append(args, "--", ".")
	}
	for _, path := range avoided {
		args = append(args, ":(exclude,literal)"+path)
	}
	var said strings.Builder
	_, err := f.do(call{args: args, magicPaths: true, stderr: &said})
	// Of a folder that it cannot read, git only warns.
	if saidNo(err) || (err == nil && strings.Contains(said.String(), "could not open directory")) {
		return said.String(), nil
	}
	if err != nil {
		return said.String(), err
	}
	return "", nil
}

// unconvertibleIn names the file on which a required filter or an encoding has failed, or is "".
func unconvertibleIn(err error) string {
	failed, ok := errors.AsType[*Error](err)
	if !ok {
		return ""
	}
	for _, form := range []struct{ before, after string }{
		{"fatal: failed to encode '", "' from "},
		{"fatal: BOM is required in '", "' if "},
		{"fatal: BOM is prohibited in '", "' if "},
		{"fatal: ", ": clean filter '"},
	} {
		for line := range strings.Lines(failed.Stderr) {
			rest, starts := strings.CutPrefix(line, form.before)
			if path, _, ends := strings.Cut(rest, form.after); starts && ends {
				return path
			}
		}
	}
	return ""
}

// convertsOtherContent tries the conversion on the file as it was, or on nothing. If that works, the fault lies in what
// the agent wrote. If not, the filter itself is broken.
func (f *Folder) convertsOtherContent(old Entry) bool {
	var content bytes.Buffer
	if old.ID != "" {
		if _, err := f.do(call{args: []string{"cat-file", "--filters", "--path=" + old.Path, old.ID}, stdout: &content}); err != nil {
			return false
		}
	}
	_, err := f.do(call{args: []string{"hash-object", "--stdin", "--path=" + old.Path}, stdin: &content})
	return err == nil
}
