package lang

import (
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func TestEveryGlobIsValid(t *testing.T) {
	for _, l := range All() {
		for _, glob := range slices.Concat(l.Manifests, l.Installed, l.TestFiles, l.NotTests, l.RunnerConfig, l.Shadows) {
			if !doublestar.ValidatePattern(glob) {
				t.Errorf("%s: %q is no glob", l.Name, glob)
			}
		}
	}
}

func TestEveryLockFileFollowsAManifest(t *testing.T) {
	for _, l := range All() {
		for _, lock := range l.Locks {
			if !IsLockFile("sub/" + lock.File) {
				t.Errorf("%s is no lock file", lock.File)
			}
			for _, glob := range lock.Follows {
				example := strings.NewReplacer("*", "a", "{cs,fs,vb}", "cs").Replace(glob)
				if !IsManifest(example) {
					t.Errorf("%s follows %s, which is no manifest", lock.File, example)
				}
			}
		}
	}
}

func TestDependencyFolderIsTheOutermost(t *testing.T) {
	for file, want := range map[string]string{
		"web/node_modules/a/node_modules/b/x.js": "web/node_modules/",
		".pnpm-store/v3/files/00/a":              ".pnpm-store/",
		"api/target/debug/deps/a.rlib":           "api/target/debug/deps/",
		"src/target/debug.rs":                    "",
		"node_modules":                           "",
	} {
		if got := DependencyFolder(file); got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}

func TestOutputsLieBesideTheirManifest(t *testing.T) {
	if got := OutputsBeside("api/Cargo.toml"); !slices.Equal(got, []string{"api/target"}) {
		t.Errorf("got %q", got)
	}
	if got := OutputsBeside("api/go.mod"); got != nil {
		t.Errorf("got %q", got)
	}
}
