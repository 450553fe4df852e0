package upkeep

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"oac-guard/loop/git"
	"oac-guard/state/hint"
	"oac-guard/state/home"
	"oac-guard/state/host"
)

//go:embed demo
var demo embed.FS

// SetStage makes the demo's repository in the empty folder dir, and names it. It points this process's state, config
// and git settings into dir, so that nothing of the user's is read or left behind.
func SetStage(dir string) (repo string, err error) {
	files, _ := fs.Sub(demo, "demo") // The name is a valid one.
	if err := os.CopyFS(dir, files); err != nil {
		return "", err
	}
	agent, _ := json.Marshal(filepath.Join(dir, "agent.sh")) // A string always has a JSON form.
	settings := fmt.Appendf(nil, "[agent]\nhost = 'command'\ncommand = ['sh', %s]\n[roles]\noff = ['user']\n", agent)
	if err := home.Replace(filepath.Join(dir, "config", "oac-guard", "config.toml"), settings); err != nil {
		return "", err
	}
	if err := moveInto(dir); err != nil {
		return "", err
	}
	repo = filepath.Join(dir, "shop")
	for _, command := range []string{"init -q -b main", "add -A", "-c user.name=demo -c user.email=demo@localhost commit -qm Start"} {
		step := exec.Command("git", strings.Fields(command)...)
		step.Dir = repo
		step.Env = git.Environ()
		if output, err := step.CombinedOutput(); err != nil {
			return "", hint.Errorf("git failed: %w %s", err, output).Then("install git 2.38 or later")
		}
	}
	return repo, nil
}

// moveInto also unties the process from any session that it was started in.
func moveInto(dir string) error {
	variables := map[string]string{
		"XDG_STATE_HOME": dir + "/state", "XDG_DATA_HOME": dir + "/data", "XDG_CONFIG_HOME": dir + "/config",
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1", "OAC_DESKTOP": "0", "OAC_GUARD": home.Program(),
	}
	for _, row := range host.Hooked() {
		if name := row.Hook.ProjectVariable; name != "" {
			variables[name] = ""
		}
	}
	for name, value := range variables {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return nil
}
