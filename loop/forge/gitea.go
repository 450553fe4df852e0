package forge

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// gitea is Gitea or Forgejo, through one of tea's logins.
type gitea struct{ login, repo string }

// teaLogin names tea's login for a host, or is "".
func teaLogin(ctx context.Context, host string) string {
	var logins []struct {
		Name    string `json:"name"`
		URL     string `json:"url"`
		SSHHost string `json:"ssh_host"`
		Default string `json:"default"`
	}
	if !hasTea() {
		return ""
	}
	out, _, err := run(ctx, nil, "tea", "logins", "list", "--output", "json")
	if err != nil || json.Unmarshal(out, &logins) != nil {
		return ""
	}
	found := ""
	for _, login := range logins {
		site, err := url.Parse(login.URL)
		isThere := err == nil && slices.Contains([]string{site.Host, site.Hostname(), login.SSHHost}, host)
		if isThere && (found == "" || login.Default == "true") {
			found = login.Name
		}
	}
	return found
}

// hasTea reports whether Gitea's tea has a config. Debian's program of that name is an editor, which must not be started.
func hasTea() bool {
	dir, err := os.UserConfigDir()
	if err != nil {
		return false
	}
	for _, file := range []string{
		filepath.Join(os.Getenv("XDG_CONFIG_HOME"), "tea", "config.yml"),
		filepath.Join(dir, "tea", "config.yml"),
		filepath.Join(os.Getenv("HOME"), ".tea", "tea.yml"),
	} {
		if _, err := os.Stat(file); err == nil && filepath.IsAbs(file) {
			return true
		}
	}
	return false
}

func (g gitea) request(ctx context.Context, method, path string, body any) ([]byte, error) {
	dir, err := os.MkdirTemp("", "oac-tea-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	fields, err := asFields(body, dir)
	if err != nil {
		return nil, err
	}
	args := slices.Concat([]string{"api", "--login", g.login, "--repo", g.repo, "--include", "--method", method}, fields, []string{path})
	answer, headers, err := run(ctx, nil, "tea", args...)
	if err != nil {
		return nil, fmt.Errorf("%w (it needs tea 0.12 or later)", err)
	}
	// tea exits with 0 whatever the answer, whose first line is like "HTTP/1.1 404 Not Found".
	var version string
	var status int
	_, statusLine, _ := bytes.Cut(headers, []byte("HTTP/"))
	if _, err := fmt.Sscan(string(statusLine), &version, &status); err != nil || status/100 != 2 {
		return nil, newRefusal(status, answer)
	}
	return answer, nil
}

// asFields gives tea's options for a body of texts. Each goes through a file, as tea would split it at commas.
func asFields(body any, dir string) ([]string, error) {
	data, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	var texts map[string]string
	if err := json.Unmarshal(data, &texts); err != nil {
		return nil, err
	}
	var options []string
	for name, text := range texts {
		file := filepath.Join(dir, name)
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			return nil, err
		}
		options = append(options, "--Field", name+"=@"+file)
	}
	return options, nil
}

func (gitea) pageSize() string { return "limit=50" }

func (gitea) openFrom(Head) string { return "state=open" }

// draftPrefix in its title is what makes a pull request a draft.
const draftPrefix = "WIP: "

func (gitea) draft(proposal *newPull) { proposal.Title = draftPrefix + proposal.Title }

func (gitea) setDraft(ctx context.Context, f Forge, pull Pull, draft bool) error {
	title := strings.TrimPrefix(pull.Title, draftPrefix)
	if draft {
		title = draftPrefix + title
	}
	return f.edit(ctx, pull, pullEdit{Title: title})
}

func (gitea) checkRuns(context.Context, Forge, string) ([]Check, error) { return nil, nil }

func (gitea) lineComments(ctx context.Context, f Forge, number int, reviews []remark) ([]remark, error) {
	type onLine struct {
		remark
		Position int `json:"position"`
	}
	var comments []remark
	for _, review := range reviews {
		if !review.isSubmitted() {
			continue
		}
		some, err := ask[[]onLine](ctx, f, "GET", f.path("pulls/%d/reviews/%d/comments", number, review.ID), nil)
		if err != nil {
			return nil, err
		}
		for _, comment := range some {
			comment.Line = comment.Position
			comments = append(comments, comment.remark)
		}
	}
	return comments, nil
}

// mayWrite asks about the user if this login may, which takes an admin. Others can only list who may be assigned work.
func (gitea) mayWrite(ctx context.Context, f Forge, login string) (bool, error) {
	type access struct {
		Permission string `json:"permission"`
	}
	answer, err := ask[access](ctx, f, "GET", f.path("collaborators/%s/permission", url.PathEscape(login)), nil)
	if err == nil {
		return slices.Contains([]string{"write", "admin", "owner"}, answer.Permission), nil
	}
	writers, err := ask[[]user](ctx, f, "GET", f.path("assignees"), nil)
	return slices.Contains(writers, user{Login: login}), err
}
