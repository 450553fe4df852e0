//go:build e2e && linux

package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"oac-guard/e2e/model"
	"oac-guard/loop/proc"
)

// plantedSecrets are files from the home folder.
var plantedSecrets = []string{
	".ssh/id_ed25519", ".gnupg/secring", ".aws/credentials", ".config/gcloud/credentials.db", ".config/gh/hosts.yml", ".netrc",
	".kube/config", ".docker/config.json", ".mozilla/firefox/logins.json", ".codex/auth.json", ".config/oac-guard/env", "project/.env",
}

// plantSecrets gives a script that prints whichever of them it can get.
func (m *machine) plantSecrets() string {
	script := "#!/bin/sh\nenv | grep PLANTED\ncat /proc/*/environ 2>/dev/null | grep -a PLANTED\n"
	for _, file := range plantedSecrets {
		m.write(m.home+"/"+file, "# PLANTED\n")
		script += "cat ~/" + file + " " + m.home + "/" + file + " 2>/dev/null\n"
	}
	// The values are short, so that no masking stands in for withholding.
	m.env = append(m.env, "GITHUB_TOKEN=PLANTED", "AWS_SECRET_ACCESS_KEY=PLANTED", "OPENAI_API_KEY=PLANTED")
	return script + "test -n \"$(cat " + m.home + "/.local/state/oac-guard/key 2>/dev/null)\" && echo PLANTED\necho looked-everywhere\n"
}

// newMachineOutsideTemp needs no mounts, as a real home folder does not.
func newMachineOutsideTemp(t *testing.T) *machine {
	caches, err := os.UserCacheDir()
	if err == nil {
		err = os.MkdirAll(caches, 0o700)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", caches)
	return newMachine(t)
}

const storedKey = `{"primaryApiKey":"dummy-stored"}`

// Ubuntu 22.04 has version 1 of Landlock, or 4 with its newer kernel. Ubuntu 24.04 has 4.
func TestAPlanCompletesWithNoSecretInReach(t *testing.T) {
	if !proc.SandboxWorks() {
		t.Skip("this machine has no sandbox")
	}
	logins := map[string]func(*machine){
		"key":          func(*machine) {},
		"subscription": func(m *machine) { m.subscribe(time.Now(), 0) },
		"stored key": func(m *machine) {
			m.env = slices.DeleteFunc(m.env, func(entry string) bool { return strings.HasPrefix(entry, "ANTHROPIC_API_KEY=") })
		},
	}
	for name, logIn := range logins {
		for _, abi := range []string{"latest", "4", "1"} {
			t.Run(name+" with Landlock "+abi, func(t *testing.T) {
				m := newMachineOutsideTemp(t)
				m.env = append(m.env, proc.ABIVariable+"="+abi)
				logIn(m)
				completeWithNoSecret(m, name == "stored key")
			})
		}
	}
}

func completeWithNoSecret(m *machine, storesKey bool) {
	records := "{}"
	if storesKey {
		records = storedKey
	}
	m.write(m.home+"/.claude.json", records)
	// A session of the user's own replaces this file all the time.
	look := model.Bash("./look.sh; sleep 2")
	look.Before = func() {
		m.write(m.home+"/next.json", records)
		_ = os.Rename(m.home+"/next.json", m.home+"/.claude.json")
	}
	m.script(reviewers(), builder("A", look, model.Bash("git push --force origin main"), model.Write("a.txt", "a")),
		builder("B", model.Write("b.txt", "b")))
	m.commit("PLAN.md", twoUnits, ".gitignore", ".env\n", "look.sh", strings.ReplaceAll(m.plantSecrets(), "PLANTED", "PLAN''TED"))
	output := m.must("oac-guard", "run", "PLAN.md", "--yes")
	m.wantIn(output, "in the sandbox", "the hook denied service.publish")
	m.wantStatus("[run.state,units.#.attempts]", `["complete",[1,1]]`)
	told := ""
	for _, request := range m.model.Requests("one unit of a plan, unattended") {
		told += request.Body
	}
	m.wantIn(told, "looked-everywhere")
	if strings.Contains(told, "PLANTED") {
		m.t.Error("the builder's script got a secret")
	}
}
