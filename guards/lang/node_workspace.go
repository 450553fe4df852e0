package lang

import (
	"path"
	"slices"
	"strings"
)

// This file finds the packages of a Node monorepo.

// nodeWorkspaceOf is the folder above that has the package as a member, or else the package's own.
func nodeWorkspaceOf(f Folder) Folder {
	for _, above := range f.Above() {
		if slices.Contains(unorderedMembers(above), above.Down(f)) {
			return above
		}
	}
	return f
}

// nodeMembers lists the packages of a monorepo, each after those that it depends on.
func nodeMembers(top Folder) []string { return withDependencies(top, unorderedMembers(top)) }

// neededMembers are the other packages that one member depends on, in the order to build them.
func neededMembers(top, member Folder) []string {
	if top == member {
		return nil
	}
	all := withDependencies(top, []string{top.Down(member)})
	return all[:len(all)-1]
}

func withDependencies(top Folder, wanted []string) []string {
	folderOf := map[string]string{}
	for _, folder := range unorderedMembers(top) {
		folderOf[packageJSON(top.Sub(folder)).Get("name").Str] = folder
	}
	var ordered []string
	visited := map[string]bool{"": true, ".": true}
	var visit func(folder string)
	visit = func(folder string) {
		if visited[folder] {
			return
		}
		visited[folder] = true
		for _, name := range nodeDependencies(top.Sub(folder)) {
			visit(folderOf[name])
		}
		ordered = append(ordered, folder)
	}
	for _, folder := range wanted {
		visit(folder)
	}
	return ordered
}

func unorderedMembers(top Folder) []string {
	var found []string
	for _, glob := range workspaceGlobs(top) {
		if excluded, isExclusion := strings.CutPrefix(glob, "!"); isExclusion {
			found = slices.DeleteFunc(found, func(folder string) bool { return matches("/"+path.Clean(excluded), folder) })
			continue
		}
		for _, folder := range packagesAt(top, strings.Split(path.Clean(glob), "/")) {
			found = append(found, top.Down(folder))
		}
	}
	return found
}

// packagesAt follows a glob's parts down from a folder. A ** goes two levels deep.
func packagesAt(f Folder, parts []string) []Folder {
	if len(parts) == 0 {
		if f.Has("package.json") {
			return []Folder{f}
		}
		return nil
	}
	if parts[0] == "**" {
		rest := slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "**" })
		return append(packagesAt(f, append([]string{"*"}, rest...)), packagesAt(f, append([]string{"*", "*"}, rest...))...)
	}
	var found []Folder
	for _, entry := range f.Entries() {
		if entry.IsDir() && entry.Name() != "node_modules" && matches(parts[0], entry.Name()) {
			found = append(found, packagesAt(f.Sub(entry.Name()), parts[1:])...)
		}
	}
	return found
}

func workspaceGlobs(f Folder) []string {
	var globs []string
	declared := packageJSON(f).Get("workspaces")
	if declared.IsObject() {
		declared = declared.Get("packages")
	}
	for _, glob := range declared.Array() {
		globs = append(globs, glob.Str)
	}
	inPackages := false
	for line := range strings.Lines(f.Read("pnpm-workspace.yaml")) {
		line, _, _ = strings.Cut(line, "#")
		items, isItem := strings.CutPrefix(strings.TrimSpace(line), "- ")
		if !isItem && items != "" {
			items, inPackages = strings.CutPrefix(items, "packages:")
		}
		for item := range strings.SplitSeq(items, ",") {
			item = strings.Trim(item, ` "'[]`)
			if inPackages && item != "" {
				globs = append(globs, item)
			}
		}
	}
	return globs
}
