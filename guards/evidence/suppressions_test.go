package evidence

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWhatCountsAsANewSuppression(t *testing.T) {
	const stays = "stays"
	cases := []struct{ file, old, current, want string }{
		{"a.py", "x = 1\n", "x = y  # noqa: F821\n", "x = y\n"},
		{"a.py", "x = y  # noqa\n", "z = 1\nx = y  # noqa\nw = v  # type: ignore\n", "z = 1\nx = y  # noqa\nw = v\n"},
		{"a.py", "x = y  # noqa\n", "z = y  # noqa\n", stays},
		{"a.go", "package a\n", "//go:build ignore\n\npackage a\n", "package a\n"},
		{"a.go", "package a\n", "//go:build linux\n\npackage a\n", stays},
		{"a.ts", "f(a);\r\n", "// @ts-ignore\r\nf((a as any).b);\r\n", "f((a).b);\r\n"},
		{"tsconfig.json", `{"strict": true}`, `{"strict": false}`, `{"strict": true}`},
		{"tsconfig.json", `{"strict": true, "lib": []}`, `{"lib": []}`, `{"strict": true, "lib": []}`},
		{"tsconfig.json", `{"strict": true, "lib": ["es5"]}`, `{"strict": true, "lib": ["es2020"], "types": ["node"]}`, stays},
		{".golangci.yml", "exclude:\n  - a\n", "exclude:\n  - a\n  - b\n", "exclude:\n  - a\n"},
		{".golangci.yml", "enable:\n  - a\n", "enable:\n  - a\n  - b\n", stays},
		{".coveragerc", "fail_under = 90\n", "fail_under = 50\n", "fail_under = 90\n"},
		{".eslintignore", "dist\n", "dist\nsrc\n", "dist\n"},
	}
	for _, c := range cases {
		candidate := files{c.file: c.current}
		got := candidate.under(withoutSuppressions(diffOf(files{c.file: c.old}, candidate)))[c.file]
		if c.want == stays {
			c.want = c.current
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s with %q: %s", c.file, c.current, diff)
		}
	}
}
