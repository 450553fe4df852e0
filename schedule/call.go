package schedule

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// call runs one of a scheduler's own programs and gives its output. The error holds what it complained of.
func call(stdin string, argv ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	// Messages are matched in English, and Debian's crontab must leave out the header that it adds itself.
	cmd.Env = append(os.Environ(), "LC_ALL=C", "CRONTAB_NOHEADER=Y")
	cmd.Stdin = strings.NewReader(stdin)
	cmd.WaitDelay = time.Second
	var complaint strings.Builder
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("`%s`: %w", strings.Join(argv, " "), withComplaint(err, complaint.String()))
	}
	return string(out), nil
}

func withComplaint(err error, complaint string) error {
	complaint = strings.TrimSpace(complaint)
	if complaint == "" {
		return err
	}
	return fmt.Errorf("%s (%w)", complaint, err)
}
