//go:build e2e && linux

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"oac-guard/loop/proc"
	"oac-guard/loop/sandbox"
	"oac-guard/state/config"
)

// toolchain finds a program's real folder, since a version manager's shim does not work in a new home folder.
func toolchain(t *testing.T, locate string) string {
	found, err := exec.Command("sh", "-c", locate).Output()
	if err != nil {
		t.Skipf("`%s` failed, so the toolchain is missing", locate)
	}
	return filepath.Dir(strings.TrimSpace(string(found)))
}

func TestRealToolsWorkInTheSandbox(t *testing.T) {
	if !proc.SandboxWorks() {
		t.Skip("this machine has no sandbox")
	}
	for name, c := range map[string]struct {
		locate string
		files  map[string]string
		// works must succeed, and strays must be refused a write below ~/elsewhere.
		works, strays string
	}{
		"go": {
			locate: `go version >&2 && echo "$(go env GOROOT)/bin/go"`,
			files: map[string]string{"go.mod": "module a\ngo 1.22\n", "main.go": "package main\nfunc main() {}\n",
				"a_test.go": "package main\nimport \"testing\"\nfunc TestA(t *testing.T) { t.TempDir() }\n"},
			works: "go build ./... && go test ./... && test -f ~/.cache/go-build/README", strays: "GOBIN=~/elsewhere/bin go install .",
		},
		"npm and husky": {
			locate: `npm -v >&2 && node -p process.execPath`,
			files: map[string]string{"package.json": `{"name":"a","scripts":{"prepare":"husky","test":"node --test"}}`,
				"a.test.js": `require("node:test")("a", () => {})`, ".husky/pre-commit": "npm test && touch hooked\n"},
			works: `npm pack --ignore-scripts "$PACKAGE" && npm install --offline --no-audit ./husky-*.tgz && npm ci --offline --no-audit &&
				git add package.json && git -c user.name=a -c user.email=a@example.test commit -m a && test -f hooked`,
			strays: "npm install --offline --global --prefix ~/elsewhere/npm ./husky-*.tgz",
		},
		"python": {
			locate: `python3 -c 'import ensurepip, sys; print(sys.executable)'`,
			files: map[string]string{"test_a.py": "import multiprocessing, tempfile, unittest\nclass T(unittest.TestCase):\n" +
				"  def test(self): multiprocessing.Lock(); tempfile.mkdtemp()\n"},
			works: "python3 -m venv .venv && .venv/bin/pip --version && .venv/bin/python -m unittest", strays: "python3 -m venv ~/elsewhere/venv",
		},
		"cargo": {
			locate: `sysroot=$(rustc --print sysroot) && echo "$sysroot/bin/cargo"`,
			files:  map[string]string{"Cargo.toml": "[package]\nname = 'a'\nversion = '1.0.0'\n", "src/lib.rs": "#[test] fn a() {}"},
			works:  "cargo test", strays: "cargo build --target-dir ~/elsewhere/target",
		},
		"chromium": {
			locate: "command -v chromium",
			files:  map[string]string{"page.html": "<h1>Hello</h1>"},
			works: `chromium --headless --disable-gpu --disable-background-networking $([ "$(id -u)" = 0 ] && echo --no-sandbox) \
				--screenshot=shot.png page.html && head -c 4 shot.png | grep -q PNG`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			path := toolchain(t, c.locate) + ":/usr/bin:/bin"
			env := append(slices.Clone(m.env), "PATH="+path, "PACKAGE="+os.Getenv(packagesVariable)+"/husky", "LANG=C.UTF-8")
			for file, content := range c.files {
				m.write(file, content)
			}
			m.write(m.home+"/elsewhere/mine", "")
			box := sandbox.New(config.Defaults().Sandbox, sandbox.Place{Dir: m.root + "/slot", Env: env})
			spec, err := box.Confine(proc.Spec{Dir: m.project, Temp: m.root + "/tmp", Stdout: m.root + "/output", Timeout: 5 * time.Minute},
				sandbox.Child{Side: sandbox.Gate, Write: []string{m.project}})
			if err != nil {
				t.Fatal(err)
			}
			run := func(script string) (string, bool) {
				spec.Argv = []string{"sh", "-c", script}
				result, err := proc.Run(t.Context(), spec)
				if err != nil {
					t.Fatal(err)
				}
				return m.read(m.root + "/output"), result.OK()
			}
			if output, ok := run(c.works); !ok {
				t.Fatal(output)
			}
			if c.strays == "" {
				return
			}
			output, ok := run(c.strays)
			if advice := box.Refused([]byte(output), spec).String(); ok || !strings.Contains(advice, `write = ["`+m.home+`/elsewhere`) {
				t.Errorf("the advice is %q for:\n%s", advice, output)
			}
		})
	}
}
