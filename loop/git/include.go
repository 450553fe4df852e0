package git

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
)

// Included lists the checkout's ignored files that its .worktreeinclude names.
func (r *Repo) Included() ([]string, error) {
	list := filepath.Join(r.Root, ".worktreeinclude")
	if !exists(list) {
		return nil, nil
	}
	named, err := r.git("ls-files", "-z", "--others", "--ignored", "--exclude-from="+list)
	if err != nil {
		return nil, err
	}
	out, err := r.git("ls-files", "-z", "--others", "--ignored", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	ignored := fields(out)
	slices.Sort(ignored)
	return slices.DeleteFunc(fields(named), func(path string) bool {
		_, found := slices.BinarySearch(ignored, path)
		return !found
	}), nil
}

// include copies the files of Included. It follows links, so that none leads from the folder into the checkout.
func (f *Folder) include() error {
	paths, err := f.repo.Included()
	if err != nil {
		return err
	}
	for _, path := range paths {
		if err := copyFile(filepath.Join(f.repo.Root, path), filepath.Join(f.Dir, path)); err != nil {
			return err
		}
	}
	return f.Ignore(paths)
}

func copyFile(from, to string) error {
	info, err := os.Stat(from)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
