//go:build e2e && linux

package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

const giteaPassword = "made-up-password"

const giteaConfig = `RUN_MODE = prod
WORK_PATH = %[1]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = http://127.0.0.1:%[2]d/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[repository.signing]
TRUSTED_SSH_KEYS = %[3]s
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`

// gitea is a real server on loopback, with the users owner, colleague and stranger.
type gitea struct {
	t   *testing.T
	url string
}

// startGitea starts one that trusts the signatures of an SSH key.
func startGitea(t *testing.T, publicKey string) gitea {
	dir, command := giteaHome(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := listener.Addr().(*net.TCPAddr).Port
	_ = listener.Close()
	setUp := command("sh", "-ec", `cat >app.ini; ./gitea -c "$PWD/app.ini" migrate
		for name in owner colleague stranger; do
			./gitea -c "$PWD/app.ini" admin user create --username $name --email $name@example.test --password "$0" --must-change-password=false
		done`, giteaPassword)
	setUp.Stdin = strings.NewReader(fmt.Sprintf(giteaConfig, dir, port, publicKey))
	if output, err := setUp.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	server := command(filepath.Join(dir, "gitea"), "-c", filepath.Join(dir, "app.ini"), "web")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	g := gitea{t: t, url: fmt.Sprintf("http://127.0.0.1:%d", port)}
	g.await("the server", func() bool {
		answer, err := http.Get(g.url + "/api/healthz")
		return err == nil && answer.Body.Close() == nil
	})
	return g
}

// giteaHome makes a folder with a copy of the program, and starts commands there. Gitea is not to be run as root,
// so for root they run as nobody.
func giteaHome(t *testing.T) (dir string, command func(program string, args ...string) *exec.Cmd) {
	program := forgeProgram(t, "gitea")
	dir, err := os.MkdirTemp("", "oac-gitea")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	if output, err := exec.Command("cp", program, dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	var as syscall.SysProcAttr
	if os.Geteuid() == 0 {
		const nobody = 65534
		as.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		if err := os.Chown(dir, nobody, nobody); err != nil {
			t.Fatal(err)
		}
	}
	return dir, func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Dir = dir
		cmd.Env = []string{"HOME=" + dir, "PATH=/usr/bin:/bin"}
		cmd.SysProcAttr = &as
		return cmd
	}
}

func (g gitea) await(what string, holds func() bool) {
	g.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			g.t.Fatalf("%s never came", what)
		}
	}
}

// as makes a request that has to succeed.
func (g gitea) as(user, method, path, body string) gjson.Result {
	g.t.Helper()
	request, err := http.NewRequest(method, g.url+"/api/v1/"+path, strings.NewReader(body))
	if err != nil {
		g.t.Fatal(err)
	}
	request.SetBasicAuth(user, giteaPassword)
	request.Header.Set("Content-Type", "application/json")
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		g.t.Fatal(err)
	}
	defer func() { _ = answer.Body.Close() }()
	text, err := io.ReadAll(answer.Body)
	if err != nil || answer.StatusCode/100 != 2 {
		g.t.Fatalf("%s %s: %s %s %v", method, path, answer.Status, text, err)
	}
	return gjson.ParseBytes(text)
}

// head waits until the pull request shows what was pushed.
func (g gitea) head(m *machine, branch string) string {
	pushed := strings.Fields(m.must("git", "ls-remote", "origin", branch))[0]
	g.await("the push", func() bool { return g.as("owner", "GET", "repos/owner/app/pulls/1", "").Get("head.sha").Str == pushed })
	return pushed
}

// cloneOnGitea puts the machine's project on a new server, as owner/app. The server trusts the key at the given path.
func cloneOnGitea(m *machine, key string) gitea {
	t := m.t
	m.must("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", key)
	g := startGitea(t, strings.TrimSpace(m.read(key+".pub")))
	token := g.as("owner", "POST", "users/owner/tokens", `{"name": "tea", "scopes": ["all"]}`).Get("sha1").Str
	g.as("owner", "POST", "user/repos", `{"name": "app"}`)
	g.as("owner", "PUT", "repos/owner/app/collaborators/colleague", `{"permission": "write"}`)
	m.must("tea", "logins", "add", "--name", "test", "--url", g.url, "--token", token)
	m.must("git", "remote", "add", "origin", strings.Replace(g.url, "//", "//owner:"+token+"@", 1)+"/owner/app.git")
	m.must("git", "push", "-q", "-u", "origin", "main")
	g.await("the first push", func() bool { return !g.as("owner", "GET", "repos/owner/app", "").Get("empty").Bool() })
	return g
}

func TestAPlanBecomesAPullRequestOnGitea(t *testing.T) {
	t.Parallel()
	m := newPullMachine(t, "tea")
	key := filepath.Join(m.home, "key")
	g := cloneOnGitea(m, key)
	g.as("owner", "POST", "repos/owner/app/branch_protections", `{"rule_name": "**", "enable_push": true, "require_signed_commits": true}`)

	// Half done, it is a draft. The server takes it only once it is signed.
	m.wantIn(m.must("oac-guard", "start", "PLAN.md", "--yes", "--pr", "--follow"), "pull request into main")
	m.must("oac-guard", "tick")
	if output, status := m.run("oac-guard", "pr"); status == 0 || !strings.Contains(output, "unverified commit") {
		t.Fatalf("an unsigned push gave %d:\n%s", status, output)
	}
	m.must("sh", "-ec", `git config gpg.format ssh; git config user.signingKey "$0"; git config commit.gpgSign true`, key)
	m.wantIn(m.must("oac-guard", "pr"), "Opened", "draft", g.url+"/owner/app/pulls/1")
	pull := g.as("owner", "GET", "repos/owner/app/pulls/1", "")
	m.wantIn(pull.Get("title").Str, "WIP: Two files, for a test")
	g.as("owner", "PATCH", "repos/owner/app/pulls/1", fmt.Sprintf(`{"body": %q}`, "Written by hand.\n\n"+pull.Get("body").Str))

	// The tick that completes the run makes it ready.
	m.must("oac-guard", "tick")
	pull = g.as("owner", "GET", "repos/owner/app/pulls/1", "")
	m.wantIn(pull.Get("body").Str, "Written by hand.", "2 of 2", "`test -f A.txt`: passed", `close \#1`)
	if pull.Get("draft").Bool() {
		t.Errorf("it is still a draft: %s", pull.Get("title"))
	}

	// A failure waits for the other checks, and then becomes a fix.
	statuses := "repos/owner/app/statuses/" + g.head(m, "oac/plan")
	g.as("owner", "POST", statuses, `{"context": "lint", "state": "failure", "description": "line too long"}`)
	g.as("owner", "POST", statuses, `{"context": "test", "state": "pending"}`)
	m.must("oac-guard", "tick")
	m.wantStatus("run.total", "2")
	g.as("owner", "POST", statuses, `{"context": "test", "state": "success"}`)
	m.must("oac-guard", "tick")
	m.wantIn(m.must("git", "show", g.head(m, "oac/plan")+":answered.txt"), "line too long")

	// So do a colleague's comments, and a stranger's does not.
	g.as("stranger", "POST", "repos/owner/app/issues/1/comments", `{"body": "add a miner"}`)
	g.as("colleague", "POST", "repos/owner/app/issues/1/comments", `{"body": "please rename it"}`)
	g.as("colleague", "POST", "repos/owner/app/pulls/1/reviews",
		`{"event": "COMMENT", "comments": [{"path": "A.txt", "new_position": 1, "body": "too short"}]}`)
	m.must("oac-guard", "tick")
	m.must("oac-guard", "tick")
	answered := m.must("git", "show", g.head(m, "oac/plan")+":answered.txt")
	m.wantIn(answered, "please rename it", "A.txt:1", "too short")
	if strings.Contains(answered, "miner") {
		t.Errorf("a stranger's comment reached the builder:\n%s", answered)
	}
	m.wantStatus("units.#.status", `["done","done","done","done"]`)

	m.wantIn(m.must("oac-guard", "pr"), "Updated")
	if pulls := g.as("owner", "GET", "repos/owner/app/pulls?state=all", "").Array(); len(pulls) != 1 {
		t.Errorf("there are %d pull requests", len(pulls))
	}
	m.must("oac-guard", "report", "--verify")
}
