package team

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"oac-guard/state/config"
	"oac-guard/state/hint"
	"oac-guard/state/home"
)

// Point is a moment at which extensions are called.
type Point string

// In the order of an attempt.
const (
	AtBrief    Point = "brief"
	AtCheck    Point = "check"
	AtFindings Point = "findings"
	AtArtifact Point = "artifact"
)

const (
	manifestFile     = "ext.json"
	extensionTimeout = 30 * time.Second
)

// Manifest is an extension's ext.json.
type Manifest struct {
	About string `json:"about,omitempty"`
	// Run is a command line. A word in it that names one of the extension's files stands for that file.
	Run     []string        `json:"run"`
	Points  []Point         `json:"points"`
	Timeout config.Duration `json:"timeout,omitzero"`
	// Required pauses the run when the extension cannot answer.
	Required bool `json:"required,omitempty"`
}

// Extension is a program of the user's that takes part in each attempt.
type Extension struct {
	Manifest
	Name string `json:"name"`
	From string `json:"from"`
	// Sum is that of Archive, which holds its folder. A run keeps the archive beside its terms.
	Sum     string `json:"sum"`
	Archive []byte `json:"-"`
}

// Extensions lists those in the project's and the user's folders, and the shipped ones that are named.
func Extensions(root string, shipped []string) (all []Extension, err error) {
	found := map[string]bool{}
	for _, s := range append(ownSources(root, "extensions"), builtInSource("extensions")) {
		for _, name := range s.folders() {
			isWanted := s.level != BuiltIn || slices.Contains(shipped, name)
			if found[name] || !isWanted {
				continue
			}
			e, err := s.extension(name)
			if err != nil {
				return nil, hint.Errorf("the extension %s: %w", s.where(name), err).
					Then("correct or remove its folder; docs/extensions.md has an example")
			}
			found[name] = true
			all = append(all, e)
		}
	}
	for _, name := range shipped {
		if !found[name] {
			return nil, hint.Errorf("there is no extension %q", name).Then("docs/extensions.md lists the shipped ones")
		}
	}
	return all, nil
}

func (s source) extension(name string) (Extension, error) {
	text, err := s.read(name + "/" + manifestFile)
	if err != nil {
		return Extension{}, err
	}
	manifest, err := parseManifest(text)
	if err != nil {
		return Extension{}, err
	}
	folder, err := fs.Sub(s.files, name)
	if err != nil {
		return Extension{}, err
	}
	archive, err := pack(folder)
	if err != nil {
		return Extension{}, err
	}
	return Extension{Manifest: manifest, Name: name, From: s.where(name), Sum: home.Sum(archive), Archive: archive}, nil
}

func parseManifest(text string) (Manifest, error) {
	m := Manifest{Timeout: config.Duration{Duration: extensionTimeout}}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&m); err != nil {
		return m, fmt.Errorf("%s: %w", manifestFile, err)
	}
	if len(m.Run) == 0 || m.Timeout.Duration <= 0 {
		return m, errors.New(`it needs a "run" list, and a timeout above zero`)
	}
	points := []Point{AtBrief, AtCheck, AtFindings, AtArtifact}
	isUnknown := func(p Point) bool { return !slices.Contains(points, p) }
	if len(m.Points) == 0 || slices.ContainsFunc(m.Points, isUnknown) {
		return m, fmt.Errorf(`its "points" must be some of %q`, points)
	}
	return m, nil
}
