package approval

import (
	"bytes"
	"encoding/json"
	"fmt"

	"oac-guard/loop/standards"
	"oac-guard/state/home"
	"oac-guard/state/journal"
	"oac-guard/state/plan"
)

// Store puts the draft's bytes into the run's journal, and gives the name of the terms there.
func (d *Draft) Store(j *journal.Journal) (name string, err error) {
	if d.Approved.Source, err = put(j, d.Source); err != nil {
		return "", err
	}
	if len(d.Pages) > 0 {
		d.Standards, err = put(j, d.Pages)
	}
	for _, extension := range d.Team.Extensions {
		if err == nil {
			_, err = j.Put(extension.Archive)
		}
	}
	if err != nil {
		return "", err
	}
	var blob bytes.Buffer
	lines := json.NewEncoder(&blob)
	err = lines.Encode(d.Approved)
	for i := 0; i < len(d.Plan.Units) && err == nil; i++ {
		err = lines.Encode(&d.Plan.Units[i])
	}
	if err != nil {
		return "", err
	}
	return j.Put(blob.Bytes())
}

// Load reads the terms that are in force in the journal's run.
func Load(j *journal.Journal) (*Approved, error) {
	blob, err := j.Get(j.Run.Hashes.Approved)
	if err != nil {
		return nil, err
	}
	head, _, _ := bytes.Cut(blob, []byte("\n"))
	t := &Approved{units: blob[len(head):]}
	return t, json.Unmarshal(head, t)
}

// LoadSource reads the plan as it was approved.
func (t *Approved) LoadSource(j *journal.Journal) (plan.Source, error) {
	return get[plan.Source](j, t.Source)
}

// LoadStandards reads the project's standards as they were at approval.
func (t *Approved) LoadStandards(j *journal.Journal) ([]standards.Standard, error) {
	if t.Standards == "" {
		return nil, nil
	}
	return get[[]standards.Standard](j, t.Standards)
}

func put[T any](j *journal.Journal, value T) (name string, err error) {
	blob, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	return j.Put(blob)
}

func get[T any](j *journal.Journal, name string) (value T, err error) {
	blob, err := j.Get(name)
	if err == nil {
		err = json.Unmarshal(blob, &value)
	}
	return value, err
}

// Unit reads one unit, and leaves the others unparsed.
func (t *Approved) Unit(id string) (unit plan.Unit, found bool) {
	quoted, _ := json.Marshal(id) // A string always has a JSON form.
	at := bytes.Index(t.units, fmt.Appendf(nil, "\n{\"id\":%s", quoted))
	if at < 0 {
		return unit, false
	}
	line, _, _ := bytes.Cut(t.units[at+1:], []byte("\n"))
	return unit, json.Unmarshal(line, &unit) == nil
}

// Units reads them all, in the plan's order.
func (t *Approved) Units() (units []plan.Unit) {
	for line := range bytes.Lines(t.units) {
		var unit plan.Unit
		if json.Unmarshal(line, &unit) == nil {
			units = append(units, unit)
		}
	}
	return units
}

// standardsSum is the name that Store will give the standards.
func (d *Draft) standardsSum() string {
	if len(d.Pages) == 0 {
		return ""
	}
	blob, _ := json.Marshal(d.Pages) // They hold only text.
	return home.Sum(blob)
}

// Mentions reports whether any unit has the text in it.
func (t *Approved) Mentions(text string) bool { return bytes.Contains(t.units, []byte(text)) }
