package suite

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// sources are the files of the languages' test data. Each is named "path: role; test checks; test skips".
func sources(t testing.TB) []txtar.File {
	t.Helper()
	archives, _ := filepath.Glob("../../lang/testdata/source/*.txtar")
	if len(archives) == 0 {
		t.Fatal("there is no test data")
	}
	var files []txtar.File
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, archive.Files...)
	}
	return files
}

func describe(file, content string) string {
	text := map[Role]string{Product: "product", Tests: "tests", Support: "support", Config: "config"}[RoleOf(file)]
	for _, test := range Parse(file, []byte(content)).Tests {
		text += "; " + test.Name
		if test.Checks > 0 {
			text += " checks"
		}
		if test.Skips > 0 {
			text += " skips"
		}
	}
	return text
}

func TestRolesAndTestsOfEachLanguage(t *testing.T) {
	for _, source := range sources(t) {
		file, want, _ := strings.Cut(source.Name, ": ")
		for _, lineEnd := range []string{"\n", "\r\n"} {
			if got := describe(file, strings.ReplaceAll(string(source.Data), "\n", lineEnd)); got != want {
				t.Errorf("%s with %q: got %s, want %s", file, lineEnd, got, want)
			}
		}
	}
}

// A builder may leave any file half written.
func TestEveryBrokenFileCanBeRead(t *testing.T) {
	for _, source := range sources(t) {
		file, _, _ := strings.Cut(source.Name, ": ")
		for i := range source.Data {
			for _, broken := range [][]byte{source.Data[:i], source.Data[i:], slices.Delete(slices.Clone(source.Data), i, i+1)} {
				if parsed := Parse(file, broken); !parsed.Extends(parsed) {
					t.Fatalf("%s does not extend itself:\n%s", file, broken)
				}
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, source := range sources(f) {
		file, _, _ := strings.Cut(source.Name, ": ")
		f.Add(file, source.Data)
	}
	f.Fuzz(func(t *testing.T, file string, content []byte) {
		if len(Code(file, string(content))) != len(content) {
			t.Error("blanking moved the offsets")
		}
		parsed := Parse(file, content)
		if !parsed.Extends(parsed) {
			t.Error("a file does not extend itself")
		}
	})
}

func TestARustConditionSkipsATestOnlyIfItSwitchesItOff(t *testing.T) {
	skips := map[string]int{
		"#[test]\n#[cfg(windows)]\nfn adds() { assert!(add()); }":                                    1,
		"#[cfg(windows)]\n#[test]\nfn adds() { assert!(add()); }":                                    1,
		"#[test]\nfn adds() {\n#[cfg(any())]\nassert!(add());\n}":                                    1,
		"#[test]\nfn adds() {\n#[cfg(feature = \"std\")]\nprintln!(\"adding\");\nassert!(add());\n}": 0,
	}
	for code, want := range skips {
		if got := Parse("tests/add.rs", []byte(code)).Tests[0].Skips; got != want {
			t.Errorf("%q has %d skips, want %d", code, got, want)
		}
	}
}
