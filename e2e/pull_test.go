//go:build e2e && linux

package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

// forgesVariable names the folder that holds gitea, tea and gh.
const forgesVariable = "OAC_E2E_FORGES"

// forgeProgram is the path of one of them. The test is skipped without it.
func forgeProgram(t *testing.T, name string) string {
	path := filepath.Join(os.Getenv(forgesVariable), name)
	if _, err := os.Stat(path); err != nil || !filepath.IsAbs(path) {
		t.Skipf("%s is missing; `make e2e` installs it with micromamba", name)
	}
	return path
}

// pullAgent builds a plan's unit as a file of its name. For any other it keeps its brief as a file.
const pullAgent = `#!/bin/sh
case $OAC_ROLE:$OAC_UNIT in
build:[AB]) cat >/dev/null; echo "$OAC_UNIT" >"$OAC_UNIT.txt" ;;
build:*) grep '^ *> ' >>answered.txt ;;
*) cat >/dev/null; echo '{"summary": "fine, @everyone", "findings": []}' ;;
esac
`

const pullPlan = `# Two files, for a test

Write them, and close #1.

- [ ] A: implement — Write A
  - verify: ` + "`test -f A.txt`" + `
- [ ] B: implement — Write B
`

// newPullMachine has a committed plan, a scripted agent, and one forge's program on its PATH.
func newPullMachine(t *testing.T, program string) *machine {
	path := forgeProgram(t, program)
	m := newMachine(t)
	bin := filepath.Join(m.home, "bin")
	m.write(filepath.Join(bin, "agent"), pullAgent)
	if err := os.Symlink(path, filepath.Join(bin, program)); err != nil {
		t.Fatal(err)
	}
	m.env[0] = "PATH=" + bin + ":" + os.Getenv(binVariable) + ":/usr/bin:/bin"
	m.write(filepath.Join(m.home, ".config/oac-guard/config.toml"), "[agent]\nhost = 'command'\ncommand = ['"+bin+"/agent']\n")
	m.must("git", "config", "--global", "user.name", "Owner")
	m.must("git", "config", "--global", "user.email", "owner@example.test")
	m.commit("PLAN.md", pullPlan)
	return m
}
