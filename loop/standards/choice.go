package standards

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tidwall/gjson"

	"oac-guard/state/hint"
)

const maxPage = 1 << 20

// Choice says which set to install, and which part of it. With no profile and no category it is all.
type Choice struct {
	URL, Profile string
	Categories   []string
}

// pages reads the chosen ones, by their paths from the set's folder.
func (c Choice) pages(set fs.FS) (map[string][]byte, error) {
	folder := cmp.Or(folderIn(set), ".")
	if _, err := fs.Stat(set, path.Join(folder, navigation)); err != nil {
		return nil, hint.Errorf("the repository has no %s", navigation).Then("a set has one at its top, or in %s", Places())
	}
	globs, err := c.globs(set, folder)
	if err != nil {
		return nil, err
	}
	pages := map[string][]byte{}
	for _, page := range pagesIn(set, folder) {
		name := strings.TrimPrefix(page, folder+"/")
		if !slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) }) {
			continue
		}
		data, err := fs.ReadFile(set, page)
		if err != nil {
			return nil, err
		}
		if len(data) > maxPage {
			return nil, hint.Errorf("%s is larger than 1 MiB", page).Then("leave its category out")
		}
		pages[name] = data
	}
	return pages, nil
}

// globs name the chosen pages. A category is a folder.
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
	ofProfile, err := profileGlobs(set, folder, c.Profile)
	return append(globs, ofProfile...), err
}

// profileGlobs reads a profile in the set's registry.json: a list of components, of which "context:ID" are pages.
func profileGlobs(set fs.FS, folder, profile string) (globs []string, err error) {
	registry, _ := fs.ReadFile(set, "registry.json") // Without it there are no profiles.
	profiles := gjson.GetBytes(registry, "profiles").Map()
	if !profiles[profile].Exists() {
		names := strings.Join(slices.Sorted(maps.Keys(profiles)), ", ")
		return nil, hint.Errorf("the set has no profile %q", profile).Then("use --category, or one of: %s", names)
	}
	pathOfID := map[string]string{}
	for _, entry := range gjson.GetBytes(registry, "components.contexts").Array() {
		pathOfID[entry.Get("id").Str] = strings.TrimPrefix(entry.Get("path").Str, folder+"/")
	}
	for _, component := range profiles[profile].Get("components").Array() {
		if id, isPage := strings.CutPrefix(component.Str, "context:"); isPage {
			// An id is in the registry, or is itself the path of a page or of a folder.
			globs = append(globs, pathOfID[id], id+".md", strings.TrimSuffix(id, "/*")+"/**")
		}
	}
	return globs, nil
}
