package journal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"oac-guard/state"
	"oac-guard/state/hint"
)

// Record is one line of the journal: events that happened together or not at all.
// On disk it follows its write nonce, HMAC(key, previous nonce ‖ record), and a space.
type Record struct {
	Version int           `json:"v"`
	Seq     int           `json:"seq"`
	At      time.Time     `json:"at"`
	Events  []state.Event `json:"events"`
}

// previous is what the next record's nonce is chained to. The run's id starts the chain,
// so that one run's journal cannot pass as another's.
func (j *Journal) previous(at position) string {
	if at.Seq == 0 {
		return j.id
	}
	return at.Nonce
}

// apply moves the state on by the events, and gives the line that records them.
func (j *Journal) apply(events []state.Event, watch Watcher) ([]byte, error) {
	body, err := json.Marshal(Record{Version, j.at.Seq + 1, time.Now().UTC(), events})
	if err != nil {
		return nil, err
	}
	// The state takes what a replay would read, so that the two cannot differ.
	var record Record
	if err := json.Unmarshal(body, &record); err != nil {
		return nil, err
	}
	for _, event := range record.Events {
		if watch != nil {
			watch(j.Run, event)
		}
		if err := j.Run.Apply(event, record.At); err != nil {
			return nil, err
		}
	}
	nonce := j.Key.Sign(j.previous(j.at), body)
	line := fmt.Appendf(nil, "%s %s\n", nonce, body)
	j.at = position{record.Seq, nonce, j.at.Offset + int64(len(line))}
	return line, nil
}

// walk checks the chain from a position on, and hands over each record with its end.
// It stops without an error at a last line that is torn, and the caller judges that by the anchor.
func (j *Journal) walk(file *os.File, from position, visit func(Record, position) error) error {
	reader := bufio.NewReaderSize(io.NewSectionReader(file, from.Offset, 1<<62), 32<<10)
	signer := j.Key.Signer()
	for at := from; ; {
		line, err := reader.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		nonce, body, _ := bytes.Cut(line[:len(line)-1], []byte(" "))
		if string(nonce) != signer.Sign(j.previous(at), body) {
			// After a power cut, a file can end in a line whose first blocks were never written.
			if _, end := reader.Peek(1); end != nil && bytes.Contains(line, make([]byte, 8)) {
				return nil
			}
			return tamperedf("record %d of the journal does not match its write nonce", at.Seq+1)
		}
		var record Record
		err = json.Unmarshal(body, &record)
		if record.Version > Version {
			return errNewer(record.Version)
		} else if err != nil {
			return err
		}
		at = position{record.Seq, string(nonce), at.Offset + int64(len(line))}
		if err := visit(record, at); err != nil {
			return err
		}
	}
}

func errNewer(version int) error {
	return hint.Errorf("this run is stored in format %d, and this oac-guard reads up to %d", version, Version).Then("upgrade oac-guard")
}

// load brings the state up to the end of the journal, and gives the file's size. It reads only what is new
// while the file is as the anchor describes it, and otherwise checks the whole chain.
func (j *Journal) load() (size int64, err error) {
	anchor, anchorErr := j.readAnchor()
	file, err := os.Open(j.path("journal"))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, tamperedf("the journal is gone")
	} else if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }()
	stamp, err := stampOf(file)
	if err != nil {
		return 0, err
	}
	if anchorErr == nil && stamp == anchor.Stamp && j.catchUp(file, anchor.position) {
		return stamp.Size, nil
	}
	j.forget()
	j.saved = 0
	if err := j.replay(file, anchor.position); err != nil {
		return 0, err
	}
	if anchorErr == nil && j.at.Seq < anchor.Seq {
		return 0, tamperedf("the journal ends at record %d, but %d were written", j.at.Seq, anchor.Seq)
	}
	return stamp.Size, anchorErr
}

// catchUp goes on from what was read before, or from the snapshot, and reports whether that led to the end.
func (j *Journal) catchUp(file *os.File, end position) bool {
	if j.at.Seq == 0 {
		j.readSnapshot()
	}
	if j.at == end {
		return true
	}
	return j.replay(file, end) == nil && j.at == end
}

// replay applies the records after the present position. The anchor may lag, but must be one of them.
func (j *Journal) replay(file *os.File, anchor position) error {
	return j.walk(file, j.at, func(record Record, at position) error {
		if at.Seq == anchor.Seq && at.Nonce != anchor.Nonce {
			return tamperedf("record %d of the journal is not the one that was written", at.Seq)
		}
		for _, event := range record.Events {
			if err := j.Run.Apply(event, record.At); err != nil {
				return tamperedf("record %d of the journal cannot have happened: %v", at.Seq, err)
			}
		}
		j.at = at
		return nil
	})
}

// Replay checks the whole chain, and shows each event with the state just before it.
func (j *Journal) Replay(visit func(before *state.Run, record Record, event state.Event)) error {
	file, err := os.Open(j.path("journal"))
	if err != nil {
		return tamperedf("the journal cannot be read: %v", err)
	}
	defer func() { _ = file.Close() }()
	run := &state.Run{}
	return j.walk(file, position{}, func(record Record, _ position) error {
		for _, event := range record.Events {
			visit(run, record, event)
			if err := run.Apply(event, record.At); err != nil {
				return err
			}
		}
		return nil
	})
}

// Peek reads any run by its id, without its anchor. It is for listing runs, not for acting on them.
func Peek(id string, key []byte) (*Journal, error) {
	j := &Journal{Run: &state.Run{}, Dir: filepath.Join(RunsDir(), id), Key: key, id: id}
	file, err := os.Open(j.path("journal"))
	if err != nil {
		return j, err
	}
	defer func() { _ = file.Close() }()
	j.readSnapshot()
	return j, j.replay(file, position{})
}
