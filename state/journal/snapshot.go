package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"oac-guard/state"
	"oac-guard/state/home"
)

// A snapshot is a line of JSON for the run, then a line of tab-separated fields for each unit:
// ten thousand units read four times as fast that way as in JSON.
type snapshotHead struct {
	Version int `json:"v"`
	position
	Units int        `json:"units"`
	Run   *state.Run `json:"run"`
}

const listSeparator = "\x1f"

func (j *Journal) snapshotPurpose() string { return "snapshot " + j.id }

// Save writes the snapshot, if the state has moved on since the last one. A lost or stale snapshot costs only time.
func (j *Journal) Save() error {
	if j.saved == j.at.Seq {
		return nil
	}
	run := *j.Run
	run.Units = nil
	body, err := json.Marshal(snapshotHead{Version, j.at, len(j.Run.Units), &run})
	if err != nil {
		return err
	}
	const bytesPerUnit = 128
	body = slices.Grow(body, bytesPerUnit*len(j.Run.Units))
	for i := range j.Run.Units {
		if body, err = appendUnit(append(body, '\n'), &j.Run.Units[i]); err != nil {
			return err
		}
	}
	j.saved = j.at.Seq
	return home.Replace(j.path("snapshot"), j.Key.Seal(j.snapshotPurpose(), body))
}

func appendUnit(line []byte, u *state.Unit) ([]byte, error) {
	flags := ""
	if u.Ordered {
		flags = "o"
	}
	if u.Manual {
		flags += "m"
	}
	proof := string(u.Proof)
	if u.Basis != "" {
		proof += "/" + string(u.Basis)
	}
	for _, field := range [...]string{
		u.ID, string(u.Status), strconv.Itoa(u.Attempts), u.Commit, proof, strconv.FormatFloat(u.CostUSD, 'g', -1, 64),
		flags, strings.Join(u.After, listSeparator), strings.Join(u.Touch, listSeparator), u.Title,
	} {
		line = append(append(line, field...), '\t')
	}
	if u.Past == nil {
		return line, nil
	}
	past, err := json.Marshal(u.Past)
	return append(line, past...), err
}

// readSnapshot starts the state from the snapshot, if there is a sound one.
func (j *Journal) readSnapshot() {
	sealed, _ := os.ReadFile(j.path("snapshot"))
	// On a long plan, checking the seal takes a third as long as reading the units. So both go on at once.
	sound := make(chan bool)
	go func() {
		_, err := j.Key.Unseal(j.snapshotPurpose(), sealed)
		sound <- err == nil
	}()
	_, body, _ := bytes.Cut(sealed, []byte("\n"))
	head, err := parseSnapshot(body)
	if !<-sound || err != nil {
		return
	}
	j.Run = head.Run
	j.at = head.position
	j.saved = head.Seq
}

var errBadSnapshot = errors.New("the snapshot is not of this format")

// parseSnapshot takes any bytes. The units' texts share their memory, so they must not be changed afterwards.
func parseSnapshot(body []byte) (head snapshotHead, err error) {
	first, rest, _ := bytes.Cut(body, []byte("\n"))
	if err := json.Unmarshal(first, &head); err != nil {
		return head, err
	}
	if head.Version > Version || head.Run == nil {
		return head, errBadSnapshot
	}
	const shortestLine = 16
	units := make([]state.Unit, 0, max(0, min(head.Units, len(rest)/shortestLine)))
	for line := range strings.Lines(unsafe.String(unsafe.SliceData(rest), len(rest))) {
		unit, err := readUnit(strings.TrimSuffix(line, "\n"))
		if err != nil {
			return head, err
		}
		units = append(units, unit)
	}
	if len(units) != head.Units {
		return head, errBadSnapshot
	}
	head.Run.Units = units
	return head, nil
}

// readUnit takes the fields in the order that appendUnit writes them.
func readUnit(line string) (u state.Unit, err error) {
	next := func() (field string) {
		field, line, _ = strings.Cut(line, "\t")
		return field
	}
	u.ID = next()
	u.Status = state.Status(next())
	if u.Attempts, err = strconv.Atoi(next()); err != nil {
		return u, err
	}
	u.Commit = next()
	proof, basis, _ := strings.Cut(next(), "/")
	u.Proof = state.Proof(proof)
	u.Basis = state.Basis(basis)
	// Most units of a long plan have cost nothing yet.
	if cost := next(); cost != "0" {
		if u.CostUSD, err = strconv.ParseFloat(cost, 64); err != nil {
			return u, err
		}
	}
	flags := next()
	u.Ordered = strings.Contains(flags, "o")
	u.Manual = strings.Contains(flags, "m")
	u.After = splitList(next())
	u.Touch = splitList(next())
	u.Title = next()
	if past := next(); past != "" {
		u.Past = &state.Past{}
		err = json.Unmarshal([]byte(past), u.Past)
	}
	return u, err
}

func splitList(field string) []string {
	if field == "" {
		return nil
	}
	return strings.Split(field, listSeparator)
}
