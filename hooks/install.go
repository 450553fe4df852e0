package hooks

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"oac-guard/guards/facts"
	"oac-guard/state/hint"
	"oac-guard/state/home"
	"oac-guard/state/host"
)

// manifest lists what init put into one file. It holds nothing of the user's own.
type manifest struct {
	Version int    `json:"v"`
	File    string `json:"file"`
	// Created are the file and the folders that were not there, the innermost first.
	Created []string `json:"created,omitempty"`
	// Inserted are the texts as they were written, and Entries the same as JSON values.
	Inserted []string `json:"inserted"`
	Entries  []string `json:"entries,omitempty"`
	// Gate has the hook run the gate when a session stops.
	Gate bool `json:"gate,omitempty"`
}

func manifestPath(file string) string {
	return filepath.Join(home.State(), "installs", home.Sum([]byte(facts.Resolve(file)))[:16]+".json")
}

// save removes a manifest that lists nothing.
func (m manifest) save(path string) error {
	if len(m.Inserted) == 0 {
		return os.RemoveAll(path)
	}
	stored, _ := json.Marshal(m) // It holds only strings.
	return home.Replace(path, stored)
}

// Edit is a change to one file of a host's settings, which is made only by Apply.
type Edit struct {
	File string
	// Added and Removed are for the owner to see. Kept says what stays because they changed it.
	Added, Removed []string
	Kept           string

	text     string
	manifest manifest
}

// Empty reports whether the file would stay as it is.
func (e *Edit) Empty() bool { return slices.Equal(e.Added, e.Removed) }

// Uninstall takes out what init put into a file, as far as the user has not changed it.
func Uninstall(file string) (*Edit, error) {
	data, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	e := &Edit{File: file, text: string(data)}
	if stored, err := os.ReadFile(manifestPath(file)); err == nil {
		if err := json.Unmarshal(stored, &e.manifest); err != nil {
			return nil, hint.Errorf("cannot read what init wrote: %w", err).
				Then("take the hook out of %s by hand, and delete %s", file, manifestPath(file))
		}
	}
	if !e.takeOutTexts() {
		e.takeOutEntries()
	}
	if e.callsUs() {
		e.Kept = "its hook was changed, or not written by init on this machine"
	}
	e.manifest.Inserted = nil
	e.manifest.Entries = nil
	return e, nil
}

func (e *Edit) callsUs() bool {
	isScript := filepath.Ext(e.File) != ".json"
	return strings.Contains(e.text, "oac-guard") && (isScript || host.CallsUs(e.text))
}

func isJSON(text string) bool { return gjson.Valid(strings.TrimPrefix(text, "\ufeff")) }

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// takeOutTexts restores the user's own bytes, if all that init wrote is still there as it was written.
func (e *Edit) takeOutTexts() (done bool) {
	// One text may be the start of another.
	longestFirst := slices.Clone(e.manifest.Inserted)
	slices.SortStableFunc(longestFirst, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	text := e.text
	for _, inserted := range longestFirst {
		if !strings.Contains(text, inserted) {
			return false
		}
		text = strings.Replace(text, inserted, "", 1)
	}
	if !isBlank(text) && !isJSON(text) {
		return false
	}
	e.text = text
	e.Removed = e.manifest.Inserted
	return true
}

// takeOutEntries finds init's entries by their values, in a file that was written anew, as hosts do.
func (e *Edit) takeOutEntries() {
	for event, list := range gjson.Get(e.text, "hooks").ForEach {
		path := "hooks." + gjson.Escape(event.Str)
		left := len(list.Array())
		for i, entry := range slices.Backward(list.Array()) {
			if !slices.Contains(e.manifest.Entries, canonical(entry.Raw)) {
				continue
			}
			left--
			target := fmt.Sprintf("%s.%d", path, i)
			if left == 0 {
				target = path
			}
			e.text, _ = sjson.Delete(e.text, target) // The path was just read.
			e.Removed = append(e.Removed, event.Str+": "+canonical(entry.Raw))
		}
	}
}

func canonical(value string) string {
	return gjson.Get(value, `@pretty:{"sortKeys":true}|@ugly`).Raw
}

// Install registers the program in a file, in place of what an earlier init wrote there. With gate, or if an
// earlier init had that, the hook runs the gate when a session stops.
func Install(client *host.Hook, file, program string, gate bool) (*Edit, error) {
	e, err := Uninstall(file)
	if err != nil {
		return nil, err
	}
	if e.Kept != "" {
		return &Edit{File: file, Kept: e.Kept}, nil
	}
	e.manifest.Version = 1
	e.manifest.File = file
	e.manifest.Gate = e.manifest.Gate || gate
	for path := file; !facts.Exists(path) && !slices.Contains(e.manifest.Created, path); path = filepath.Dir(path) {
		e.manifest.Created = append(e.manifest.Created, path)
	}
	if client.Script != nil {
		err = e.addScript(client.Script(program))
	} else {
		err = e.addEntries(client, program)
	}
	if err != nil {
		return nil, err
	}
	e.Added = e.manifest.Inserted
	return e, nil
}

func (e *Edit) addScript(script string) error {
	if !isBlank(e.text) {
		return hint.Errorf("%s holds something else", e.File).Then("move it away, and run init again")
	}
	e.add(len(e.text), script)
	return nil
}

func (e *Edit) addEntries(client *host.Hook, program string) error {
	const again = "correct it, and run init again"
	blank := isBlank(e.text)
	if !blank && (!isJSON(e.text) || !e.value("").IsObject()) {
		return hint.Errorf("%s is not a JSON object, so the host ignores it and no hook can be added", e.File).Then(again)
	}
	hasHooks := e.value("hooks").Exists()
	var newLists []string
	for _, event := range client.Events {
		entry := client.Group(event, program, false)
		if e.manifest.Gate && (event.Moment == host.Stopping || event.Moment == host.SessionStart) {
			entry = withTimeForGate(entry)
		}
		e.manifest.Entries = append(e.manifest.Entries, canonical(entry))
		switch list := e.value("hooks." + event.Name); {
		case list.IsArray():
			e.insert(list, "\n      "+entry)
		case list.Exists(), hasHooks && !e.value("hooks").IsObject():
			return hint.Errorf(`in %s, "hooks" is not an object of lists, so the host ignores it`, e.File).Then(again)
		default:
			newLists = append(newLists, fmt.Sprintf("\n    %q: [%s]", event.Name, entry))
		}
	}
	newHooks := "\n  \"hooks\": {" + strings.Join(newLists, ",") + "\n  }"
	switch {
	case blank:
		e.add(len(e.text), "{"+newHooks+"\n}\n")
	case !hasHooks:
		e.insert(e.value(""), newHooks)
	case len(newLists) > 0:
		e.insert(e.value("hooks"), strings.Join(newLists, ","))
	}
	return nil
}

// value finds a path, or with "" the whole document, together with its offset.
func (e *Edit) value(path string) gjson.Result {
	start := len(e.text) - len(strings.TrimLeft(e.text, "\ufeff \t\r\n"))
	document := gjson.Parse(e.text[start:])
	document.Index = start
	if path == "" {
		return document
	}
	return document.Get(path)
}

// insert puts text first in an object or a list, so that no byte of the user's has to change.
func (e *Edit) insert(into gjson.Result, text string) {
	if rest := strings.TrimSpace(into.Raw[1:]); rest[0] != '}' && rest[0] != ']' {
		text += ","
	}
	if strings.Contains(e.text, "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	e.add(into.Index+1, text)
}

func (e *Edit) add(at int, text string) {
	e.text = e.text[:at] + text + e.text[at:]
	e.manifest.Inserted = append(e.manifest.Inserted, text)
}

// Apply writes the file and its manifest. The manifest is first, so that a running session's hook knows the change for the owner's.
func (e *Edit) Apply() error {
	if err := e.manifest.save(manifestPath(e.File)); err != nil {
		return err
	}
	if isBlank(e.text) && slices.Contains(e.manifest.Created, e.File) {
		for _, path := range e.manifest.Created {
			_ = os.Remove(path) // A folder that holds more by now stays.
		}
		return nil
	}
	// A link, as dotfile managers make them, stays a link.
	file := facts.Resolve(e.File)
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(file, []byte(e.text), 0o644)
}
