package proc

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// probeScript says each thing that it got to do.
const probeScript = `echo x >open/new && echo wrote-inside
echo x >new && echo wrote-outside
read line <hidden && echo read-hidden
read line <plain && echo read-plain`

// Probe tries the sandbox with a real child, and says why if it does not hold.
func Probe() error {
	scratch, err := os.MkdirTemp("", "oac-probe")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // A temp folder that stays does no harm.
	dir := Resolved(scratch)
	for _, name := range []string{"hidden", "plain"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("x\n"), 0o600); err != nil {
			return err
		}
	}
	spec := Spec{
		Argv: []string{"/bin/sh", "-c", probeScript}, Dir: dir, Env: []string{}, Timeout: time.Minute,
		Stdout:  filepath.Join(dir, "output"),
		Sandbox: &Sandbox{Write: []string{filepath.Join(dir, "open")}, Hidden: []string{filepath.Join(dir, "hidden")}},
	}
	if _, err := Run(context.Background(), spec); err != nil {
		return err
	}
	output, err := os.ReadFile(spec.Stdout)
	if err != nil {
		return err
	}
	return judgeProbe(string(output))
}

func judgeProbe(output string) error {
	switch {
	case strings.Contains(output, "wrote-outside"):
		return errors.New("a forbidden write went through")
	case strings.Contains(output, "read-hidden"):
		return errors.New("a forbidden read went through")
	case !strings.Contains(output, "wrote-inside"), !strings.Contains(output, "read-plain"):
		complaint, _, _ := strings.Cut(output, "\n")
		return errors.New("allowed work was refused: " + complaint)
	}
	return nil
}
