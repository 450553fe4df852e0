package standards

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"oac-guard/state/secret"

	"oac-guard/loop/git"
	"oac-guard/state/hint"
	"oac-guard/state/home"
)

const (
	manifestFile  = ".manifest.json"
	installFolder = ".oac/context"
)

// Manifest records what was installed, so that a later install can tell the user's own edits.
type Manifest struct {
	Version int `json:"v"`
	// Files has an entry for each path from the manifest's folder.
	Files map[string]Installed `json:"files"`
}

// Installed is where one file came from.
type Installed struct {
	Source string `json:"source"`
	Commit string `json:"commit"`
	Sum    string `json:"sha256"`
}

// Install is a set that was fetched, ready to be written.
type Install struct {
	// Folder is relative to the checkout, and the three lists to Folder. Kept are those that the user made or changed.
	Folder            string
	Write, Same, Kept []string

	root     string
	data     map[string][]byte
	manifest Manifest
}

// Fetch clones the set, and works out what installing it in the checkout at root would write.
func Fetch(ctx context.Context, root string, c Choice) (*Install, error) {
	clone, err := os.MkdirTemp("", "oac-context-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = git.RemoveTree(clone) }()
	commit, err := git.Fetch(ctx, c.URL, clone)
	if err != nil {
		return nil, hint.Errorf("%w", err).Then("check the address, and that git may read it without asking")
	}
	// A link in the set must lead nowhere outside it.
	set, err := os.OpenRoot(clone)
	if err != nil {
		return nil, err
	}
	defer func() { _ = set.Close() }()
	pages, err := c.pages(set.FS())
	if err != nil {
		return nil, err
	}
	in := &Install{Folder: cmp.Or(folderIn(os.DirFS(root)), installFolder), root: root, data: pages}
	if err := in.readManifest(); err != nil {
		return nil, err
	}
	source := secret.MaskShapes(c.URL)
	for _, name := range slices.Sorted(maps.Keys(pages)) {
		in.place(name, Installed{Source: source, Commit: commit, Sum: home.Sum(pages[name])})
	}
	return in, nil
}

func (in *Install) readManifest() error {
	in.manifest = Manifest{Version: 1, Files: map[string]Installed{}}
	data, err := os.ReadFile(filepath.Join(in.root, in.Folder, manifestFile))
	if err != nil {
		return nil // Without one, the files that are there are the user's own.
	}
	if err := json.Unmarshal(data, &in.manifest); err != nil || in.manifest.Files == nil {
		return hint.Errorf("%s/%s is damaged", in.Folder, manifestFile).
			Then("remove it; the files that are there then count as your own")
	}
	return nil
}

// place puts a page in one of the three lists, by what the checkout has under its name.
func (in *Install) place(name string, origin Installed) {
	present, err := os.ReadFile(filepath.Join(in.root, in.Folder, name))
	isUpToDate := err == nil && bytes.Equal(present, in.data[name])
	isAsInstalled := err == nil && home.Sum(present) == in.manifest.Files[name].Sum
	switch {
	case isUpToDate:
		in.Same = append(in.Same, name)
	case isAsInstalled, errors.Is(err, fs.ErrNotExist):
		in.Write = append(in.Write, name)
	default:
		in.Kept = append(in.Kept, name)
		return
	}
	in.manifest.Files[name] = origin
}

// Apply writes the files and the manifest, and nothing outside the checkout.
func (in *Install) Apply() error {
	checkout, err := os.OpenRoot(in.root)
	if err != nil {
		return err
	}
	defer func() { _ = checkout.Close() }()
	if in.data[manifestFile], err = json.MarshalIndent(in.manifest, "", "  "); err != nil {
		return err
	}
	for _, name := range append(slices.Clone(in.Write), manifestFile) {
		file := path.Join(in.Folder, name)
		if err := checkout.MkdirAll(path.Dir(file), 0o755); err != nil {
			return err
		}
		if err := checkout.WriteFile(file, in.data[name], 0o644); err != nil {
			return err
		}
	}
	return nil
}
