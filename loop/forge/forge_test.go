package forge

import "testing"

func TestAddressesOfRemotes(t *testing.T) {
	for remote, want := range map[string]Address{
		"https://github.com/team/app.git":              {"github.com", "team", "app"},
		"https://user:token@Git.Example.com:3000/a/b/": {"git.example.com:3000", "a", "b"},
		"https://example.com/gitea/team/app":           {"example.com", "team", "app"},
		"ssh://git@example.com:2222/team/app.git":      {"example.com", "team", "app"},
		"git@github.com:team/app.js.git":               {"github.com", "team", "app.js"},
		"file:///srv/team/app.git":                     {},
		"/srv/team:old/app/x.git":                      {},
		"../app":                                       {},
		"host:app":                                     {},
	} {
		got, ok := ParseAddress(remote)
		if ok != (want != Address{}) || (ok && got != want) {
			t.Errorf("%s gives %+v, %t", remote, got, ok)
		}
	}
}
