//go:build !linux

package facts

func useLargePages([]byte) {}
