// Package team owns who and what stands behind a unit: roles, skills, flows, extensions and runbooks. It finds their
// files, the project's before the user's before the built-in ones, and never writes one.
package team

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"oac-guard/state/host"

	"oac-guard/state/config"
	"oac-guard/state/hint"
	"oac-guard/state/home"
)

//go:embed builtin
var builtin embed.FS

// maxFile bounds a role, a skill, a flow, a runbook and a manifest.
const maxFile = 256 << 10

// The levels that a file can come from. roles.off takes these words, and the names of hosts.
const (
	Project = "project"
	User    = "user"
	BuiltIn = "built-in"
)

// levels has the strongest first.
var levels = []string{Project, User, BuiltIn}

// source is a folder of one kind of file.
type source struct {
	files fs.FS
	// path is the folder as the owner knows it.
	path  string
	level string
	// host is set for a folder that is another tool's.
	host string
}

// isOwn is false for another tool's folder.
func (s source) isOwn() bool { return s.host == "" }

func projectSource(root, folder, hostName string) source {
	return source{files: os.DirFS(filepath.Join(root, folder)), path: folder, level: Project, host: hostName}
}

func userSource(dir, hostName string) source {
	return source{files: os.DirFS(dir), path: dir, level: User, host: hostName}
}

// ownSources are oac-guard's own folders of a kind, the strongest first. root is empty outside a checkout.
func ownSources(root, kind string) (all []source) {
	if root != "" {
		all = append(all, projectSource(root, ".oac-guard/"+kind, ""))
	}
	return append(all, userSource(filepath.Join(home.Config(), kind), ""))
}

func builtInSource(kind string) source {
	files, _ := fs.Sub(builtin, "builtin/"+kind) // The name is a valid one.
	return source{files: files, path: BuiltIn, level: BuiltIn}
}

// sharedSources add the hosts' folders of agents or skills to oac-guard's own, and leave out what is off.
// A host's folder is named hostsWord, or its plural.
func sharedSources(root, kind, hostsWord string, off []string) []source {
	all := ownSources(root, kind)
	for _, h := range hostsWithRoles() {
		for _, folder := range []string{hostsWord + "s", hostsWord} {
			if root != "" {
				all = append(all, projectSource(root, h.Files.Folder+"/"+folder, h.Name))
			}
			all = append(all, userSource(filepath.Join(h.Files.Own(os.Getenv), folder), h.Name))
		}
	}
	all = append(all, builtInSource(kind))
	slices.SortStableFunc(all, func(a, b source) int { return slices.Index(levels, a.level) - slices.Index(levels, b.level) })
	return slices.DeleteFunc(all, func(s source) bool { return slices.Contains(off, s.level) || slices.Contains(off, s.host) })
}

func hostsWithRoles() []*host.Host {
	return slices.DeleteFunc(slices.Clone(host.All()), func(h *host.Host) bool { return !h.Files.SharesRoles })
}

func checkOff(off []string) error {
	known := slices.Concat(levels, host.Names(hostsWithRoles()))
	for _, name := range off {
		if !slices.Contains(known, name) {
			return hint.Errorf("roles.off holds %q", name).Then("use any of: %s", strings.Join(known, ", "))
		}
	}
	return nil
}

// list finds the files with an ending, at any depth. A folder that cannot be read has none.
func (s source) list(ending string) (names []string) {
	_ = fs.WalkDir(s.files, ".", func(name string, entry fs.DirEntry, err error) error {
		isFile := err == nil && !entry.IsDir()
		if isFile && strings.EqualFold(filepath.Ext(name), ending) && stem(name) != "readme" {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// folders lists those at the top, and links to folders too.
func (s source) folders() (names []string) {
	entries, _ := fs.ReadDir(s.files, ".") // Most sources do not exist.
	for _, entry := range entries {
		if info, err := fs.Stat(s.files, entry.Name()); err == nil && info.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// where names a file as the owner knows it.
func (s source) where(name string) string {
	if s.level == BuiltIn {
		return BuiltIn
	}
	return filepath.Join(s.path, name)
}

func (s source) read(name string) (string, error) {
	info, err := fs.Stat(s.files, name)
	if err != nil {
		return "", fmt.Errorf("%s: %w", s.path, err)
	}
	if !info.Mode().IsRegular() || info.Size() > maxFile {
		return "", hint.Errorf("%s is not a file of at most %d KiB", s.where(name), maxFile>>10).Then("shorten or remove it")
	}
	data, err := fs.ReadFile(s.files, name)
	if err != nil {
		return "", fmt.Errorf("%s: %w", s.path, err)
	}
	text, err := config.Text(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", s.where(name), err)
	}
	return text, nil
}

// stem is a file's name in lower case, without its folder and its ending.
func stem(file string) string {
	return strings.ToLower(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
}
