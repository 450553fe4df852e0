package facts

import "golang.org/x/sys/unix"

// useLargePages asks for one page fault for every 2 MiB, and not for every 4 KiB. The kernel may refuse.
func useLargePages(buffer []byte) {
	_ = unix.Madvise(buffer, unix.MADV_HUGEPAGE)
}
