package guards_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"oac-guard/guards"
)

// projectScript makes ~/shop. Its folder "draft" holds work that is not committed, and "docs" is also the name of a branch.
const projectScript = `
mkdir -p other Documents shop && echo notes >Documents/notes.txt && cd shop
mkdir -p src docs db/__pycache__ draft config testdata .claude .oac-guard
for file in PLAN.md src/main.go src/app.json docs/guide.md db/001.up db/__pycache__/a.pyc testdata/test.key \
	.claude/settings.json .oac-guard/config.toml; do
	echo text >$file
done
printf '.env\nconfig/\n' >.gitignore
git init -q && git add -A && git -c user.name=Owner -c user.email=owner@example.com commit -qm first && git branch docs
printf 'PORT=3000\nDEBUG="true"\nAPI_URL=http://localhost:3000/v1\nNAME=hunter\nPIN=1234\n' >.env
printf 'KEY="first line\nsecond line"\n' >config/.env
echo {} >config/credentials.json && echo work >draft/new.go
`

// project is a repository in a home folder of its own. No command that a test judges in it is run.
type project struct{ home string }

func newProject(t testing.TB) project {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	script := exec.Command("sh", "-ec", projectScript)
	script.Dir = home
	script.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	if output, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return project{home}
}

// session is the project as the user's own session has it.
func (p project) session() *guards.Place {
	return &guards.Place{
		Root:     p.home + "/shop",
		Dir:      p.home + "/shop",
		Plan:     []string{"PLAN.md"},
		Protect:  []string{"db/**"},
		State:    p.home + "/.local/state/oac-guard",
		Data:     p.home + "/.local/share/oac-guard",
		Settings: p.home + "/.config/oac-guard",
		Program:  func() string { return "/usr/bin/oac-guard" },
		Getenv:   func(name string) string { return map[string]string{"HOME": p.home}[name] },
	}
}

// tick is the project as a builder's workspace.
func (p project) tick() *guards.Place {
	place := p.session()
	place.Unattended = true
	place.Touch = []string{"src/**"}
	place.Web = []string{"*.example.test"}
	return place
}

// review is the project as a reviewer has it.
func (p project) review() *guards.Place {
	place := p.tick()
	place.ReadOnly = true
	return place
}
