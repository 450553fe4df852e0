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
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tidwall/gjson"

	"oac-guard/guards"
	"oac-guard/loop/git"
	"oac-guard/state/hint"
	"oac-guard/state/home"
)

const (
	manifestFile  = ".manifest.json"
	installFolder = ".oac/context"
	maxPage       = 1 << 20
)

// Choice says which set to install, and which part of it. With no profile and no category it is all.
type Choice struct {
	URL, Profile string
	Categories   []string
}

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
	within, err := os.OpenRoot(clone)
	if err != nil {
		return nil, err
	}
	defer func() { _ = within.Close() }()
	in := &Install{Folder: cmp.Or(folderIn(os.DirFS(root)), installFolder), root: root, manifest: Manifest{1, map[string]Installed{}}}
	if in.data, err = c.pages(within.FS()); err != nil {
		return nil, err
	}
	if old, err := os.ReadFile(filepath.Join(root, in.Folder, manifestFile)); err == nil && (json.Unmarshal(old, &in.manifest) != nil || in.manifest.Files == nil) {
		return nil, hint.Errorf("%s/%s is damaged", in.Folder, manifestFile).Then("remove it; the files that are there then count as your own")
	}
	for _, name := range slices.Sorted(maps.Keys(in.data)) {
		present, err := os.ReadFile(filepath.Join(root, in.Folder, name))
		switch {
		case err == nil && bytes.Equal(present, in.data[name]):
			in.Same = append(in.Same, name)
		case errors.Is(err, fs.ErrNotExist) || err == nil && home.Sum(present) == in.manifest.Files[name].Sum:
			in.Write = append(in.Write, name)
		default:
			in.Kept = append(in.Kept, name)
			continue
		}
		in.manifest.Files[name] = Installed{guards.Mask(c.URL), commit, home.Sum(in.data[name])}
	}
	return in, nil
}

func (c Choice) pages(set fs.FS) (map[string][]byte, error) {
	folder := cmp.Or(folderIn(set), ".")
	if _, err := fs.Stat(set, path.Join(folder, navigation)); err != nil {
		return nil, hint.Errorf("the repository has no %s", navigation).Then("a set has one at its top, or in .oac, .claude/context, context or .opencode/context")
	}
	globs, err := c.globs(set, folder)
	pages := map[string][]byte{}
	for _, page := range pagesIn(set, folder) {
		name := strings.TrimPrefix(page, folder+"/")
		if err == nil && slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) }) {
			if pages[name], err = fs.ReadFile(set, page); len(pages[name]) > maxPage {
				err = hint.Errorf("%s is larger than 1 MiB", page).Then("leave its category out")
			}
		}
	}
	return pages, err
}

// globs name the chosen pages. A category is a folder; a profile is a list in the set's registry.json.
func (c Choice) globs(set fs.FS, folder string) ([]string, error) {
	if c.Profile == "" && len(c.Categories) == 0 {
		return []string{"**"}, nil
	}
	globs := []string{navigation}
	for _, category := range c.Categories {
		if info, err := fs.Stat(set, path.Join(folder, category)); err != nil || !info.IsDir() {
			return nil, hint.Errorf("the set has no category %q", category).Then("see its folders with --dry-run and no --category")
		}
		globs = append(globs, path.Clean(category)+"/**")
	}
	if c.Profile == "" {
		return globs, nil
	}
	registry, _ := fs.ReadFile(set, "registry.json") // Without it there are no profiles.
	profiles := gjson.GetBytes(registry, "profiles").Map()
	if !profiles[c.Profile].Exists() {
		return nil, hint.Errorf("the set has no profile %q", c.Profile).Then("use --category, or one of: %s", strings.Join(slices.Sorted(maps.Keys(profiles)), ", "))
	}
	paths := map[string]string{}
	for _, entry := range gjson.GetBytes(registry, "components.contexts").Array() {
		paths[entry.Get("id").Str] = strings.TrimPrefix(entry.Get("path").Str, folder+"/")
	}
	for _, component := range profiles[c.Profile].Get("components").Array() {
		if id, isPage := strings.CutPrefix(component.Str, "context:"); isPage {
			globs = append(globs, paths[id], id+".md", strings.TrimSuffix(id, "/*")+"/**")
		}
	}
	return globs, nil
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
		if err := errors.Join(checkout.MkdirAll(path.Dir(file), 0o755), checkout.WriteFile(file, in.data[name], 0o644)); err != nil {
			return err
		}
	}
	return nil
}
