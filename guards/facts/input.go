package facts

import (
	"errors"
	"io"
	"os"
	"syscall"
	"unsafe"
)

// ErrTooLong means that the input is past the caller's limit.
var ErrTooLong = errors.New("the input is too long")

// usualInput is more than all but a few events have.
const usualInput = 64 << 10

// ReadInput reads stdin, up to limit bytes. Only the pages that it fills are ever touched.
func ReadInput(limit int) (string, error) {
	text, err := readInto(min(limit, usualInput), "", false)
	if !errors.Is(err, ErrTooLong) {
		return text, err
	}
	return readInto(limit, text, true)
}

// readInto maps a buffer, and fills it with what was read before and then from stdin.
func readInto(size int, before string, isLarge bool) (string, error) {
	buffer, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		return "", err
	}
	if isLarge {
		useLargePages(buffer)
	}
	start := copy(buffer, before)
	n, err := io.ReadFull(os.Stdin, buffer[start:])
	text := unsafe.String(&buffer[0], start+n)
	switch {
	case err == nil:
		return text, ErrTooLong
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return text, nil
	}
	return "", err
}
