package schedule

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"oac-guard/state/hint"
	"oac-guard/state/home"
)

// maxCronCommand is below Vixie cron's MAX_COMMAND, past which some versions cut the line without a word.
const maxCronCommand = 990

func probeCron() (string, error) {
	if _, err := readCrontab(); err != nil {
		return "", err
	}
	if runtime.GOOS == "linux" && !cronDaemonRuns() {
		return "no cron daemon is running, and nothing fires until one is: start it with `sudo service cron start`", nil
	}
	return "", nil
}

func cronDaemonRuns() bool {
	processes, _ := filepath.Glob("/proc/[0-9]*/comm")
	for _, process := range processes {
		if name, _ := os.ReadFile(process); string(name) == "cron\n" || string(name) == "crond\n" {
			return true
		}
	}
	return false
}

func cronMark(id string) string { return " # " + namePrefix + id }

func renderCron(e Entry, c Calendar) ([]File, error) {
	var words []string
	for _, word := range e.Command {
		words = append(words, cronWord(word))
	}
	command := strings.Join(words, " ") + cronMark(e.ID)
	if len(command) > maxCronCommand {
		return nil, hint.Errorf("the crontab line would be %d bytes long, and cron takes %d", len(command), maxCronCommand).
			Then("use shorter paths, or --with systemd")
	}
	return []File{{"crontab", c.CronFields() + " " + command + "\n"}}, nil
}

// cronWord quotes a word for cron and then the shell. Cron ends the command at a bare %, and only some
// versions make one backslash of two, so no backslash is left next to another.
func cronWord(word string) string {
	if madeOf(word, "-_./") {
		return word
	}
	return "'" + strings.NewReplacer(`'`, `'"'"'`, `%`, `'\%'`, `\`, `\''`).Replace(word) + "'"
}

// CronFields keeps the owner's spelling of each field where every cron reads it as we do.
func (c Calendar) CronFields() string {
	fields := []string{c.minute.portable(), c.hour.portable(), c.cronDay(c.day), c.month.portable(), c.cronDay(c.weekday)}
	return strings.Join(fields, " ")
}

// cronDay spells a day field for Vixie cron, to which one is unrestricted exactly when it begins with *, even as */2.
func (c Calendar) cronDay(f field) string {
	wouldMislead := c.eitherDay() && strings.HasPrefix(f.text, "*")
	if f.all() || wouldMislead {
		return f.list(strconv.Itoa)
	}
	return f.portable()
}

func readCrontab() (string, error) {
	table, err := call("", "crontab", "-l")
	// Any other failure must not pass for an empty crontab, which would then be written over the real one.
	if err != nil && saysNoCrontab(err.Error()) {
		return "", nil
	}
	return table, err
}

func saysNoCrontab(complaint string) bool {
	byBusyBox := strings.Contains(complaint, "can't open") && strings.Contains(complaint, "No such file")
	return byBusyBox || strings.Contains(complaint, "no crontab for")
}

func splitCrontab(table, id string) (ours, others string) {
	var own, rest strings.Builder
	for line := range strings.Lines(table) {
		if strings.HasSuffix(strings.TrimRight(line, " \t\r\n"), cronMark(id)) {
			own.WriteString(line)
		} else {
			rest.WriteString(line)
		}
	}
	return own.String(), rest.String()
}

// setCronLine puts line first, where the owner's SHELL and CRON_TZ settings do not reach it.
func setCronLine(id, line string) error {
	if err := os.MkdirAll(home.State(), 0o700); err != nil {
		return err
	}
	// Two runs that end in the same minute would otherwise put back each other's lines.
	lock := flock.New(filepath.Join(home.State(), "crontab.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	table, err := readCrontab()
	if err != nil {
		return err
	}
	_, others := splitCrontab(table, id)
	_, err = call(line+others, "crontab", "-")
	return err
}

func installCron(id string, files []File) error { return setCronLine(id, files[0].Text) }

func removeCron(id string) error { return setCronLine(id, "") }

func showCron(id string) ([]File, error) {
	table, err := readCrontab()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	ours, _ := splitCrontab(table, id)
	if ours == "" {
		return nil, nil
	}
	return []File{{"crontab", ours}}, nil
}
