package guards_test

import (
	"strings"
	"testing"

	"oac-guard/guards"
	"oac-guard/state/config"
)

func TestWhereNobodyCanBeAskedAnObjectionIsADenial(t *testing.T) {
	p := newProject(t)
	call := guards.Call{Shell: "cat .env"}
	inSession := guards.Judge(p.session(), call).Answer
	inTick := guards.Judge(p.tick(), call).Answer
	if inSession != guards.Ask || inTick != guards.Deny {
		t.Errorf("got %s and %s", inSession, inTick)
	}
}

func TestTheConfigLoosensAllButTheGuardsOwnRules(t *testing.T) {
	place := newProject(t).session()
	place.Config = config.Guard{
		Lift:  []string{"git.skip-hooks", "guard.removal"},
		Allow: []config.Exception{{Command: "git push --force origin scratch", Rule: "git.force-push"}},
		Rules: []config.Rule{{ID: "ours.deploy", Command: "make deploy"}},
	}
	for command, want := range map[string]string{
		"git commit --no-verify":          "",
		"rm -rf .claude":                  "guard.removal",
		"git push --force origin scratch": "",
		"git push --force origin main":    "git.force-push",
		"time make deploy ENV=prod":       "ours.deploy",
		"make deploy-docs":                "",
	} {
		if got := guards.Judge(place, guards.Call{Shell: command}).ID; got != want {
			t.Errorf("%q gives %q, want %q", command, got, want)
		}
	}
}

func TestAMessageHoldsNoSecret(t *testing.T) {
	call := guards.Call{Shell: "psql postgres://me:hunter2@localhost/shop -c 'drop table users'"}
	message := guards.Judge(newProject(t).session(), call).Message()
	if !strings.Contains(message, "drop table") || strings.Contains(message, "hunter2") {
		t.Error(message)
	}
}

func FuzzShell(f *testing.F) {
	p := newProject(f)
	for _, c := range ruleCases {
		for _, trial := range c.fires {
			f.Add(trial.name)
		}
	}
	f.Fuzz(func(t *testing.T, command string) {
		d := guards.Judge(p.tick(), guards.Call{Shell: command})
		namesSafeWay := d.Answer == 0 || d.Instead != ""
		if d.Answer == guards.Ask || !namesSafeWay {
			t.Errorf("unattended, the answer is %+v", d)
		}
	})
}
