package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"oac-guard/loop/proc"
	"oac-guard/state/home"
	"oac-guard/state/host"
)

// ownHome is the home folder of one side in one slot. It lasts for the run, and its caches for the checkout.
type ownHome struct {
	owner       *owner
	dir, caches string
	side        Side
	run         string
	// mirrored is set once this tick has brought the folder up to date.
	mirrored bool
	// hidden and handed are what the last child lacked, and had, of the owner's secrets.
	hidden []secretFile
	handed []string
}

// CachesDir holds a folder of caches for each checkout.
func CachesDir() string { return filepath.Join(home.Cache(), "sandbox") }

func homeDir(slotDir string, side Side) string { return filepath.Join(slotDir, "home", string(side)) }

func newOwnHome(o *owner, place Place, side Side) *ownHome {
	h := &ownHome{owner: o, dir: homeDir(place.Dir, side), side: side, run: place.Run}
	h.caches = filepath.Join(place.Dir, "caches", string(side))
	if o.checkout != "" {
		// A grant leaves a link in the caches, which must not outlast it.
		key := fmt.Sprint(o.checkout, o.grantsInCaches())
		h.caches = filepath.Join(CachesDir(), filepath.Base(o.checkout)+"-"+home.Sum([]byte(key))[:12], string(side))
	}
	return h
}

// stampOf is the file, out of every child's reach, that says what a folder was last filled for.
func stampOf(dir string) string { return dir + ".filled" }

func isStamped(dir, text string) bool {
	stamp, _ := os.ReadFile(stampOf(dir)) // A new folder has none.
	return string(stamp) == text && exists(dir)
}

func removeHome(dir string) error {
	root, err := os.OpenRoot(filepath.Dir(dir))
	if err != nil {
		return nil // No child has had a home here.
	}
	defer root.Close() //nolint:errcheck // Nothing is written to it.
	return remove(root, filepath.Base(dir))
}

// prepare readies the folder for a child that lacks the hidden secrets.
func (h *ownHome) prepare(hidden []secretFile, handed []string) error {
	if h.mirrored && slices.Equal(hidden, h.hidden) && slices.Equal(handed, h.handed) {
		return nil
	}
	stamp := fmt.Sprint(h.caches, h.owner.write, h.owner.moved)
	m := &mirror{quick: h.mirrored || isStamped(h.dir, stamp)}
	var err error
	if m.home, err = openFolder(h.dir); err != nil {
		return err
	}
	defer m.home.Close() //nolint:errcheck // Nothing is written to it.
	if !h.mirrored {
		if err := h.fill(m, stamp); err != nil {
			return fmt.Errorf("cannot prepare the sandbox's home folder: %w", err)
		}
	}
	h.placeSecrets(m.home, hidden, handed)
	h.mirrored = true
	h.hidden = hidden
	h.handed = handed
	return nil
}

func openFolder(dir string) (*os.Root, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if os.IsPermission(err) && os.Chmod(dir, 0o700) == nil {
		return os.OpenRoot(dir)
	}
	return root, err
}

func (h *ownHome) fill(m *mirror, stamp string) (err error) {
	cachesAreReady := isStamped(h.caches, h.run)
	m.quick = m.quick && cachesAreReady
	if m.caches, err = openFolder(h.caches); err != nil {
		return err
	}
	defer m.caches.Close() //nolint:errcheck // Nothing is written to it.
	if err := h.mirror(m); err != nil {
		return err
	}
	if !cachesAreReady {
		if err := h.fillCaches(m.caches); err != nil {
			return err
		}
	}
	if m.quick {
		return nil
	}
	return os.WriteFile(stampOf(h.dir), []byte(stamp), 0o600)
}

func (h *ownHome) mirror(m *mirror) error {
	o := h.owner
	m.whole = append([]string{home.State(), home.Data(), home.Config()}, o.write...)
	for _, each := range host.All() {
		h.planForClient(m, each)
	}
	for _, file := range o.secrets {
		m.apart = append(m.apart, file.owners)
	}
	for _, path := range o.write {
		if !exists(path) {
			_ = os.MkdirAll(path, 0o700) // The child is refused its write, and says so.
		}
	}
	if err := m.fill(o.top()); err != nil {
		return err
	}
	if m.quick {
		return nil
	}
	for _, folder := range h.foldersInAnyCase() {
		if err := m.add(folder, true); err != nil {
			return err
		}
	}
	return nil
}

// planForClient keeps a client's settings from being changed for later calls.
func (h *ownHome) planForClient(m *mirror, client *host.Host) {
	if client.Files.Own == nil {
		return
	}
	settings := client.Files.Own(h.owner.getenv)
	for _, login := range client.Login.Stores {
		if strings.HasPrefix(login, client.Files.Folder+"/") {
			// In a folder of its own the client could renew the login, and leave the owner with a spent one.
			m.whole = append(m.whole, settings)
			continue
		}
		// Beside a login that lies apart from the settings, there are only the client's records.
		m.bare = append(m.bare, h.owner.locate(filepath.Dir(login)).owners)
		m.reset = append(m.reset, settings)
	}
}

// foldersInAnyCase are those that the owner's home folder need not have: moved ones, and the caches that are to last.
func (h *ownHome) foldersInAnyCase() (folders []node) {
	o := h.owner
	folders = []node{o.top().child(userCache())}
	for _, folder := range o.moved {
		if filepath.Dir(folder.own) == movedFolder {
			folders = append(folders, folder)
		}
	}
	for _, known := range knownFolders {
		if known.cache && known.marker != "" && o.uses(known) {
			folders = append(folders, o.locate(known.path))
		}
	}
	return slices.DeleteFunc(folders, func(folder node) bool {
		return o.inCache(folder) || proc.AnyHolds(o.write, folder.owners)
	})
}

// placeSecrets gives the child a link to each secret that it may have. Of the others it finds nothing, as on a machine
// that never had them, which tools take better than a file that they cannot open.
func (h *ownHome) placeSecrets(root *os.Root, hidden []secretFile, handed []string) {
	for _, file := range h.owner.secrets {
		if file.own == "" {
			continue
		}
		// This fails where the file lies in a linked folder. The kernel keeps it hidden there too.
		if _, err := root.Stat(filepath.Dir(file.own)); err != nil {
			continue
		}
		holdsHanded := slices.ContainsFunc(handed, func(path string) bool { return proc.Holds(file.target, path) })
		at := slices.IndexFunc(hidden, func(other secretFile) bool { return other.owners == file.owners })
		if at < 0 || holdsHanded {
			_ = link(root, file.own, file.owners)
			continue
		}
		_ = remove(root, file.own)
		if rest := hidden[at].harmlessPart; rest != "" {
			_ = root.WriteFile(file.own, []byte(rest), 0o600)
		}
	}
}
