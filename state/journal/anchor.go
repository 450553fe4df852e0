package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"oac-guard/state/home"
)

// anchorSize is one disk sector, so that overwriting the anchor in place is atomic and needs no sync.
const anchorSize = 512

// anchor is the journal's last known end. It lives in the checkout's git directory, away from the state,
// so that cutting the journal or restoring an older copy of the state shows.
type anchor struct {
	Version int    `json:"v"`
	Run     string `json:"run"`
	position
	Stamp stamp `json:"stamp"`
	// Ticks and CostUSD let repair keep the count of what lost records had used.
	Ticks   int     `json:"ticks"`
	CostUSD float64 `json:"cost_usd"`
}

// stamp changes whenever a file does; no program can set a ctime.
type stamp struct {
	Inode uint64 `json:"inode"`
	Size  int64  `json:"size"`
	Ctime int64  `json:"ctime"`
}

func stampOf(file *os.File) (stamp, error) {
	var info unix.Stat_t
	err := unix.Fstat(int(file.Fd()), &info)
	return stamp{info.Ino, info.Size, info.Ctim.Nano()}, err
}

func anchorPath(checkout home.Checkout) string { return filepath.Join(checkout.Private(), "anchor") }

func (j *Journal) readAnchor() (a anchor, err error) {
	if j.IsEarlier() {
		return a, nil
	}
	sealed, err := os.ReadFile(j.anchorPath)
	if errors.Is(err, fs.ErrNotExist) {
		return a, tamperedf("the run's anchor in the git directory is gone")
	}
	if err != nil {
		return a, err
	}
	body, err := j.Key.Unseal("anchor", bytes.TrimRight(sealed, " \n"))
	if err != nil || json.Unmarshal(body, &a) != nil || a.Run != j.id {
		return anchor{}, tamperedf("the run's anchor in the git directory does not match the key")
	}
	if a.Version > Version {
		return a, errNewer(a.Version)
	}
	return a, nil
}

func (j *Journal) sealAnchor() ([]byte, error) {
	file, err := os.Open(j.path("journal"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	now, err := stampOf(file)
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(anchor{Version, j.id, j.at, now, j.Run.Ticks, j.Run.CostUSD})
	sector := bytes.Repeat([]byte(" "), anchorSize)
	copy(sector, j.Key.Seal("anchor", body))
	return sector, err
}

func (j *Journal) moveAnchor() error {
	if j.IsEarlier() {
		return nil
	}
	sector, err := j.sealAnchor()
	if err != nil {
		return err
	}
	file, err := os.OpenFile(j.anchorPath, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(sector)
	return errors.Join(err, file.Close())
}

// replace writes a whole journal, and an anchor and a snapshot to match.
func (j *Journal) replace(content []byte) error {
	if err := renameio.WriteFile(j.path("journal"), content, 0o600); err != nil {
		return err
	}
	sector, err := j.sealAnchor()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(j.anchorPath), 0o700); err != nil {
		return err
	}
	if err := renameio.WriteFile(j.anchorPath, sector, 0o600); err != nil {
		return err
	}
	j.saved = 0
	return j.Save()
}

// claimPath is the state folder's own note of a checkout's run, by which a deleted anchor shows.
func claimPath(checkout home.Checkout) string {
	return filepath.Join(home.State(), "checkouts", home.Sum([]byte(checkout.Root)))
}

func claim(checkout home.Checkout, id string) error {
	if err := os.MkdirAll(filepath.Dir(claimPath(checkout)), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(claimPath(checkout), []byte(id), 0o600)
}

// anchoredRun reads the run's id from the anchor, before its seal is checked.
func anchoredRun(checkout home.Checkout) string {
	sealed, _ := os.ReadFile(anchorPath(checkout))
	_, body, _ := bytes.Cut(sealed, []byte("\n"))
	var a anchor
	if json.Unmarshal(body, &a) != nil || strings.ContainsAny(a.Run, "/.") {
		return ""
	}
	return a.Run
}

func runOf(checkout home.Checkout) (string, error) {
	if id := anchoredRun(checkout); id != "" {
		return id, nil
	}
	id, _ := os.ReadFile(claimPath(checkout))
	// A new clone in the place of a deleted checkout has no trace of the run, and is not held to it.
	for _, trace := range []string{checkout.Private(), filepath.Join(checkout.GitDir, "refs", "oac-guard", string(id))} {
		if _, err := os.Stat(trace); err == nil && len(id) > 0 {
			return string(id), nil
		}
	}
	return "", ErrNoRun
}

// Release frees a checkout from a run of which nothing can be read.
func Release(checkout home.Checkout) error {
	if err := os.RemoveAll(claimPath(checkout)); err != nil {
		return err
	}
	return os.RemoveAll(anchorPath(checkout))
}
