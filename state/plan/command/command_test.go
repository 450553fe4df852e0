package command

import (
	"reflect"
	"testing"
)

func TestACommandIsKnownByWhatItRuns(t *testing.T) {
	for text, want := range map[string]struct {
		class   Class
		checker bool
	}{
		"CI=1 uv run pytest -q":           {Repeatable, true},
		"pnpm --filter api exec vitest":   {Repeatable, true},
		"cd web && npm run test:unit":     {Repeatable, true},
		"python -m pytest":                {Repeatable, true},
		"eslint --fix .":                  {Repeatable, false},
		"npm run dev":                     {Server, false},
		"timeout 5 npm run dev":           {Repeatable, false},
		"docker compose up -d":            {Repeatable, false},
		"curl -f https://example.com":     {Network, false},
		"bash -c 'make test && git push'": {Publishes, false},
		"sudo kubectl -n shop apply -f a": {Publishes, false},
		"pytest <your test>":              {Placeholder, false},
		"grep -q '<title>' a.html && (":   {Invalid, false},
	} {
		if c := NewReader().Read(text); c.Class != want.class || c.Checker != want.checker {
			t.Errorf("%s: class %d, checker %t", text, c.Class, c.Checker)
		}
	}
}

// FuzzPlainCall requires that the short cut agrees with the shell's parser.
func FuzzPlainCall(f *testing.F) {
	for _, text := range []string{"go test ./...", "time make", "sh -c ls", "test -f a.txt"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		plain := plainCall(text)
		if plain == nil {
			return
		}
		var parsed Command
		if !NewReader().collect(&parsed, text, 0) || !reflect.DeepEqual(plain, parsed.calls) {
			t.Errorf("%q gives %v, and the parser %v", text, plain, parsed.calls)
		}
	})
}
