package proc

import (
	"fmt"
	"strings"
)

// seatbeltDevices are what ordinary programs expect to write on macOS.
const seatbeltDevices = `(allow file-write* (literal "/dev/null") (literal "/dev/zero") (literal "/dev/random") (literal "/dev/urandom")
  (literal "/dev/tty") (literal "/dev/ptmx") (literal "/dev/dtracehelper") (regex #"^/dev/ttys[0-9]+$") (subpath "/dev/fd"))`

// seatbeltArgs are the arguments that make macOS's sandbox-exec enforce the rules. In a profile the last rule that
// fits counts. Paths are passed as parameters, so that no character in one needs quoting.
func seatbeltArgs(r rules) (args []string) {
	profile := []string{"(version 1)", "(allow default)", "(deny file-write*)", seatbeltDevices}
	add := func(rule string, paths []string) {
		for _, path := range paths {
			name := fmt.Sprintf("P%d", len(args))
			args = append(args, "-D"+name+"="+path)
			profile = append(profile, fmt.Sprintf("(%s (subpath (param %q)))", rule, name))
		}
	}
	add("allow file-write*", r.Shared)
	add("deny file-write*", r.Fenced)
	add("allow file-write*", r.Write)
	add("deny file-read-data", r.Hidden)
	add("allow file-read-data", r.Read)
	add("allow file-read-data", inside(r.Hidden, r.Write))
	return append(args, "-p", strings.Join(profile, "\n"))
}
