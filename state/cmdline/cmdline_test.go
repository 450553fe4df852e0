package cmdline

import (
	"slices"
	"strings"
	"testing"
)

func TestUnwrapFindsTheProgramThatRuns(t *testing.T) {
	for line, want := range map[string]string{
		"":                                      "",
		"go test ./...":                         "go test ./...",
		"CI=1 timeout -k 5 60 uv run pytest -q": "pytest -q",
		"/usr/bin/env -u X A=b nice -n5 jest":   "jest",
		"pnpm --filter api exec vitest run":     "vitest run",
		"npx -y -p typescript tsc":              "tsc",
		"bundle exec rspec":                     "rspec",
		"uv tool run --from x ruff check":       "ruff check",
		"mise exec node@20 -- npm test -- -u":   "npm test -- -u",
		"dotenv -e .env.test -- jest -- a":      "jest -- a",
		"coverage run -m pytest":                "pytest",
		// These are no wrappers, or what they run is not a list of words on this machine.
		"pnpm test --run":        "pnpm test --run",
		"bundle install":         "bundle install",
		"command -v go":          "command -v go",
		"time env":               "env",
		"sudo ssh host ls":       "ssh host ls",
		"docker exec app pytest": "docker exec app pytest",
		"flock lock -c ls":       "flock lock -c ls",
	} {
		command, _ := Unwrap(strings.Fields(line))
		if got := strings.Join(command, " "); got != want {
			t.Errorf("%q runs %q, want %q", line, got, want)
		}
	}
}

func TestPeelKeepsWhatTheWrapperWasGiven(t *testing.T) {
	layer, found := Peel(strings.Fields("env -iC web A=1 make"))
	if !found || layer.Command != 4 {
		t.Fatalf("got %+v", layer)
	}
	if !slices.Equal(layer.Dirs, []Value{{"web", 2}}) || !slices.Equal(layer.Settings, []string{"A=1"}) {
		t.Errorf("got %+v", layer)
	}
}

func TestAmongTakesOnlyWholeWords(t *testing.T) {
	for word, want := range map[string]bool{"rm": true, "rmdir": true, "mv": true, "dir": false, "m": false, "": false, "rm mv": false} {
		if Among(word, "rmdir rm mv") != want {
			t.Errorf("%q: want %v", word, want)
		}
	}
}

func FuzzUnwrap(f *testing.F) {
	f.Add("sudo -u a env -C b A=1 timeout -- 5 mise x -- make")
	f.Fuzz(func(t *testing.T, line string) {
		words := strings.Fields(line)
		command, _ := Unwrap(words)
		if !slices.Equal(command, words[len(words)-len(command):]) {
			t.Errorf("%q is not the tail of %q", command, words)
		}
	})
}
