package agent

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"oac-guard/state/config"
	"oac-guard/state/home"
)

// fakeCodex is refused until its server has put the new login in place.
const fakeCodex = `#!/bin/sh
if [ "$1" != exec ]; then
	echo renewed >>"$HOME/renewals"
	mv "$HOME/new.json" "$HOME/.codex/auth.json"
	echo '{"id":2}'
	exec sleep 300
fi
if grep -q old-refresh "$CODEX_HOME/auth.json"; then
	echo '{"type":"turn.failed","error":{"message":"builder error for url ('"$CODEX_REFRESH_TOKEN_URL_OVERRIDE"')"}}'
	exit 1
fi
echo '{"type":"turn.completed"}'
`

func codexLogin(refresh string, lasts time.Duration) string {
	claims := base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"exp":%d}`, time.Now().Add(lasts).Unix()))
	return fmt.Sprintf(`{"tokens":{"access_token":"a.%s.c","refresh_token":%q}}`, claims, refresh)
}

func TestCallsSideBySideRenewALoginOnce(t *testing.T) {
	for name, lasts := range map[string]time.Duration{"expired": 0, "refused before its expiry": time.Hour} {
		user := t.TempDir()
		t.Setenv("XDG_STATE_HOME", t.TempDir())
		for file, text := range map[string]string{
			"bin/codex": fakeCodex, ".codex/auth.json": codexLogin("old-refresh", lasts), "new.json": codexLogin("new-refresh", 9*time.Hour),
		} {
			if err := home.Replace(filepath.Join(user, file), []byte(text)); err != nil {
				t.Fatal(err)
			}
		}
		if err := os.Chmod(user+"/bin/codex", 0o700); err != nil {
			t.Fatal(err)
		}
		var calls sync.WaitGroup
		for range 3 {
			call := scripted(t, "")
			call.Agent = config.Agent{Host: "codex"}
			call.Config.Sandbox.Enabled = false
			call.Env = []string{"PATH=" + user + "/bin:/usr/bin:/bin", "HOME=" + user}
			calls.Go(func() {
				if result, err := Run(t.Context(), call); err != nil || result.Ending != Finished {
					t.Errorf("%s: got %+v, %v", name, result, err)
				}
			})
		}
		calls.Wait()
		if renewals, _ := os.ReadFile(user + "/renewals"); strings.Count(string(renewals), "\n") != 1 {
			t.Errorf("%s: the renewals are %q", name, renewals)
		}
	}
}
