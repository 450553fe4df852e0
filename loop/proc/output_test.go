package proc

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"oac-guard/state/secret"
)

func TestLongOutputKeepsItsHeadAndTail(t *testing.T) {
	t.Parallel()
	result, stdout := run(t, shell(t, "echo first; head -c 40000000 /dev/zero; echo last"))
	wasCut := len(stdout) <= keptHead+len(CutMark)+2*keptTail && strings.Count(stdout, CutMark) == 1
	hasBothEnds := strings.HasPrefix(stdout, "first\n") && strings.HasSuffix(stdout, "last\n")
	if !result.OK() || !wasCut || !hasBothEnds {
		t.Errorf("got %+v and %d bytes", result, len(stdout))
	}
}

func TestAFullDiskDoesNotHurtTheChild(t *testing.T) {
	t.Parallel()
	spec := shell(t, "head -c 1000000 /dev/zero")
	spec.Stdout = "/dev/full"
	if _, err := os.Stat(spec.Stdout); err != nil {
		t.Skip("there is no /dev/full")
	}
	if result, err := Run(t.Context(), spec); err != nil || !result.OK() || !strings.Contains(result.Unsaved, "no space left") {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestSecretsAreNotSaved(t *testing.T) {
	t.Parallel()
	spec := shell(t, `echo $ANTHROPIC_API_KEY $npm_config_token $SSH_KEY_FILE $DB_PASSWORD $KEYBOARD_LAYOUT >&2; printf dummy`)
	spec.Env = append(os.Environ(), "ANTHROPIC_API_KEY=dummy-0123456789", "npm_config_token=dummy-0123456789-longer",
		"SSH_KEY_FILE=/dev/null", "DB_PASSWORD=password", "KEYBOARD_LAYOUT=us-international")
	if _, stdout := run(t, spec); stdout != "*** *** /dev/null password us-international\ndummy" {
		t.Errorf("got %q", stdout)
	}
}

func TestMaskingDoesNotDependOnHowOutputIsSplit(t *testing.T) {
	const value = "made-up-value"
	secrets := secret.ValuesIn([]string{"A_TOKEN=" + value})
	key := "-----BEGIN " + "PRIVATE KEY-----\n" + strings.Repeat(strings.Repeat("MIIE", 16)+"\n", 3) + "-----END PRIVATE KEY-----\n"
	token := ",ghp_" + strings.Repeat("a1", 18) + ","
	longLine := strings.Repeat(value+token+strings.Repeat("x", 900), longestHeld/900)
	pieces := []string{"a", "\n", "made-up", value, key, token, longLine}
	rapid.Check(t, func(t *rapid.T) {
		text := ""
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(pieces)-1), 0, 6).Draw(t, "pieces") {
			text += pieces[i]
		}
		var saved bytes.Buffer
		m := masker{out: &saved, secrets: secrets}
		size := len(text)/rapid.IntRange(1, 40).Draw(t, "chunks") + 1
		for chunk := range slices.Chunk([]byte(text), size) {
			_, _ = m.Write(chunk)
		}
		m.flush()
		if want := secrets.Mask(text); saved.String() != want {
			t.Fatalf("got %.200q, want %.200q", saved.String(), want)
		}
	})
}
