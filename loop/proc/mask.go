package proc

import (
	"bytes"
	"io"

	"oac-guard/state/secret"
)

const (
	// longestHeld bounds a line, or a private key, that is held back until its end is seen.
	longestHeld = 64 << 10
	// longestSecret is how much of a longer one is still held back.
	longestSecret = 8 << 10

	keyHeader = "-----BEGIN "
)

// masker hides secrets in a stream, so that none reaches the disk, and from there a brief or a report.
// It passes whole lines on.
type masker struct {
	out     io.Writer
	secrets secret.Values
	held    []byte
}

func (m *masker) Write(chunk []byte) (int, error) {
	m.held = append(m.held, chunk...)
	end := wholeLines(m.held)
	if len(m.held)-end > longestHeld {
		end = m.safeCut()
	}
	return len(chunk), m.pass(end)
}

// wholeLines is the length of the lines that are complete, and that start no private key which goes on after them.
func wholeLines(text []byte) int {
	end := bytes.LastIndexByte(text, '\n') + 1
	// A search from the front is many times as fast, and mostly finds nothing.
	if !bytes.Contains(text[:end], []byte(keyHeader)) {
		return end
	}
	header := bytes.LastIndex(text[:end], []byte(keyHeader))
	if secret.IsUnfinishedKey(string(text[header:end])) {
		return bytes.LastIndexByte(text[:header], '\n') + 1
	}
	return end
}

// safeCut gives a place near the end of what is held that is not inside a secret.
func (m *masker) safeCut() int {
	// A value may hold any character, so those that are whole go first.
	m.held = []byte(m.secrets.MaskValues(string(m.held)))
	cut := max(0, len(m.held)-longestSecret)
	from := max(0, cut-longestSecret)
	// No token and no key holds one of these.
	if at := bytes.LastIndexAny(m.held[from:cut], `",;<>(){}`); at >= 0 {
		return from + at + 1
	}
	return cut
}

func (m *masker) pass(length int) error {
	if length == 0 {
		return nil
	}
	_, err := io.WriteString(m.out, m.secrets.Mask(string(m.held[:length])))
	m.held = append(m.held[:0], m.held[length:]...)
	return err
}

func (m *masker) flush() { _ = m.pass(len(m.held)) }
