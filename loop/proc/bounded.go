package proc

import "os"

// A file of output keeps its first keptHead bytes, and between one and two times keptTail of its last.
const (
	keptHead = 1 << 20
	keptTail = 2 << 20
)

// CutMark stands where the middle of a long output was left out.
const CutMark = "\n[oac-guard: the middle of this output was left out]\n"

// boundedFile is up to date on disk after every write, so that it can be followed, and read after a crash.
type boundedFile struct {
	file       *os.File
	head, tail int64
	size       int64
	err        error
}

// Write never fails: the child must not block or die because the disk is full.
func (b *boundedFile) Write(chunk []byte) (int, error) {
	written, err := b.file.WriteAt(chunk, b.size)
	b.size += int64(written)
	b.note(err)
	if b.size > b.head+int64(len(CutMark))+2*b.tail {
		b.note(b.dropMiddle())
	}
	return len(chunk), nil
}

// note keeps the first error.
func (b *boundedFile) note(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *boundedFile) dropMiddle() error {
	end := b.size
	b.size = b.head + int64(len(CutMark)) + b.tail
	if info, err := b.file.Stat(); err != nil || !info.Mode().IsRegular() {
		return err
	}
	rest := append([]byte(CutMark), make([]byte, b.tail)...)
	if _, err := b.file.ReadAt(rest[len(CutMark):], end-b.tail); err != nil {
		return err
	}
	if _, err := b.file.WriteAt(rest, b.head); err != nil {
		return err
	}
	return b.file.Truncate(b.size)
}
