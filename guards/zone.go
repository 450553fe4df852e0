package guards

import (
	"slices"
	"strings"
)

// zone is whose a path is.
type zone uint8

const (
	zoneOutside zone = iota
	zoneProject
	// zoneScratch is for temp folders and caches, in which nothing is anyone's work.
	zoneScratch
	zoneSystem
	zoneDisk
)

const (
	tempRoots  = "/tmp /var/tmp /private/tmp /private/var/tmp /dev/shm /var/folders /private/var/folders"
	homeCaches = ".cache .npm .pnpm-store .yarn/cache .cargo/registry .gradle/caches .m2/repository go/pkg " +
		"Library/Caches Library/Developer/Xcode/DerivedData"
	systemRoots = "bin boot etc lib lib32 lib64 opt proc sbin sys usr var private System Library Applications"
	// diskPrefixes start the names under /dev that hold data. The rest, such as null and tty, are harmless.
	diskPrefixes = "sd hd vd xvd nvme mmcblk disk rdisk mapper md dm- loop mem"
)

// zoneOf takes an absolute path, with its links resolved.
func (p *Place) zoneOf(file string) zone {
	if _, ok := p.inProject(file); ok {
		return zoneProject
	}
	if p.isScratch(file) {
		return zoneScratch
	}
	if device, ok := below("/dev", file); ok {
		return zoneOfDevice(device)
	}
	if among(firstName(file), systemRoots) && !within(p.home(), file) {
		return zoneSystem
	}
	return zoneOutside
}

func zoneOfDevice(name string) zone {
	for prefix := range strings.SplitSeq(diskPrefixes, " ") {
		if strings.HasPrefix(name, prefix) {
			return zoneDisk
		}
	}
	return zoneScratch
}

func (p *Place) isScratch(file string) bool {
	if slices.ContainsFunc(p.Writable, func(dir string) bool { return within(p.real(dir), file) }) {
		return true
	}
	tempDir := p.real(p.Getenv("TMPDIR"))
	if fromHome, inHome := below(p.home(), file); inHome && p.home() != "/" {
		if withinAny(homeCaches, fromHome) {
			return true
		}
		// The home folder may itself lie in a temp folder.
		if !within(p.home(), tempDir) {
			return false
		}
	}
	for _, root := range append([]string{tempDir}, strings.Fields(tempRoots)...) {
		if root == "/" || root == p.home() {
			continue
		}
		if rest, ok := below(root, file); ok && rest != "" {
			return !p.holdsOwner(root + "/" + firstName(rest))
		}
	}
	return false
}

// holdsOwner reports whether the project, the owner's checkout or the home folder lies in dir.
func (p *Place) holdsOwner(dir string) bool {
	return within(dir, p.Root) || within(dir, p.home()) || within(dir, p.Checkout)
}
