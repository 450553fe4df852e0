package plan

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"oac-guard/state/host"
)

// PlanModePlan is a plan that a host's plan mode wrote. A host keeps those of all projects in one folder, so only
// its sessions' transcripts tell which project a plan is for.
type PlanModePlan struct {
	Path string
	// Host is the title of the client that wrote it.
	Host    string
	Written time.Time
	// InSession is set if it is the plan of the session that was asked about.
	InSession bool
}

// LatestFromPlanMode finds the newest plan for the checkout at root, or nil. That of the given session comes first.
func LatestFromPlanMode(root, session string) (latest *PlanModePlan) {
	for _, h := range host.All() {
		if h.Files.Plans == "" {
			continue
		}
		own := h.Files.Own(os.Getenv)
		for _, transcript := range recentTranscripts(filepath.Join(own, h.Files.Transcripts), root) {
			path := planOfTranscript(transcript, filepath.Join(own, h.Files.Plans), root)
			info, err := os.Stat(path)
			if err != nil || dialectIfOpen(path) == "" {
				continue
			}
			found := &PlanModePlan{Path: path, Host: h.Title, Written: info.ModTime()}
			if filepath.Base(transcript) == session+".jsonl" {
				found.InSession = true
				return found
			}
			if latest == nil || found.Written.After(latest.Written) {
				latest = found
			}
		}
	}
	return latest
}

// recentTranscripts lists those of the sessions that may have been started in the checkout, the newest first.
// A project's folder is named after its path, with a dash for all but letters and digits, and cut short if that is long.
func recentTranscripts(projects, root string) []string {
	const mostRead, longestName = 30, 200
	name := strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return '-'
	}, root)
	folders, _ := os.ReadDir(projects)
	changed := map[string]time.Time{}
	var paths []string
	for _, folder := range folders {
		if !strings.HasPrefix(folder.Name(), name[:min(len(name), longestName)]) {
			continue
		}
		for _, file := range filesIn(projects, folder.Name(), "", ".jsonl") {
			path := filepath.Join(projects, file)
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				changed[path] = info.ModTime()
				paths = append(paths, path)
			}
		}
	}
	slices.SortFunc(paths, func(a, b string) int { return changed[b].Compare(changed[a]) })
	return paths[:min(len(paths), mostRead)]
}

// planOfTranscript gives the path of a session's plan, or "". Each record has the plan's name as its "slug", and
// those about plan mode have the whole path, which a setting can move.
func planOfTranscript(transcript, plans, root string) string {
	text := endOfFile(transcript)
	// /shop-admin has the same folder as /shop/admin.
	if folder := lastValue(text, "cwd"); folder != "" && !strings.HasPrefix(folder+"/", root+"/") {
		return ""
	}
	if path := lastValue(text, "planFilePath"); filepath.IsAbs(path) && filepath.Ext(path) == ".md" {
		return path
	}
	if slug := lastValue(text, "slug"); slug != "" {
		return filepath.Join(plans, filepath.Base(slug)+".md")
	}
	return ""
}

// endOfFile gives nothing for a file that cannot be read. A long session's transcript has hundreds of megabytes.
func endOfFile(path string) []byte {
	const mostRead = 4 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()                      //nolint:errcheck // It is only read.
	_, _ = file.Seek(-mostRead, io.SeekEnd) // That fails for a shorter file, which is then read whole.
	text, _ := io.ReadAll(io.LimitReader(file, mostRead))
	return text
}

// lastValue finds a key at any depth. The same words inside a JSON string have their quotes escaped, and do not match.
func lastValue(text []byte, key string) string {
	const longest = 4096
	at := bytes.LastIndex(text, []byte(`"`+key+`":`))
	if at < 0 {
		return ""
	}
	value := text[at+len(key)+len(`"":`):]
	return gjson.ParseBytes(value[:min(len(value), longest)]).Str
}
