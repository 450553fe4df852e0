package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"oac-guard/state/hint"
)

// The limits of a plan, over all its files.
const (
	maxBytes = 32 << 20
	maxUnits = 200_000
)

// File is one file of a plan.
type File struct {
	Path string `json:"path"` // relative to the plan's folder; the base name for a one-file plan
	Data []byte `json:"data"`
}

// Source is exactly the bytes that the owner approves.
type Source struct {
	Name   string `json:"name"` // base name of the file or folder
	Folder bool   `json:"folder,omitempty"`
	Files  []File `json:"files"`
	// Split is how the file is divided, if `plan split` did that. It is sealed with the files, and is no part of Sum.
	Split *Split `json:"split,omitempty"`

	// Queue is set when Files are those of several plans, one plan after the other.
	Queue []Queued `json:"queue,omitempty"`

	// staleSplit is set where the file has changed since it was divided.
	staleSplit bool
}

// Read loads a plan's file or folder, with the division that `plan split` made of it, and parses nothing.
func Read(path string) (Source, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return Source{}, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return Source{}, hint.Errorf("cannot read the plan: %w", err).Then("name a plan file, or a folder of tasks")
	}
	s := Source{Name: filepath.Base(path), Folder: info.IsDir()}
	if !s.Folder {
		if err := s.load(filepath.Dir(path), []string{s.Name}); err != nil {
			return Source{}, err
		}
		s.loadSplit(path)
		return s, nil
	}
	names := planFilesIn(path)
	if len(names) == 0 {
		return Source{}, hint.Errorf("the folder %s holds no plan", path).
			Then("name a plan file; docs/plans.md lists the tools whose plans are folders")
	}
	err = s.load(path, names)
	return s, err
}

func (s *Source) load(folder string, names []string) error {
	room := int64(maxBytes)
	for _, name := range names {
		data, err := readWithin(filepath.Join(folder, name), room)
		if err != nil {
			return err
		}
		room -= int64(len(data))
		s.Files = append(s.Files, File{Path: name, Data: data})
	}
	return nil
}

// oneOf finds the first of some files in a folder.
func oneOf(names ...string) func(folder string) []string {
	return func(folder string) []string {
		for _, name := range names {
			if isFile(filepath.Join(folder, name)) {
				return []string{name}
			}
		}
		return nil
	}
}

// filesIn lists the files of folder/sub by how their names start and end, relative to folder.
func filesIn(folder, sub, prefix, suffix string) []string {
	entries, _ := os.ReadDir(filepath.Join(folder, sub))
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() && strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix) {
			names = append(names, filepath.Join(sub, name))
		}
	}
	return names
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func readWithin(path string, room int64) ([]byte, error) {
	// Opening a named pipe would wait for ever, and a plan is read again on every tick.
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, hint.Errorf("%s is not a regular file", path).Then("save the plan to a file")
	}
	if err == nil && info.Size() > room {
		return nil, hint.Errorf("%s takes the plan past the limit of %d MiB", path, maxBytes>>20).Then("split it into several plans")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, hint.Errorf("cannot read the plan: %w", err).Then("check the file and its permissions")
	}
	return data, nil
}

// Sum seals the source. For one file it is the SHA-256 of its bytes.
func (s Source) Sum() string {
	sum := sha256.New()
	for _, file := range s.Files {
		if s.Folder || s.Queue != nil {
			fmt.Fprintf(sum, "%q %d\n", file.Path, len(file.Data))
		}
		sum.Write(file.Data)
	}
	return hex.EncodeToString(sum.Sum(nil))
}
