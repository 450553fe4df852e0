package project

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"oac-guard/guards/lang"
)

// Fingerprint changes when the content of a lock file or a manifest does, in any folder of the checkout in dir that
// detection looks at.
func (c Commands) Fingerprint(dir string) string {
	sum := sha256.New()
	for _, f := range watchedFolders(topAt(dir), c.Package) {
		for _, entry := range f.Entries() {
			name := path.Join(f.Path, entry.Name())
			if entry.Type().IsRegular() && bearsOnSetup(name) {
				size := copyFile(sum, filepath.Join(dir, name))
				fmt.Fprintf(sum, "\x00%s\x00%d\x00", name, size)
			}
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}

func bearsOnSetup(file string) bool {
	return file == ".gitmodules" || lang.IsLockFile(file) || lang.IsManifest(file)
}

func watchedFolders(top lang.Folder, pkg string) []lang.Folder {
	folders := lookedAt(top)
	if pkg != "" {
		own := top.Sub(pkg)
		folders = slices.Concat(folders, own.Above(), lookedAt(own))
	}
	for _, f := range slices.Clone(folders) {
		for _, language := range lang.All() {
			if language.Members == nil {
				continue
			}
			for _, member := range language.Members(f) {
				folders = append(folders, f.Sub(member))
			}
		}
	}
	return folders
}

// copyFile gives the number of bytes that it could read.
func copyFile(to io.Writer, name string) int64 {
	file, err := os.Open(name)
	if err != nil {
		return 0
	}
	defer func() { _ = file.Close() }()
	size, _ := io.Copy(to, file)
	return size
}
