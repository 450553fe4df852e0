package home

import (
	"bytes"
	"syscall"
	"unsafe"
)

const ignoresCase = true

// nameOnDisk opens only plain files and folders, since opening a device or a pipe has effects.
func nameOnDisk(path string) (spelled string, found bool) {
	var info syscall.Stat_t
	if syscall.Lstat(path, &info) != nil {
		return "", false
	}
	if kind := info.Mode & syscall.S_IFMT; kind != syscall.S_IFREG && kind != syscall.S_IFDIR {
		return "", false
	}
	fd, err := syscall.Open(path, syscall.O_EVTONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return "", false
	}
	defer syscall.Close(fd) //nolint:errcheck // Nothing is written to it.

	var name [1024]byte // MAXPATHLEN
	if _, _, errno := syscall.Syscall(syscall.SYS_FCNTL, uintptr(fd), syscall.F_GETPATH, uintptr(unsafe.Pointer(&name[0]))); errno != 0 {
		return "", false
	}
	text, _, _ := bytes.Cut(name[:], []byte{0})
	return string(text), true
}
