package schedule

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

var awkwardNames = []string{"plain", "my tools", "100%h", "it's", `"so" $HOME; #ü&<b>`, `back\slash\\%`}

// machine is a home folder and a PATH that holds only the stand-ins that a test adds, so no real scheduler is reached.
type machine struct {
	*testing.T
	home string
}

func newMachine(t *testing.T) machine {
	m := machine{t, t.TempDir()}
	t.Setenv("HOME", m.home)
	t.Setenv("PATH", m.home)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("XDG_STATE_HOME", "")
	return m
}

func (m machine) write(name, text string) {
	must(m, os.WriteFile(filepath.Join(m.home, name), []byte(text), 0o700))
}

func (m machine) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(m.home, name))
	return string(data)
}

func (m machine) program(name, script string) {
	m.write(name, "#!/bin/sh\ncd \"$HOME\"; echo "+name+" \"$*\" >>calls\n"+script+"\n")
}

func (m machine) withCrontab() Scheduler {
	m.program("crontab", `case $1 in -l) [ -e table ] || { echo "no crontab for me" >&2; exit 1; }; /bin/cat table;; -) /bin/cat >table;; esac`)
	return m.named("cron")
}

func (m machine) named(name string) Scheduler {
	s, err := Named(name)
	must(m, err)
	return s
}

func (m machine) install(s Scheduler, expression string) string {
	m.Helper()
	note, err := s.Install(Entry{"r1", []string{"/bin/oac-guard", "fire"}, expression})
	must(m, err)
	return note
}

func TestOthersEntriesStayByteForByte(t *testing.T) {
	const theirs = "# caf\xe9 \r\nSHELL=/bin/zsh\n\n \t\n@reboot  backup 100\\% # oac-guard-r1 is not this\n1 1 * * * x # oac-guard-r10\n"
	m := newMachine(t)
	s := m.withCrontab()
	m.write("table", theirs)
	m.install(s, DefaultCron)
	m.install(s, "@hourly")
	const ours = "0 * * * * /bin/oac-guard fire # oac-guard-r1\n"
	if diff := cmp.Diff(ours+theirs, m.read("table")); diff != "" {
		t.Error(diff)
	}
	if files, err := s.Show("r1"); err != nil || len(files) != 1 || files[0].Text != ours {
		t.Errorf("shown as %q, %v", files, err)
	}
	must(t, s.Remove("r1"))
	must(t, s.Remove("r1"))
	if diff := cmp.Diff(theirs, m.read("table")); diff != "" {
		t.Error(diff)
	}
}

func TestUnreadableCrontabIsNotWrittenOver(t *testing.T) {
	m := newMachine(t)
	m.program("crontab", `[ "$1" = - ] || { echo "Input/output error" >&2; exit 1; }`)
	_, err := m.named("cron").Install(Entry{"r1", []string{"/bin/true"}, DefaultCron})
	if err == nil || !strings.Contains(err.Error(), "Input/output error") || strings.Contains(m.read("calls"), "crontab -\n") {
		t.Errorf("got %v after %s", err, m.read("calls"))
	}
}

func TestRacingChangesAllHold(t *testing.T) {
	m := newMachine(t)
	m.withCrontab()
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			if err := setCronLine(strconv.Itoa(i), "* * * * * x"+cronMark(strconv.Itoa(i))+"\n"); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if strings.Count(m.read("table"), "\n") != 8 {
		t.Error(m.read("table"))
	}
}

func TestWordsSurviveCronAndTheShell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringOf(rapid.RuneFrom([]rune("a ü%\\'\"$`#;*~="))).Draw(t, "word")
		quoted := cronWord(word)
		// Crons agree on nothing but this: \% is a %, and a bare one ends the command.
		if strings.Contains(quoted, `\\`) || strings.Count(quoted, "%") != strings.Count(quoted, `\%`) {
			t.Fatalf("%q is not safe in every cron", quoted)
		}
		out, err := exec.Command("/bin/sh", "-c", "printf '[%s]' "+strings.ReplaceAll(quoted, `\%`, "%")).Output()
		if err != nil || string(out) != "["+word+"]" {
			t.Fatalf("%s arrived as %s: %v", quoted, out, err)
		}
	})
}

func TestUnitsPassVerify(t *testing.T) {
	need(t, "systemd-analyze")
	root := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", root)
	args := []string{"verify", "--user", "--man=no", "--generators=no"}
	for i, name := range awkwardNames {
		program := filepath.Join(root, name)
		must(t, os.WriteFile(program, nil, 0o700))
		files, err := machine{T: t}.named("systemd").Render(Entry{strconv.Itoa(i), []string{program, name}, "*/10 22-23 1 * mon"})
		must(t, err)
		must(t, writeFiles(files))
		args = append(args, files[0].Path, files[1].Path)
	}
	cmd := exec.Command("systemd-analyze", args...)
	cmd.Env = []string{"HOME=" + root, "XDG_RUNTIME_DIR=" + root}
	if out, err := cmd.CombinedOutput(); err != nil || strings.Contains(string(out), namePrefix) {
		t.Errorf("%v: %s", err, out)
	}
}

func TestPlistKeepsWords(t *testing.T) {
	c, err := ParseCron(DefaultCron)
	must(t, err)
	if got := parsePlist(t, Entry{ID: "r1", Command: awkwardNames}, c).Arrays[0].Strings; !slices.Equal(got, awkwardNames) {
		t.Errorf("got %q", got)
	}
}

func TestEntriesThatCannotBeWritten(t *testing.T) {
	for want, e := range map[string]Entry{
		"cannot name":      {"a b", []string{"/x"}, DefaultCron},
		"absolute program": {"r1", []string{"x"}, DefaultCron},
		"cannot hold":      {"r1", []string{"/x\n* * * * * y"}, DefaultCron},
		"bytes long":       {"r1", []string{"/" + strings.Repeat("x", 1000)}, DefaultCron},
	} {
		if _, err := (machine{T: t}).named("cron").Render(e); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPickTakesWhatWorks(t *testing.T) {
	m := newMachine(t)
	if _, err := Pick(); err == nil || !strings.Contains(err.Error(), "no scheduler works") {
		t.Errorf("got %v", err)
	}
	m.program("systemctl", "echo 'Failed to connect to bus' >&2; exit 1")
	m.withCrontab()
	if s, err := Pick(); s.Name != "cron" {
		t.Errorf("got %q, %v", s.Name, err)
	}
	m.program("systemctl", "")
	m.program("loginctl", "echo Linger=yes")
	if s, err := Pick(); s.Name != "systemd" {
		t.Errorf("got %q, %v", s.Name, err)
	}
}

func TestLingering(t *testing.T) {
	for script, want := range map[string]string{"echo Linger=no": "lingering is now on", "exit 1": "sudo loginctl enable-linger"} {
		m := newMachine(t)
		m.program("systemctl", "")
		m.program("loginctl", script)
		if note := m.install(m.named("systemd"), DefaultCron); !strings.Contains(note, want) {
			t.Errorf("got %q, want %q", note, want)
		}
	}
}

func TestFailedInstallLeavesNothing(t *testing.T) {
	m := newMachine(t)
	m.program("systemctl", `[ "$2" != restart ]`)
	m.program("launchctl", `[ "$1" = print ]`)
	for _, name := range []string{"systemd", "launchd"} {
		_, err := m.named(name).Install(Entry{"r1", []string{"/bin/true"}, DefaultCron})
		if files, _ := m.named(name).Show("r1"); err == nil || len(files) > 0 {
			t.Errorf("%s: got %v and %q", name, err, files)
		}
	}
}

func TestLaunchdJobIsLoadedAndUnloaded(t *testing.T) {
	m := newMachine(t)
	m.program("launchctl", `case $1 in list) [ -s job ] && /bin/cat job;; bootstrap) [ ! -s job ] && echo "{}" >job;; bootout) : >job;; esac`)
	s := m.named("launchd")
	m.install(s, DefaultCron)
	m.install(s, "@hourly")
	m.write("job", `"PID" = 7;`)
	if _, err := s.Install(Entry{"r1", []string{"/bin/true"}, DefaultCron}); err == nil || m.read("job") == "" {
		t.Errorf("a firing under way was ended: %v", err)
	}
	m.write("job", "{}")
	must(t, s.Remove("r1"))
	if files, _ := s.Show("r1"); len(files) > 0 || m.read("job") != "" {
		t.Errorf("left %q and the job %q", files, m.read("job"))
	}
}
