package proc

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"oac-guard/state/secret"
)

// drainGrace bounds the wait for a pipe that the child handed to a process which is not ours.
const drainGrace = time.Second

// streams are the keeper's ends of the child's stdin, stdout and stderr.
type streams struct {
	childEnds []*os.File
	pipes     []*os.File
	files     []*boundedFile
	secrets   secret.Values
	copying   sync.WaitGroup
	spoke     chan struct{}
	// answered is whether the last line of stdout is the child's answer.
	answered atomic.Bool
}

func openStreams(o order) (*streams, error) {
	stdin, feed, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	go func() {
		// A child need not read its stdin.
		_, _ = feed.Write(o.Stdin)
		_ = feed.Close()
	}()
	s := &streams{childEnds: []*os.File{stdin}, secrets: o.Secrets, spoke: make(chan struct{}, 1)}
	if err := s.capture(o, o.Stdout, stdoutFD, o.AnswerKeys); err != nil {
		return nil, err
	}
	if len(o.Stderr) == 0 {
		return s, nil
	}
	return s, s.capture(o, o.Stderr, stderrFD, nil)
}

// openOutput takes the tick's descriptor in a keeper with mounts of its own. A mount on which it had opened a file
// itself could not be made read-only.
func openOutput(o order, path []byte, inherited int) (*os.File, error) {
	if !o.needsOwnKeeper() {
		return os.OpenFile(string(path), os.O_RDWR, 0)
	}
	syscall.CloseOnExec(inherited)
	return os.NewFile(uintptr(inherited), string(path)), nil
}

func (s *streams) capture(o order, path []byte, inherited int, answerKeys []string) error {
	file, err := openOutput(o, path, inherited)
	if err != nil {
		return err
	}
	pipe, childEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	bounded := &boundedFile{file: file, head: keptHead, tail: keptTail}
	s.childEnds = append(s.childEnds, childEnd)
	s.pipes = append(s.pipes, pipe)
	s.files = append(s.files, bounded)
	s.copying.Go(func() {
		saved := &masker{out: bounded, secrets: s.secrets}
		_, _ = io.Copy(io.MultiWriter(saved, &listener{streams: s, keys: answerKeys}), pipe)
		saved.flush()
	})
	return nil
}

func (s *streams) childFDs() []uintptr {
	return []uintptr{s.childEnds[0].Fd(), s.childEnds[1].Fd(), s.childEnds[len(s.childEnds)-1].Fd()}
}

func (s *streams) closeChildEnds() {
	for _, end := range s.childEnds {
		_ = end.Close()
	}
}

func (s *streams) unlessAnswered(ending Ending) Ending {
	if s.answered.Load() {
		return Lingered
	}
	return ending
}

// finish waits for the last output, and says why if any was lost.
func (s *streams) finish() (err error) {
	for _, pipe := range s.pipes {
		_ = pipe.SetReadDeadline(time.Now().Add(drainGrace))
	}
	s.copying.Wait()
	for _, pipe := range s.pipes {
		_ = pipe.Close()
	}
	for _, file := range s.files {
		err = errors.Join(err, file.err, file.file.Close())
	}
	return err
}

// listener tells the keeper that the child spoke, and whether that was its answer.
type listener struct {
	streams *streams
	keys    []string
	line    []byte
}

func (l *listener) Write(chunk []byte) (int, error) {
	if len(l.keys) > 0 {
		l.follow(chunk)
	}
	select {
	case l.streams.spoke <- struct{}{}:
	default:
	}
	return len(chunk), nil
}

func (l *listener) follow(chunk []byte) {
	for piece := range bytes.Lines(chunk) {
		if len(l.line) < keptTail {
			l.line = append(l.line, piece...)
		}
		if line := bytes.TrimSpace(l.line); len(line) > 0 {
			l.streams.answered.Store(l.isAnswer(line))
		}
		if piece[len(piece)-1] == '\n' {
			l.line = l.line[:0]
		}
	}
}

func (l *listener) isAnswer(line []byte) bool {
	return line[0] == '{' && line[len(line)-1] == '}' &&
		slices.ContainsFunc(l.keys, func(key string) bool { return gjson.GetBytes(line, key).Exists() })
}
