package notify

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"oac-guard/loop/proc"
)

const desktopTimeout = 5 * time.Second

func showOnDesktop(event Event) {
	if argv := desktopCommand(runtime.GOOS, event); argv != nil {
		_, _ = proc.Run(context.Background(), proc.Spec{Argv: argv, Dir: "/", Timeout: desktopTimeout})
	}
}

// desktopCommand is nil where there is no desktop to tell.
func desktopCommand(system string, event Event) []string {
	switch {
	case os.Getenv("OAC_DESKTOP") == "0":
		return nil
	case system == "darwin":
		// The texts are the script's arguments, never part of it. The title goes first, since it never looks like a flag.
		return []string{
			"osascript", "-e", "on run argv", "-e", "display notification (item 2 of argv) with title (item 1 of argv)",
			"-e", "end run", event.title(), event.Message,
		}
	case hasSessionBus():
		// notify-send reads C escapes in the body, and the desktop reads markup.
		body := strings.NewReplacer(`\`, `\\`, "&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(event.Message)
		return []string{"notify-send", "--app-name=oac-guard", "--", event.title(), body}
	}
	return nil
}

func hasSessionBus() bool {
	if os.Getenv("DBUS_SESSION_BUS_ADDRESS") != "" {
		return true
	}
	folder := os.Getenv("XDG_RUNTIME_DIR")
	if folder == "" {
		return false
	}
	_, err := os.Stat(filepath.Join(folder, "bus"))
	return err == nil
}
