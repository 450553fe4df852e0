// Package forge owns what oac-guard asks of GitHub and Gitea. It asks through their own programs, gh and tea, and so
// under the owner's login, of which it sees nothing.
package forge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"time"
)

// Forge is one repository on a forge.
type Forge struct {
	Address
	api api
}

// api is what differs between forges. The rest of their REST interfaces is alike.
type api interface {
	// request sends a JSON body, if there is one, and gives the answer. An answer other than success is a *refusal.
	request(ctx context.Context, method, path string, body any) ([]byte, error)
	// pageSize is the query that asks for the most items at once.
	pageSize() string
	// openFrom is a query that narrows the open pull requests down to those from a branch, as far as the forge can.
	openFrom(head Head) string
	draft(proposal *newPull)
	setDraft(ctx context.Context, f Forge, pull Pull, draft bool) error
	checkRuns(ctx context.Context, f Forge, commit string) ([]Check, error)
	lineComments(ctx context.Context, f Forge, number int, reviews []remark) ([]remark, error)
	mayWrite(ctx context.Context, f Forge, user string) (bool, error)
}

// Address is where a git remote lies.
type Address struct {
	// Host has a port only if the remote is reached by HTTP.
	Host        string
	Owner, Name string
}

// ParseAddress reads https://host/owner/name.git, ssh://git@host:22/owner/name and git@host:owner/name.git.
func ParseAddress(remote string) (address Address, ok bool) {
	host, path, isShort := strings.Cut(remote, ":")
	if strings.Contains(remote, "://") {
		parsed, err := url.Parse(remote)
		if err != nil {
			return address, false
		}
		host = parsed.Hostname()
		if strings.HasPrefix(parsed.Scheme, "http") {
			host = parsed.Host
		}
		path = parsed.Path
	} else if !isShort || strings.Contains(host, "/") {
		return address, false
	}
	address.Host = strings.ToLower(host[strings.LastIndexByte(host, '@')+1:])
	parts := strings.Split(strings.TrimSuffix(strings.Trim(path, "/"), ".git"), "/")
	if address.Host == "" || len(parts) < 2 {
		return address, false
	}
	address.Owner = parts[len(parts)-2]
	address.Name = parts[len(parts)-1]
	return address, true
}

// Find gives the forge at an address, if tea or gh is logged in there.
func Find(ctx context.Context, address Address) (Forge, bool) {
	if login := teaLogin(ctx, address.Host); login != "" {
		return Forge{Address: address, api: gitea{login: login, repo: address.Owner + "/" + address.Name}}, true
	}
	host := strings.TrimPrefix(address.Host, "ssh.")
	// This asks no server. The token that it prints is dropped.
	if _, _, err := run(ctx, nil, "gh", "auth", "token", "--hostname", host); err == nil {
		return Forge{Address: address, api: github{host: host}}, true
	}
	return Forge{}, false
}

// refusal is an HTTP answer other than success.
type refusal struct {
	status int
	said   string
}

func (r *refusal) Error() string { return fmt.Sprintf("the forge answered %d: %s", r.status, r.said) }

func newRefusal(status int, answer []byte) error {
	return &refusal{status: status, said: fmt.Sprintf("%.300s", bytes.TrimSpace(answer))}
}

func isNotFound(err error) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.status == 404
}

// run starts one of the two programs away from any repository, so that no file of a project steers it.
func run(ctx context.Context, stdin []byte, program string, args ...string) (stdout, stderr []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	var out, said bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.Env = append(os.Environ(), "NO_COLOR=1", "CLICOLOR_FORCE=0", "GH_FORCE_TTY=", "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1")
	cmd.Stdin = bytes.NewReader(stdin)
	cmd.Stdout = &out
	cmd.Stderr = &said
	if err = cmd.Run(); err != nil {
		err = fmt.Errorf("%s failed (%w): %.300s", program, err, bytes.TrimSpace(said.Bytes()))
	}
	return out.Bytes(), said.Bytes(), err
}

func (f Forge) path(format string, args ...any) string {
	return fmt.Sprintf("repos/%s/%s/", url.PathEscape(f.Owner), url.PathEscape(f.Name)) + fmt.Sprintf(format, args...)
}

// ask makes a request and reads its answer. An answer that is not what was asked for is an error, and never "none".
func ask[T any](ctx context.Context, f Forge, method, path string, body any) (T, error) {
	var answer T
	data, err := f.api.request(ctx, method, path, body)
	if err != nil {
		return answer, err
	}
	if err := json.Unmarshal(data, &answer); err != nil {
		return answer, fmt.Errorf("cannot read the forge's answer to %s: %w", path, err)
	}
	return answer, nil
}

// maxPages bounds a list that never ends.
const maxPages = 100

// askPages reads a whole list, of which each page is a P that holds some items.
func askPages[P, T any](ctx context.Context, f Forge, path string, itemsOf func(P) []T) ([]T, error) {
	joint := "?"
	if strings.Contains(path, "?") {
		joint = "&"
	}
	var all []T
	var last json.RawMessage
	for number := 1; number <= maxPages; number++ {
		raw, err := ask[json.RawMessage](ctx, f, "GET", fmt.Sprintf("%s%s%s&page=%d", path, joint, f.api.pageSize(), number), nil)
		if err != nil {
			return nil, err
		}
		var page P
		if err := json.Unmarshal(raw, &page); err != nil {
			return nil, fmt.Errorf("cannot read the forge's answer to %s: %w", path, err)
		}
		// A server may give less than was asked for, so only an empty page is the end. Some lists have no pages at all.
		if len(itemsOf(page)) == 0 || bytes.Equal(raw, last) {
			return all, nil
		}
		all = append(all, itemsOf(page)...)
		last = raw
	}
	return nil, fmt.Errorf("the forge's list %s has more than %d pages", path, maxPages)
}

func askList[T any](ctx context.Context, f Forge, path string) ([]T, error) {
	return askPages(ctx, f, path, func(page []T) []T { return page })
}
