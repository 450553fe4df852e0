package gate

import (
	"cmp"
	"context"
	_ "embed" // for the script
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"oac-guard/guards/evidence"
	"oac-guard/guards/lang"
	"oac-guard/loop/proc"
)

//go:embed photograph.sh
var photographScript string

const photographLimit = 2 * time.Minute

// browsers are looked for in this order. All take the same flags.
var browsers = []string{
	"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge", "brave-browser",
	"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	"/Applications/Chromium.app/Contents/MacOS/Chromium",
	"/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
}

var browserFlags = []string{
	"--headless", "--disable-gpu", "--disable-dev-shm-usage", "--hide-scrollbars", "--window-size=1280,800",
	"--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic",
	"--password-store=basic", "--use-mock-keychain", "--virtual-time-budget=5000",
}

// page is what shows a UI unit's result.
type page struct {
	// start serves it. Without one, path is a file.
	start, path string
	browser     string
}

// findPage reports false if the project has no page to open, or the machine no browser.
func (e *exam) findPage() (page, bool) {
	read := e.reader(e.work.Commit)
	ui := e.gate.Approved.Config.UI
	start := startCommand(read, e.gate.Approved.Detected.Package)
	p := page{start: cmp.Or(ui.Start, start), path: strings.TrimPrefix(ui.Page, "/")}
	if p.start == "" && p.path == "" {
		p.path = plainPage(e.changes, read)
	}
	if p.start == "" && p.path == "" {
		return page{}, false
	}
	for _, name := range browsers {
		if browser, err := proc.LookPath(name, e.gate.Slot.Env()); err == nil {
			p.browser = browser
			return p, true
		}
	}
	return page{}, false
}

// startCommand is that of the plan's package, or of the whole project if folder is "".
func startCommand(read evidence.Reader, folder string) string {
	start := lang.StartCommand(func(file string) []byte { return read(path.Join(folder, file)) })
	if start == "" || folder == "" {
		return start
	}
	return lang.Quote("cd", "./"+folder) + " && " + start
}

// plainPage is a changed page of a site of plain files, or else its front page.
func plainPage(changes []evidence.Change, read evidence.Reader) string {
	for _, folder := range []string{"", "public/", "site/", "www/"} {
		if read(folder+"index.html") == nil {
			continue
		}
		isPage := func(c evidence.Change) bool {
			name, inFolder := strings.CutPrefix(c.Path, folder)
			return inFolder && filepath.Ext(name) == ".html" && !strings.Contains(name, "/")
		}
		if i := slices.IndexFunc(changes, isPage); i >= 0 {
			return changes[i].Path
		}
		return folder + "index.html"
	}
	return ""
}

func (p page) String() string {
	if p.start == "" {
		return p.path
	}
	return fmt.Sprintf("/%s of `%s`", p.path, p.start)
}

// photograph opens the page as a commit has it. The picture is empty if the page cannot be opened.
func (g *Gate) photograph(ctx context.Context, commit string, p page, label string) ([]byte, error) {
	const firstPort, ports = 20000, 10000
	if err := g.prepare(ctx, commit); err != nil {
		return nil, err
	}
	picture := filepath.Join(g.temp(), "page.png")
	if err := os.RemoveAll(picture); err != nil {
		return nil, err
	}
	flags := slices.Clone(browserFlags)
	if os.Geteuid() == 0 || g.Approved.Config.Sandbox.Enabled {
		flags = append(flags, "--no-sandbox") // The browser's own cannot start as root, nor inside another.
	}
	script := fmt.Sprintf("export PORT=%d; start=%s; page=%s; picture=%s; browser=%s; set -- %s\n%s",
		firstPort+rand.IntN(ports), lang.Quote(p.start), lang.Quote(p.path), lang.Quote(picture), lang.Quote(p.browser),
		lang.Quote(flags...), photographScript)
	done, err := g.shell(ctx, job{dir: g.Slot.Check.Dir, script: script, limit: photographLimit})
	if err != nil {
		return nil, err
	}
	g.record(done, "open "+strings.ReplaceAll(p.String(), "`", "'"), label)
	return readRegular(picture, evidence.MaxImageSize), nil
}
