package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"oac-guard/state/secret"
)

const (
	// mostSurveyed bounds the entries that are looked at, the shallowest first.
	mostSurveyed = 100_000
	// largestEnvFile keeps something else of that name from being read whole.
	largestEnvFile = 1 << 20
)

// Survey is what the sandbox needs to know of the owner's checkout.
type Survey struct {
	// secretFiles are absolute. Tracked and included ones are among them, since children have copies of those.
	secretFiles []string
	// markers are those of knownFolders that it holds.
	markers map[string]bool
}

// SurveyOf looks through a checkout. It asks no git, which would cost more than the walk.
func SurveyOf(root string) Survey {
	s := Survey{markers: map[string]bool{}}
	for _, known := range knownFolders {
		s.markers[known.marker] = false
	}
	seen := 0
	for folders := []string{root}; len(folders) > 0 && seen < mostSurveyed; folders = folders[1:] {
		entries := entriesOf(folders[0])
		seen += len(entries)
		if folders[0] != root && slices.ContainsFunc(entries, marksByproducts) {
			continue
		}
		for _, entry := range entries {
			if !entry.IsDir() {
				s.note(folders[0], entry)
			} else if entry.Name() != ".git" && entry.Name() != "node_modules" {
				folders = append(folders, filepath.Join(folders[0], entry.Name()))
			}
		}
	}
	return s
}

// entriesOf is empty for what is no folder, or cannot be listed.
func entriesOf(path string) []fs.DirEntry {
	entries, _ := os.ReadDir(path)
	return entries
}

// marksByproducts holds for the file by which a tool marks its cache, or Python its environment.
func marksByproducts(entry fs.DirEntry) bool {
	return entry.Name() == "CACHEDIR.TAG" || entry.Name() == "pyvenv.cfg"
}

func (s *Survey) note(folder string, entry fs.DirEntry) {
	if _, isMarker := s.markers[entry.Name()]; isMarker {
		s.markers[entry.Name()] = true
	}
	// Another link could lead to what everyone needs, such as the system's certificates.
	isFile := entry.Type().IsRegular() || secret.IsEnvFile(entry.Name())
	if isFile && secret.MayHold(filepath.Base(folder), entry.Name()) {
		s.secretFiles = append(s.secretFiles, filepath.Join(folder, entry.Name()))
	}
}

// Variables are those of the checkout's env files, as NAME=value.
func (s Survey) Variables() (variables []string) {
	for _, path := range s.secretFiles {
		name := filepath.Base(path)
		isEnvFile := name == ".envrc" || (secret.IsEnvFile(name) && secret.IsFile(name))
		if !isEnvFile {
			continue
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() < largestEnvFile {
			text, _ := os.ReadFile(path) // What the owner cannot read, no child can.
			variables = append(variables, secret.Assignments(string(text))...)
		}
	}
	return variables
}
