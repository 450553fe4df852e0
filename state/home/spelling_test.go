package home

import (
	"strings"
	"testing"
)

func TestAPathIsSpelledAsADiskThatIgnoresCaseHasIt(t *testing.T) {
	disk := map[string]string{
		"/users": "/Users", "/users/me": "/Users/me", "/users/me/plan.md": "/Users/me/PLAN.md", "/users/me/.git": "/Users/me/.git",
		"/users/me/linked": "/elsewhere/other",
	}
	lookUp := func(path string) (string, bool) {
		spelled, found := disk[strings.ToLower(path)]
		return spelled, found
	}
	for path, want := range map[string]string{
		"/users/ME/plan.md":        "/Users/me/PLAN.md",
		"/Users/me/.GIT/hooks/New": "/Users/me/.git/hooks/New",
		"/USERS/me/linked":         "/Users/me/linked",
		"/Nowhere":                 "/Nowhere",
	} {
		if got := respell(path, lookUp); got != want {
			t.Errorf("%s: got %s", path, got)
		}
	}
}
