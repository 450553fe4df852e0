package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"oac-guard/loop/proc"
	"oac-guard/state/secret"
)

// environ points an environment at the folder.
func (h *ownHome) environ(env []string) []string {
	own := []string{"HOME=" + h.dir}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if path := h.counterpart(name, value); path != "" {
			own = append(own, name+"="+path)
		}
	}
	for _, known := range knownFolders {
		path := h.pathOf(known)
		if path == "" {
			continue
		}
		own = append(own, known.variable+"="+path)
		if upper := strings.ToUpper(known.variable); proc.Getenv(env, upper) != "" {
			own = append(own, upper+"="+path)
		}
	}
	// Java asks the system for the home folder, and not HOME.
	java := proc.Getenv(env, "JAVA_TOOL_OPTIONS") + ` -Duser.home="` + strings.ReplaceAll(h.dir, `"`, `"'"'"`) + `"`
	return slices.Concat(env, own, []string{"JAVA_TOOL_OPTIONS=" + strings.TrimSpace(java)})
}

// pathOf is what a known folder's variable is to say, and empty if it is to stay as it is.
func (h *ownHome) pathOf(known knownFolder) string {
	o := h.owner
	isMoved := slices.ContainsFunc(o.moved, func(folder node) bool { return folder.variable == known.variable })
	isPinned := known.pinned && o.uses(known)
	if !isMoved && !isPinned {
		return ""
	}
	folder := o.locate(known.path)
	switch {
	case proc.AnyHolds(o.write, folder.owners):
		return folder.owners
	case known.cache:
		return filepath.Join(h.caches, folder.own)
	}
	return filepath.Join(h.dir, folder.own)
}

// counterpart is the side's own folder for any other variable that names a cache or a tool's folder, else empty.
func (h *ownHome) counterpart(name, value string) string {
	o := h.owner
	if !filepath.IsAbs(value) || proc.AnyHolds(o.write, filepath.Clean(value)) || secret.IsPathVariable(name) {
		return ""
	}
	if strings.Contains(strings.ToUpper(name), "CACHE") {
		if info, err := os.Stat(value); err == nil && !info.IsDir() {
			return ""
		}
		return filepath.Join(h.caches, movedFolder, filepath.Base(name))
	}
	usual, inHome := strings.CutPrefix(filepath.Clean(value), o.home+"/")
	if !inHome || !isToolFolder(usual) {
		return ""
	}
	// A folder that is only linked keeps its name, which a client may have filed its login under.
	if info, err := os.Lstat(filepath.Join(h.dir, usual)); err == nil && !info.IsDir() && !isCache(usual) {
		return ""
	}
	return filepath.Join(h.dir, usual)
}
