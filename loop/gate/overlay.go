package gate

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"oac-guard/guards/evidence"
)

// layOverlay puts an overlay on a folder, and follows no link out of it.
func layOverlay(overlay evidence.Overlay, dir string, stamp time.Time) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, path := range overlay.Delete {
		if err := root.RemoveAll(path); err != nil {
			return err
		}
		removeEmptyFolders(root, filepath.Dir(path))
	}
	for _, file := range overlay.Write {
		if err := replaceFile(root, file, stamp); err != nil {
			return err
		}
	}
	return nil
}

// removeEmptyFolders leaves the folder as git would.
func removeEmptyFolders(root *os.Root, dir string) {
	for dir != "." && root.Remove(dir) == nil {
		dir = filepath.Dir(dir)
	}
}

func replaceFile(root *os.Root, file evidence.Content, stamp time.Time) error {
	if err := makeFolders(root, filepath.Dir(file.Path)); err != nil {
		return err
	}
	if err := root.RemoveAll(file.Path); err != nil {
		return err
	}
	if file.Mode == filemode.Symlink {
		return root.Symlink(string(file.Data), file.Path)
	}
	if err := root.WriteFile(file.Path, file.Data, fs.FileMode(file.Mode).Perm()); err != nil {
		return err
	}
	return root.Chtimes(file.Path, stamp, stamp)
}

// makeFolders replaces a file or a link that the candidate put where the base had a folder.
func makeFolders(root *os.Root, dir string) error {
	if dir == "." {
		return nil
	}
	if err := makeFolders(root, filepath.Dir(dir)); err != nil {
		return err
	}
	if info, err := root.Lstat(dir); err == nil && info.IsDir() {
		return nil
	}
	if err := root.RemoveAll(dir); err != nil {
		return err
	}
	return root.Mkdir(dir, 0o755)
}
