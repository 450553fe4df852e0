//go:build e2e && linux

package e2e

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"testing"
)

// morningAgent plans three units, builds each as a file, and resolves a conflict by keeping both sides.
const morningAgent = `#!/bin/sh
cat >/dev/null
case $OAC_ROLE:$OAC_UNIT in
plan*) echo '{"title": "Greet people", "units": [
	{"id": "F1", "title": "Write the greeting", "verify": "grep -q hello greeting"},
	{"id": "F2", "title": "Add a cache", "verify": "test -f F2"},
	{"id": "F3", "title": "Add a farewell", "verify": "test -f F3"}]}' | tr -d '\n\t' ;;
build:F1) echo hello >greeting ;;
build:F*) echo "$OAC_UNIT" >"$OAC_UNIT" ;;
build:*) sed -i '/^[<=>]/d' greeting ;;
*) echo '{"summary": "fine", "findings": []}' ;;
esac
`

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// The owner goes from a request to a merged pull request, and gives no git command.
func TestFromARequestToAMergedPullRequest(t *testing.T) {
	t.Parallel()
	m := newPullMachine(t, "tea")
	m.write(filepath.Join(m.home, "bin", "agent"), morningAgent)
	g := cloneOnGitea(m, filepath.Join(m.home, "key"))
	oac := func(args ...string) string { return m.must("oac-guard", args...) }
	oac("plan", "new", "greet people", "-o", "greet.md")
	oac("run", "greet.md", "--yes", "--pr")
	m.wantIn(oac("show", "F2"), "+F2")
	m.wantIn(oac("reject", "F2", "--reason", "no cache", "--yes"), "next:")
	oac("run")

	// Meanwhile a colleague writes the same file on the server's main.
	g.as("colleague", "POST", "repos/owner/app/contents/greeting", fmt.Sprintf(`{"content": %q}`, encoded("hi\n")))
	m.wantIn(oac("pr"), "conflicts with origin/main in greeting", "oac-guard sync")
	oac("sync")
	m.wantIn(oac("run"), "Updated the pull request", "review and merge")
	g.head(m, "oac/greet")
	g.await("the server's trial merge", func() bool {
		_, status := m.run("tea", "pulls", "merge", "--login", "test", "--repo", "owner/app", "1")
		return status == 0
	})
	m.wantIn(oac("pr"), "is merged")
	m.wantIn(oac("status"), "merged as pull request 1")

	body := g.as("owner", "GET", "repos/owner/app/pulls/1", "").Get("body").Str
	m.wantIn(body, "\n\ngreet people\n\n", "F2 is left out", "no cache")
	if files := g.as("owner", "GET", "repos/owner/app/contents", "").Get("#.name").Raw; files != `["F3","PLAN.md","greeting"]` {
		t.Errorf("main has %s", files)
	}
	m.wantIn(g.as("owner", "GET", "repos/owner/app/contents/greeting", "").Get("content").Str, encoded("hello\nhi\n"))
}
