package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// Objects reads many files through one git. Its first error stays, and Close gives it.
type Objects struct {
	cmd      *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
	stop     context.CancelFunc
	err      error
}

// objectInfo is what git says of an object. It is zero for one that is missing.
type objectInfo struct {
	id   string
	kind string
	size int64
}

// Objects must be closed.
func (r *Repo) Objects() *Objects {
	ctx, stop := context.WithCancel(context.Background())
	o := &Objects{cmd: r.command(ctx, call{args: []string{"cat-file", "--batch-command"}}), stop: stop}
	o.err = o.start()
	return o
}

func (o *Objects) start() error {
	requests, err := o.cmd.StdinPipe()
	if err != nil {
		return err
	}
	answers, err := o.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	o.requests = requests
	o.answers = bufio.NewReader(answers)
	return o.cmd.Start()
}

// Read gives the object that name stands for, such as an ID or "commit:path", and its size.
// The content is nil if there is no such file, or if it is larger than limit.
func (o *Objects) Read(name string, limit int64) (data []byte, size int64) {
	info := o.request("info", name)
	if info.kind != plumbing.BlobObject.String() || info.size > limit {
		return nil, info.size
	}
	o.request("contents", name)
	if o.err != nil {
		return nil, info.size
	}
	// A line break follows the content.
	data = make([]byte, info.size+1)
	_, o.err = io.ReadFull(o.answers, data)
	return data[:info.size], info.size
}

// Has reports whether a commit has a file or a folder at path.
func (o *Objects) Has(commit, path string) bool { return o.request("info", commit+":"+path).kind != "" }

// Tree is the ID of a commit's tree.
func (o *Objects) Tree(commit string) string { return o.request("info", commit+"^{tree}").id }

func (o *Objects) request(command, name string) objectInfo {
	var info objectInfo
	if o.err != nil || strings.Contains(name, "\n") {
		return info
	}
	if _, o.err = fmt.Fprintf(o.requests, "%s %s\n", command, name); o.err != nil {
		return info
	}
	var header string
	header, o.err = o.answers.ReadString('\n')
	if !strings.HasSuffix(header, " missing\n") {
		_, _ = fmt.Sscan(header, &info.id, &info.kind, &info.size)
	}
	return info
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
