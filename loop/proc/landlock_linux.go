package proc

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The versions of Landlock that brought what the sandbox uses. Without the first, no file could move between folders.
const (
	abiRefer    = 2
	abiTruncate = 3
	abiScope    = 6
)

// ABIVariable lowers the version of Landlock that is used, to try how an older kernel would do.
const ABIVariable = "OAC_LANDLOCK_ABI"

// Listing a folder is left alone: a folder that holds a secret could not be listed at all.
const (
	readRights   = unix.LANDLOCK_ACCESS_FS_READ_FILE
	fileRights   = readRights | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	deviceRights = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
	folderRights = fileRights | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO
)

func landlockABI() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	if lower, err := strconv.Atoi(os.Getenv(ABIVariable)); err == nil {
		return min(lower, int(version))
	}
	return int(version)
}

// enterLandlock confines this thread.
func enterLandlock(abi int, writable, hidden, readable []string) error {
	set, err := newRuleset(abi)
	if err != nil {
		return err
	}
	defer unix.Close(set.fd) //nolint:errcheck // Nothing is written to it.
	for _, path := range slices.Concat(harmlessDevices, harmlessFolders(), writable) {
		if err := set.allow(unix.AT_FDCWD, path, folderRights); err != nil {
			return err
		}
	}
	for _, path := range readable {
		if err := set.allow(unix.AT_FDCWD, path, readRights); err != nil {
			return err
		}
	}
	if err := set.allowReadsAround("/", hidden); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(set.fd), 0, 0); errno != 0 {
		return os.NewSyscallError("landlock_restrict_self", errno)
	}
	return nil
}

type ruleset struct {
	fd      int
	handled uint64
}

func newRuleset(abi int) (ruleset, error) {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: folderRights | deviceRights}
	if abi < abiTruncate {
		attr.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if abi >= abiScope {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return ruleset{}, os.NewSyscallError("landlock_create_ruleset", errno)
	}
	return ruleset{fd: int(fd), handled: attr.Handled_access_fs}, nil
}

// allowReadsAround lets all below a path be read but the hidden. Landlock can only allow, so this allows each
// neighbour on the way to them. A file that later appears beside one cannot be read by this child.
func (r ruleset) allowReadsAround(path string, hidden []string) error {
	if slices.Contains(hidden, path) {
		return nil
	}
	steps := stepsToward(path, hidden)
	if len(steps) == 0 {
		return r.allow(unix.AT_FDCWD, path, readRights)
	}
	if err := r.allowReadsIn(path, steps); err != nil {
		return err
	}
	for _, step := range steps {
		if err := r.allowReadsAround(step, hidden); err != nil {
			return err
		}
	}
	return nil
}

func (r ruleset) allowReadsIn(path string, except []string) error {
	// os.Open would spend five more system calls on trying to poll it.
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil // It may be one that can only be passed through.
	}
	folder := os.NewFile(uintptr(fd), path)
	defer folder.Close() //nolint:errcheck // Nothing is written to it.
	entries, _ := folder.ReadDir(-1)
	for _, entry := range entries {
		// A link is judged by where it leads.
		if entry.Type() == fs.ModeSymlink || slices.Contains(except, filepath.Join(path, entry.Name())) {
			continue
		}
		if err := r.allow(fd, entry.Name(), readRights); err != nil {
			return err
		}
	}
	return nil
}

// allow gives rights at and below a path, which is taken from the open folder if it is relative.
func (r ruleset) allow(folder int, path string, rights uint64) error {
	fd, err := unix.Openat(folder, path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil // What the keeper cannot reach, the child could not use even without a sandbox.
	}
	defer unix.Close(fd) //nolint:errcheck // Nothing is written to it.
	errno := r.addRule(fd, rights)
	if errno == unix.EINVAL {
		// It is no folder.
		errno = r.addRule(fd, rights&fileRights)
	}
	// The kernel's own file systems, such as that of namespaces, take no rule and need none.
	if errno != 0 && errno != unix.EBADFD {
		return &fs.PathError{Op: "allow", Path: path, Err: errno}
	}
	return nil
}

func (r ruleset) addRule(fd int, rights uint64) unix.Errno {
	rule := unix.LandlockPathBeneathAttr{Allowed_access: r.handled & rights, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE,
		uintptr(r.fd), unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	return errno
}
