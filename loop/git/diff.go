package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"oac-guard/state"
)

// Change is one file before and after. Either side may be absent.
type Change struct{ Old, New Entry }

// Diff is what a commit changed.
type Diff struct {
	Changes []Change
	Size    state.DiffSize
}

// Diff compares two commits, and follows renames.
func (r *Repo) Diff(work state.Work) (diff Diff, err error) {
	if !work.Changed() {
		return diff, nil
	}
	out, err := r.git("diff-tree", "-r", "-z", "-M", "--raw", "--shortstat", "--ignore-submodules=none", work.Base, work.Commit)
	rest := fields(out)
	for len(rest) > 1 && strings.HasPrefix(rest[0], ":") {
		meta := strings.Fields(rest[0][1:]) // old mode, new mode, old ID, new ID, status
		change := Change{Entry{rest[1], modeOf(meta[0]), meta[2]}, Entry{rest[1], modeOf(meta[1]), meta[3]}}
		rest = rest[2:]
		switch meta[4][0] {
		case 'A':
			change.Old = Entry{}
		case 'D':
			change.New = Entry{}
		case 'R':
			change.New.Path, rest = rest[0], rest[1:]
		}
		diff.Changes = append(diff.Changes, change)
	}
	diff.Size.Files = len(diff.Changes)
	for part := range strings.SplitSeq(strings.Join(rest, ""), ",") {
		number, what, _ := strings.Cut(strings.TrimSpace(part), " ")
		if n, _ := strconv.Atoi(number); strings.HasPrefix(what, "insertion") {
			diff.Size.Added = n
		} else if strings.HasPrefix(what, "deletion") {
			diff.Size.Removed = n
		}
	}
	return diff, err
}

// WritePatch writes the whole diff, after a table of its files, to a file. The attributes are the checkout's,
// so that a candidate cannot hide a file by calling it binary.
func (r *Repo) WritePatch(work state.Work, path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	cmd := r.command(ctx, call{args: []string{"diff-tree", "-r", "-M", "--patch", "--stat=200", "--no-ext-diff", "--no-textconv",
		"--ignore-submodules=none", work.Base, work.Commit}})
	cmd.Stdout = file
	_, err = output(cmd, "diff-tree")
	return errors.Join(err, file.Close())
}

// Objects reads many files through one git. Its first error stays, and Close gives it.
type Objects struct {
	repo *Repo
	cmd  *exec.Cmd
	ask  io.WriteCloser
	out  *bufio.Reader
	stop context.CancelFunc
	err  error
}

// Objects must be closed.
func (r *Repo) Objects() *Objects {
	o := &Objects{repo: r}
	o.err = o.start()
	return o
}

// Read gives the object that name stands for, such as an ID or "commit:path", and its size.
// The content is nil if there is no such file, or if it is larger than limit.
func (o *Objects) Read(name string, limit int64) (data []byte, size int64) {
	kind, _, size := o.request("info", name)
	if kind != "blob" || size > limit {
		return nil, size
	}
	if o.request("contents", name); o.err != nil {
		return nil, size
	}
	data = make([]byte, size+1)
	_, o.err = io.ReadFull(o.out, data)
	return data[:size], size
}

// Has reports whether a commit has a file or a folder at path.
func (o *Objects) Has(commit, path string) bool {
	kind, _, _ := o.request("info", commit+":"+path)
	return kind != ""
}

// Tree is the ID of a commit's tree.
func (o *Objects) Tree(commit string) string {
	_, id, _ := o.request("info", commit+"^{tree}")
	return id
}

func (o *Objects) request(command, name string) (kind, id string, size int64) {
	if o.err != nil || strings.Contains(name, "\n") {
		return "", "", 0
	}
	if _, o.err = fmt.Fprintf(o.ask, "%s %s\n", command, name); o.err != nil {
		return "", "", 0
	}
	var header string
	if header, o.err = o.out.ReadString('\n'); strings.HasSuffix(header, " missing\n") {
		return "", "", 0
	}
	_, _ = fmt.Sscan(header, &id, &kind, &size)
	return kind, id, size
}

func (o *Objects) start() (err error) {
	ctx, stop := context.WithCancel(context.Background())
	o.cmd, o.stop = o.repo.command(ctx, call{args: []string{"cat-file", "--batch-command"}}), stop
	if o.ask, err = o.cmd.StdinPipe(); err != nil {
		return err
	}
	out, err := o.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	o.out = bufio.NewReader(out)
	return o.cmd.Start()
}

// Close ends the git.
func (o *Objects) Close() error {
	o.stop()
	_ = o.cmd.Wait() // It was just killed, or never started.
	if o.err != nil {
		return fmt.Errorf("git cat-file failed (it needs git 2.38 or later): %w", o.err)
	}
	return nil
}

// Paths names each changed file once.
func (d Diff) Paths() []string {
	paths := make([]string, len(d.Changes))
	for i, c := range d.Changes {
		paths[i] = cmp.Or(c.New.Path, c.Old.Path)
	}
	return paths
}
