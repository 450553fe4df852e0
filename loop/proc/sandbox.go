package proc

import (
	"os"
	"slices"
)

// Sandbox bounds what a child may do with files. It may write nothing but what is named here, its Temp and harmless
// devices. It may read all but what is hidden. Paths are absolute.
type Sandbox struct {
	// Write holds folders or files, which may be read too. A missing one is created as a folder.
	Write []string
	// Shared are the system's temp folders. They may be written, but for an entry that leads to one of Keep or Hidden.
	// Where the machine cannot make that exception, the whole folder stays closed. Keep names a link and its target both.
	Shared, Keep []string
	// Hidden may not be read, but for Read inside it. Both have their links resolved.
	Hidden, Read []string
}

// rules are a Sandbox as the kernel is told it, with links resolved. Each field makes exceptions to the one before.
type rules struct {
	Shared rawTexts
	Fenced rawTexts
	Write  rawTexts

	Hidden rawTexts
	Read   rawTexts
}

// rules works out what a child with this temp folder may do.
func (s *Sandbox) rules(temp string, canFence bool) (r rules) {
	// A path inside another is left out, since an earlier child could have swapped it for a link to anywhere.
	own := outermost(append(slices.Clone(s.Write), temp))
	keep := slices.Concat(s.Keep, s.Hidden)
	for _, path := range own {
		// A rule needs its folder to exist, and the child could not create it.
		if _, err := os.Stat(path); err != nil {
			_ = os.MkdirAll(path, 0o700) // The child is refused its write, and says so.
		}
	}
	granted := slices.Clone(own)
	for _, name := range outermost(s.Shared) {
		folder := Resolved(name)
		fenced := stepsToward(folder, keep)
		if AnyHolds(keep, folder) || AnyHolds(granted, name) {
			continue
		}
		if len(fenced) > 0 && !canFence {
			continue
		}
		r.Shared = append(r.Shared, folder)
		r.Fenced = append(r.Fenced, fenced...)
		kept := slices.Concat(fenced, stepsToward(name, keep))
		own = slices.DeleteFunc(own, func(path string) bool {
			return AnyHolds([]string{name, folder}, path) && !AnyHolds(kept, path)
		})
	}
	for _, path := range own {
		r.Write = append(r.Write, Resolved(path))
	}
	r.Hidden = outermost(outside(r.Write, s.Hidden))
	r.Read = inside(r.Hidden, s.Read)
	return r
}

// MayWrite reports whether a child with this temp folder may write a path.
func (s *Sandbox) MayWrite(temp, path string) bool {
	r := s.rules(temp, CanFence())
	path = Resolved(path)
	if AnyHolds(r.Write, path) {
		return true
	}
	return AnyHolds(r.Shared, path) && !AnyHolds(r.Fenced, path)
}
