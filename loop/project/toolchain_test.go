//go:build e2e

package project

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"oac-guard/guards/lang"
)

func shell(dir, command string) (string, error) {
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "CI=1", "GIT_CONFIG_GLOBAL=/dev/null")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// The tests of each project with a "needs" line pass only while the file "answer" holds 42.
func TestCommandsWorkWithTheRealToolchains(t *testing.T) {
	for _, c := range cases(t) {
		if c.needs != "" {
			t.Run(c.name, func(t *testing.T) { play(t, c) })
		}
	}
}

func play(t *testing.T, c *projectCase) {
	dir := t.TempDir()
	if _, err := shell(dir, c.needs); err != nil {
		t.Skipf("needs `%s`", c.needs)
	}
	must := func(command string) string {
		t.Helper()
		out, err := shell(dir, command)
		if err != nil {
			t.Fatalf("%s: %v\n%s", command, err, out)
		}
		return out
	}
	ignored := append(lang.Byproducts(), ".yarn", ".pnp.*")
	for name := range c.files {
		ignored = append(ignored, lang.OutputsBeside(name)...)
	}
	c.files.write(t, dir)
	files{"answer": "42", ".gitignore": strings.Join(ignored, "\n")}.write(t, dir)
	must(c.prepare)
	must("git init -q && git add -A && git clean -qxdff")

	found := Detect(dir)
	for _, command := range append(found.Setup, found.Checks...) {
		must(command)
	}
	if left := must("git ls-files --modified --others --exclude-standard"); left != "" {
		t.Errorf("%v changed:\n%s", found.Checks, left)
	}
	files{"answer": "7"}.write(t, dir)
	if _, err := shell(dir, strings.Join(found.Checks, " && ")); err == nil {
		t.Errorf("%v passes a broken project", found.Checks)
	}
}
