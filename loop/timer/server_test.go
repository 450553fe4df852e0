package timer

import "testing"

func TestAServerGetsAnAddressWithoutALogin(t *testing.T) {
	for remote, want := range map[string]string{
		"git@example.test:team/app.git":                   "https://example.test/team/app.git",
		"ssh://git@example.test:2222/team/app.git":        "https://example.test/team/app.git",
		"https://me:hunter2@example.test:8443/app?key=no": "https://example.test:8443/app",
		"/home/me/app": "",
	} {
		if got := httpsAddress(remote); got != want {
			t.Errorf("%s gives %q, want %q", remote, got, want)
		}
	}
}
