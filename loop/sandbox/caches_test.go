package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// Go rewrites an index entry in place. Through a link that would be a write to the owner's cache, which the sandbox refuses.
func TestGoCanRewriteTheIndexOfALentBuildCache(t *testing.T) {
	const entry = "ab/ab12-a"
	owners := t.TempDir()
	if err := os.Mkdir(filepath.Join(owners, "ab"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(owners, entry), []byte("the owner's"), 0o600); err != nil {
		t.Fatal(err)
	}
	caches, err := openFolder(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = caches.Close() })
	builds := knownFolders[slices.IndexFunc(knownFolders, func(f knownFolder) bool { return f.variable == "GOCACHE" })]

	lend(caches, node{own: "go-build", owners: owners}, builds.loans)

	lent := filepath.Join("go-build", entry)
	if text, err := caches.ReadFile(lent); string(text) != "the owner's" {
		t.Fatalf("the lent entry holds %q: %v", text, err)
	}
	// An os.Root refuses a link that leads out of it, as the sandbox does.
	if err := caches.WriteFile(lent, []byte("the side's own"), 0o600); err != nil {
		t.Fatal(err)
	}
}
