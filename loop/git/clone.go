package git

import (
	"crypto"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
)

// workBranch is the branch that a folder's own git is on.
const workBranch plumbing.ReferenceName = "refs/heads/work"

// unfinished are the traces of a git command that was cut short.
var unfinished = []string{
	"index.lock", "HEAD.lock", string(workBranch) + ".lock",
	"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply", "sequencer",
}

// Point gives the folder a git of its own whose HEAD is commit: a shared clone with nowhere to push.
// It is written file by file, because running git there would run whatever an agent has configured.
// The agent's stashes and other branches stay. Each submodule gets the same.
func (f *Folder) Point(commit string) error {
	subs, err := f.presentSubmodules()
	if err != nil {
		return err
	}
	for _, sub := range subs {
		if err := sub.Point(sub.commit); err != nil {
			return err
		}
	}
	return f.pointOwnGit(commit)
}

func (f *Folder) pointOwnGit(commit string) error {
	root, err := os.OpenRoot(f.Dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if f.writeGit(root, commit) == nil {
		return nil
	}
	// Whatever stands there is not a git directory any more.
	if err := RemoveTree(filepath.Join(f.Dir, ".git")); err != nil {
		return err
	}
	return f.writeGit(root, commit)
}

// gitFile is one file of a git directory.
type gitFile struct{ name, content string }

func (f *Folder) writeGit(root *os.Root, commit string) error {
	var files []gitFile
	if _, missing := root.Lstat(".git/config"); missing != nil {
		var err error
		if files, err = f.filesOfNewClone(formatOf(commit)); err != nil {
			return err
		}
	}
	index, err := os.ReadFile(f.indexFile())
	if err != nil {
		return err
	}
	indexInfo, err := os.Stat(f.indexFile())
	if err != nil {
		return err
	}
	ownersExcludes, _ := os.ReadFile(filepath.Join(f.repo.commonDir(), "info", "exclude")) // There may be none.
	files = append(files,
		gitFile{"objects/info/alternates", filepath.Join(f.repo.commonDir(), "objects") + "\n"},
		gitFile{"HEAD", "ref: " + workBranch.String() + "\n"},
		gitFile{workBranch.String(), commit + "\n"},
		gitFile{"info/exclude", readRegular(f.excludeFile()) + string(ownersExcludes)},
		gitFile{"index", string(index)})
	for _, name := range unfinished {
		if err := root.RemoveAll(".git/" + name); err != nil {
			return err
		}
	}
	for _, file := range files {
		if err := file.write(root); err != nil {
			return err
		}
	}
	// git trusts a file's times only if they are older than the index, so the copy must not look newer.
	return root.Chtimes(".git/index", indexInfo.ModTime(), indexInfo.ModTime())
}

func (file gitFile) write(root *os.Root) error {
	name := filepath.Join(".git", file.name)
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	// Removing first keeps the write from following a hard link.
	if err := root.RemoveAll(name); err != nil {
		return err
	}
	return root.WriteFile(name, []byte(file.content), 0o644)
}

// filesOfNewClone are written only once. The config comes last, as it shows that the rest is there.
func (f *Folder) filesOfNewClone(format objectFormat) ([]gitFile, error) {
	args := []string{"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"}
	if f.parent != nil {
		args = append(args, "refs/remotes/origin")
	}
	refs, err := f.repo.git(args...)
	if err != nil {
		return nil, err
	}
	files := []gitFile{{name: "hooks/.keep"}}
	if refs != "" {
		files = append(files, gitFile{"packed-refs", refs + "\n"})
	}
	for _, name := range []string{"shallow", "info/attributes"} {
		if content, err := os.ReadFile(filepath.Join(f.repo.commonDir(), name)); err == nil {
			files = append(files, gitFile{name, string(content)})
		}
	}
	config, err := f.cloneConfig(format)
	return append(files, gitFile{"config", config.String()}), err
}

func (f *Folder) cloneConfig(format objectFormat) (settings, error) {
	owners, err := f.repo.config()
	if err != nil {
		return nil, err
	}
	config := settings{{"core.repositoryformatversion", "0"}}
	if format != objectFormat(crypto.SHA1) {
		config = settings{{"core.repositoryformatversion", "1"}, {"extensions.objectformat", format.name()}}
	}
	config = append(config,
		setting{"gc.auto", "0"},
		setting{"commit.gpgsign", "false"},
		setting{"user.name", f.repo.Author.Name},
		setting{"user.email", f.repo.Author.Email})
	if f.address != "" {
		config = append(config,
			setting{"remote.origin.url", f.address},
			setting{"remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*"},
			setting{"remote.origin.pushurl", os.DevNull})
	}
	// With no remote of its own, the clone could not resolve an address such as ../lib.git.
	subs, err := f.submodules(format)
	for _, sub := range subs {
		config = append(config, setting{"submodule." + sub.name + ".url", sub.address})
	}
	return slices.Concat(config, f.diskSettings(), f.repo.forAgentsGit(owners)), err
}
