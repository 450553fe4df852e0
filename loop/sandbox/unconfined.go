package sandbox

import (
	"slices"

	"oac-guard/loop/proc"
)

// Unconfined lists what a client's own sandbox must leave open where oac-guard has none: the folders that the settings
// grant, and the tools' caches. Those are then the owner's own, as the child has no home folder apart.
func (b *Box) Unconfined() []string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	o := b.ownerOnce()
	folders := slices.Clone(o.write)
	for _, known := range knownFolders {
		cache := o.locate(known.path).owners
		tooWide := proc.Holds(cache, o.home) || proc.Holds(cache, o.checkout)
		if known.cache && !tooWide && exists(cache) {
			folders = append(folders, cache)
		}
	}
	return folders
}
