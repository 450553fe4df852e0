package git

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// copyObjects brings in some commits from another git directory, with all that they need. That directory is only
// read as a heap of objects: its config and hooks count for nothing, and each object is hashed anew.
func (r *Repo) copyObjects(fromGitDir string, commits []string) error {
	pack, err := os.CreateTemp("", "oac-pack-")
	if err != nil {
		return err
	}
	defer func() { _ = pack.Close() }()
	_ = os.Remove(pack.Name()) // It lasts for as long as it is open.
	borrow := []string{"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + quoted(filepath.Join(fromGitDir, "objects"))}
	if err := r.writePack(pack, commits, "--all", borrow); err != nil {
		return err
	}
	if _, err := pack.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return r.readPack(pack)
}

// writePack packs the objects that some commits need, and that known does not reach.
func (r *Repo) writePack(to io.Writer, commits []string, known string, env []string) error {
	wanted := strings.NewReader(strings.Join(commits, "\n") + "\n")
	objects, err := r.do(call{args: []string{"rev-list", "--objects", "--stdin", "--not", known}, stdin: wanted, env: env})
	if err != nil {
		return err
	}
	if objects != "" {
		objects += "\n"
	}
	_, err = r.do(call{args: []string{"pack-objects", "--quiet", "--stdout"}, stdin: strings.NewReader(objects), stdout: to, env: env})
	return err
}

func (r *Repo) readPack(pack io.Reader) error {
	_, err := r.do(call{args: []string{"index-pack", "--stdin"}, stdin: pack})
	return err
}

// initStore makes the repository, as a bare one whose history ends where that of its first source does.
func (r *Repo) initStore(format objectFormat, source string) error {
	if err := os.MkdirAll(filepath.Dir(r.GitDir), 0o700); err != nil {
		return err
	}
	// Another slot may be making it too, so it takes its name only when it is whole.
	draft, err := os.MkdirTemp(filepath.Dir(r.GitDir), "new-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	err = outside(context.Background(), draft, "init", "--quiet", "--bare", "--template=", "--object-format="+format.name())
	if err != nil {
		return err
	}
	if shallow := readRegular(filepath.Join(source, "shallow")); shallow != "" {
		if err := os.WriteFile(filepath.Join(draft, "shallow"), []byte(shallow), 0o600); err != nil {
			return err
		}
	}
	if err := os.Rename(draft, r.GitDir); err != nil && !exists(r.GitDir) {
		return err
	}
	return nil
}

// Shelve keeps a commit safe from `git gc` in a file, with all of it that base lacks. That is for the owner's
// uncommitted files, which under a ref would show in their log and could be pushed.
func (r *Repo) Shelve(commit, base, path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	err = r.writePack(file, []string{commit}, base, nil)
	return errors.Join(err, file.Close())
}

// Unshelve brings a commit back from its file if git has dropped it, and reports whether it is there now.
func (r *Repo) Unshelve(commit, path string) bool {
	if r.Resolve(commit) != "" {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	return r.readPack(file) == nil && r.Resolve(commit) != ""
}
