package git

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// index is the entries of an index file, sorted by path. Reading it here saves a git on every tick.
// go-git's reader cannot do that for a repository that uses SHA-256.
type index []Entry

// The layout of an index, from gitformat-index(5).
const (
	indexHeaderSize = 12
	// An entry starts with ten numbers of four bytes, of which the seventh is the mode.
	entryStatSize   = 40
	entryModeOffset = 24
	entryHasMore    = 0x4000 // in its flags: two more bytes of flags follow
)

var errBadIndex = errors.New("the index is damaged")

func readIndex(path string, format objectFormat) (index, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	entries, err := parseIndex(data, format)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return entries, nil
}

func parseIndex(data []byte, format objectFormat) (index, error) {
	if len(data) < indexHeaderSize || string(data[:4]) != "DIRC" {
		return nil, errBadIndex
	}
	count := int(binary.BigEndian.Uint32(data[8:]))
	reader := indexReader{rest: data[indexHeaderSize:], version: binary.BigEndian.Uint32(data[4:]), idSize: format.idSize()}
	entries := make(index, 0, min(count, len(data)/entryStatSize))
	for range count {
		entry, ok := reader.next()
		if !ok {
			return nil, errBadIndex
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

type indexReader struct {
	rest     []byte
	version  uint32
	idSize   int
	lastPath string
}

func (r *indexReader) next() (entry Entry, ok bool) {
	data := r.rest
	flagsAt := entryStatSize + r.idSize
	if len(data) < flagsAt+4 {
		return entry, false
	}
	entry.Mode = filemode.FileMode(binary.BigEndian.Uint32(data[entryModeOffset:]))
	entry.ID = hex.EncodeToString(data[entryStatSize:flagsAt])
	pathAt := flagsAt + 2
	if binary.BigEndian.Uint16(data[flagsAt:])&entryHasMore != 0 {
		pathAt += 2
	}
	if r.version == 4 {
		// The path starts as the last one, less some bytes at its end.
		dropped, size := offsetNumber(data[pathAt:])
		if size == 0 || dropped > len(r.lastPath) {
			return entry, false
		}
		entry.Path = r.lastPath[:len(r.lastPath)-dropped]
		pathAt += size
	}
	length := bytes.IndexByte(data[pathAt:], 0)
	if length < 0 {
		return entry, false
	}
	entry.Path += string(data[pathAt : pathAt+length])
	end := pathAt + length + 1
	if r.version != 4 {
		end = (end + 7) / 8 * 8
	}
	r.rest = data[min(end, len(data)):]
	r.lastPath = entry.Path
	return entry, true
}

// offsetNumber reads git's number of variable width. Its size is zero if it is longer than that of any path.
func offsetNumber(data []byte) (number, size int) {
	for i, b := range data[:min(len(data), 3)] {
		number |= int(b & 0x7f)
		if b&0x80 == 0 {
			return number, i + 1
		}
		number = (number + 1) << 7
	}
	return 0, 0
}

// from is the entries that sort at or after a path.
func (x index) from(path string) index {
	at, _ := slices.BinarySearchFunc(x, path, func(e Entry, path string) int { return strings.Compare(e.Path, path) })
	return x[at:]
}

// find gives the entry at a path, which is absent if there is none.
func (x index) find(path string) Entry {
	if rest := x.from(path); len(rest) > 0 && rest[0].Path == path {
		return rest[0]
	}
	return Entry{Path: path}
}

// hasFolder reports whether any entry lies below the folder.
func (x index) hasFolder(folder string) bool {
	rest := x.from(folder + "/")
	return len(rest) > 0 && strings.HasPrefix(rest[0].Path, folder+"/")
}

// gitlinks are the entries that stand for a commit of another repository.
func (x index) gitlinks() []Entry {
	var links []Entry
	for _, entry := range x {
		if entry.Mode == filemode.Submodule {
			links = append(links, entry)
		}
	}
	return links
}

// setEntries is the call that replaces or removes entries of an index, and reads no file.
func setEntries(entries []Entry, format objectFormat) call {
	var lines strings.Builder
	for _, entry := range entries {
		if entry.ID == "" {
			entry.Mode = filemode.Empty
			entry.ID = format.zeroID()
		}
		fmt.Fprintf(&lines, "%s %s\t%s\x00", entry.Mode, entry.ID, entry.Path)
	}
	return call{args: []string{"update-index", "-z", "--index-info"}, stdin: strings.NewReader(lines.String())}
}
