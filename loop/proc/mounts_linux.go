package proc

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// mountFences makes the exceptions in the temp folders that Landlock cannot.
func mountFences(r rules) error {
	return remount(inside(r.Fenced, r.Write), inside(r.Shared, r.Hidden), r.Read, func() error { return fence(r.Fenced) })
}

// mountAll enforces all the rules, on a machine whose Landlock is too old or switched off.
func mountAll(r rules) error {
	return remount(r.Write, r.Hidden, r.Read, func() error {
		open, err := detach(slices.Concat(harmlessFolders(), r.Shared))
		if err != nil {
			return err
		}
		if err := restrict("/", unix.MOUNT_ATTR_RDONLY); err != nil {
			return err
		}
		if err := attach(open); err != nil {
			return err
		}
		return fence(r.Fenced)
	})
}

// remount calls closeOff, and then opens the writable paths again and covers the hidden ones, but for the readable.
func remount(writable, hidden, readable []string, closeOff func() error) error {
	dir, err := unix.Getwd()
	if err != nil {
		return err
	}
	// Without this, the mounts would show on the rest of the machine.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return &fs.PathError{Op: "mount", Path: "/", Err: err}
	}
	open, err := detach(writable)
	if err != nil {
		return err
	}
	if err := closeOff(); err != nil {
		return err
	}
	for _, path := range hidden {
		spared := inside([]string{path}, slices.Concat(readable, writable))
		if err := cover(path, outermost(spared)); err != nil {
			return &fs.PathError{Op: "cover", Path: path, Err: err}
		}
	}
	if err := attach(open); err != nil {
		return err
	}
	// The working folder is still the one beneath the new mounts.
	return unix.Chdir(dir)
}

// detached is a copy of the mounts at a path, as they were when it was taken.
type detached struct {
	path string
	fd   int
}

// detach skips what does not exist.
func detach(paths []string) (copies []detached, err error) {
	for _, path := range paths {
		fd, err := unix.OpenTree(unix.AT_FDCWD, path, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
		if errors.Is(err, unix.ENOENT) {
			continue
		}
		if err != nil {
			return nil, &fs.PathError{Op: "mount", Path: path, Err: err}
		}
		copies = append(copies, detached{path, fd})
	}
	return copies, nil
}

// attach leaves the descriptors to close with the keeper.
func attach(copies []detached) error {
	for _, c := range copies {
		if err := unix.MoveMount(c.fd, "", unix.AT_FDCWD, c.path, unix.MOVE_MOUNT_F_EMPTY_PATH); err != nil {
			return &fs.PathError{Op: "mount", Path: c.path, Err: err}
		}
	}
	return nil
}

func restrict(path string, attributes uint64) error {
	err := unix.MountSetattr(unix.AT_FDCWD, path, unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attributes})
	return os.NewSyscallError("mount_setattr", err)
}

// fence makes paths read-only. As mount points they cannot be renamed either.
func fence(paths []string) error {
	copies, err := detach(paths)
	if err != nil {
		return err
	}
	if err := attach(copies); err != nil {
		return err
	}
	for _, c := range copies {
		if err := restrict(c.path, unix.MOUNT_ATTR_RDONLY); err != nil {
			return err
		}
	}
	return nil
}

// cover puts an empty folder over a folder, with only the spared paths in it. Over a file it puts a device that
// nobody may open, root included.
func cover(path string, spared []string) error {
	info, err := os.Stat(path)
	if err != nil {
		return nil // What the keeper cannot reach, the child cannot read.
	}
	if !info.IsDir() {
		if err := unix.Mount(os.DevNull, path, "", unix.MS_BIND, ""); err != nil {
			return err
		}
		return restrict(path, unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NODEV)
	}
	copies, err := detach(spared)
	if err != nil {
		return err
	}
	if err := unix.Mount("tmpfs", path, "tmpfs", 0, "mode=0700"); err != nil {
		return err
	}
	for _, c := range copies {
		if err := makeMountPoint(c); err != nil {
			return err
		}
	}
	if err := restrict(path, unix.MOUNT_ATTR_RDONLY); err != nil {
		return err
	}
	return attach(copies)
}

func makeMountPoint(c detached) error {
	var stat unix.Stat_t
	if err := unix.Fstat(c.fd, &stat); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		return os.MkdirAll(c.path, 0o700)
	}
	if err := os.MkdirAll(filepath.Dir(c.path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(c.path, nil, 0o600)
}
