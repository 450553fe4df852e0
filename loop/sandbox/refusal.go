package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"oac-guard/loop/proc"
	"oac-guard/state/home"
)

// Refusal is something that the sandbox kept from a child. The zero value is none.
type Refusal struct {
	// Path is the owner's.
	Path string
	// Key is the setting that would allow it, "write" or "read", and Grant its value. Both are empty if none should.
	Key, Grant string
}

// String says what was refused, and how to allow it.
func (r Refusal) String() string {
	switch {
	case r.Path == "":
		return ""
	case r.Key == "":
		return fmt.Sprintf("the sandbox refused %q, which is oac-guard's own", r.Path)
	}
	what := "a write to"
	if r.Key == "read" {
		what = "a read of"
	}
	return fmt.Sprintf("the sandbox refused %s %q; to allow it, add `%s = [%q]` under [sandbox] in .oac-guard/config.toml",
		what, r.Path, r.Key, r.Grant)
}

// complaints are how programs word a refusal by Landlock, by a mount and by Seatbelt.
var complaints = []string{
	"permission denied", "eacces", "accessdenied", "read-only file system", "erofs", "operation not permitted", "eperm",
	// Node says this of a folder that it cannot make on a read-only mount.
	"no such file or directory, mkdir",
}

var absolutePath = sync.OnceValue(func() *regexp.Regexp {
	const (
		quoted      = "['\"`‘](/[^'\"`’]+)['\"`’]"    // '/a b/c'
		beforeColon = `(/(?:[^\s:,;)]| [^\s/:'"])+):` // /a b/c: Permission denied
		word        = `(/[^\s:,;)]+)`                 // /a/c
	)
	return regexp.MustCompile(quoted + `|(?:^|[\s(=])(?:` + beforeColon + `|` + word + `)`)
})

// lastPathIn takes the last, since a line's earlier paths name the program that complains.
func lastPathIn(line []byte) string {
	matches := absolutePath().FindAllSubmatch(line[:min(len(line), 4096)], -1)
	if len(matches) == 0 {
		return ""
	}
	return filepath.Clean(string(bytes.Join(matches[len(matches)-1][1:], nil)))
}

// Refused finds a refusal in the output of a failed child, whose spec came from Confine.
func (b *Box) Refused(output []byte, spec proc.Spec) Refusal {
	if spec.Sandbox == nil {
		return Refusal{}
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	var previous [3][]byte
	for line := range bytes.Lines(output) {
		lower := strings.ToLower(strings.TrimSpace(string(line)))
		var suspects [][]byte
		if slices.ContainsFunc(complaints, func(words string) bool { return strings.Contains(lower, words) }) {
			suspects = append(suspects, line)
		}
		// Cargo names the path, and then gives the cause on a line of its own.
		if slices.ContainsFunc(complaints, func(words string) bool { return strings.HasPrefix(lower, words) }) {
			suspects = append(suspects, previous[:]...)
		}
		for _, suspect := range suspects {
			if refusal := b.refusalOf(lastPathIn(suspect), spec); refusal.Path != "" {
				return refusal
			}
		}
		previous = [3][]byte{line, previous[0], previous[1]}
	}
	return Refusal{}
}

func (b *Box) refusalOf(named string, spec proc.Spec) Refusal {
	if named == "" {
		return Refusal{}
	}
	o := b.ownerOnce()
	path := proc.Resolved(named)
	isOwn := proc.AnyHolds([]string{proc.Resolved(home.State()), proc.Resolved(home.Data()), proc.Resolved(home.Cache())}, path)
	if proc.AnyHolds(spec.Sandbox.Hidden, path) && !isOwn {
		return Refusal{Path: path, Key: "read", Grant: o.shorten(path)}
	}
	_, isNoProgram := proc.LookPath(path, nil)
	ownerMayWrite := unix.Access(proc.Nearest(path), unix.W_OK) == nil
	if isNoProgram == nil || !ownerMayWrite || spec.Sandbox.MayWrite(spec.Temp, path) {
		return Refusal{}
	}
	if isOwn {
		return Refusal{Path: path}
	}
	return Refusal{Path: path, Key: "write", Grant: o.grantFor(path, spec.Sandbox.Shared)}
}

// grantFor names the path's folder, unless that would open the home folder, the checkout, the state or programs.
func (o *owner) grantFor(path string, temps []string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return path
	}
	folder := filepath.Dir(path)
	precious := slices.Concat(temps, filepath.SplitList(proc.Getenv(o.env, "PATH")),
		[]string{o.home, o.checkout, home.State(), home.Data(), home.Config(), home.Cache()})
	if slices.ContainsFunc(precious, func(p string) bool { return filepath.IsAbs(p) && proc.Holds(folder, proc.Resolved(p)) }) {
		return path
	}
	return folder
}

// Missed finds, in a failed child's output, a path in the side's caches that only the owner's cache has.
// It gives the value for sandbox.read that would lend it.
func (b *Box) Missed(output []byte, side Side) string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	o := b.ownerOnce()
	own := b.homeOf(side)
	for line := range bytes.Lines(output) {
		if !bytes.Contains(line, []byte(own.dir)) && !bytes.Contains(line, []byte(own.caches)) {
			continue
		}
		named := lastPathIn(line)
		path := strings.TrimPrefix(strings.TrimPrefix(named, own.dir+"/"), own.caches+"/")
		n := o.top().child(path)
		onlyOwnerHasIt := !exists(named) && exists(n.owners)
		if path != named && o.inCache(n) && onlyOwnerHasIt {
			return o.shorten(n.owners)
		}
	}
	return ""
}
