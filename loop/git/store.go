package git

import (
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"oac-guard/state/home"
)

// Each submodule's commits live in a repository of its own, its store. That is the owner's clone of the submodule.
// Where they have none, oac-guard keeps one in the checkout's git directory.

// Module is one submodule, as a .gitmodules file declares it.
type Module struct {
	Path string
	name string
	url  string
}

// modulesIn reads a .gitmodules file, given by its ID or as COMMIT:.gitmodules. One that git cannot read declares nothing.
func (r *Repo) modulesIn(blob string) map[string]Module {
	out, _ := r.git("config", "--no-includes", "--list", "-z", "--blob", blob)
	return modulesOf(parseSettings(out))
}

// modulesAt does so for the file in a working tree.
func (r *Repo) modulesAt(dir string) map[string]Module {
	text := readRegular(filepath.Join(dir, modulesFile))
	if text == "" {
		return nil
	}
	out, _ := r.do(call{args: []string{"config", "--no-includes", "--list", "-z", "--file", "-"}, stdin: strings.NewReader(text)})
	return modulesOf(parseSettings(out))
}

// modulesOf gives the modules by their paths.
func modulesOf(config settings) map[string]Module {
	modules := map[string]Module{}
	for _, s := range config {
		section, name, variable := s.parts()
		if section != "submodule" || variable != "path" {
			continue
		}
		// Both become parts of paths, and an agent may have chosen them.
		if filepath.IsLocal(name) && filepath.IsLocal(s.value) {
			dir := path.Clean(s.value)
			modules[dir] = Module{Path: dir, name: name, url: config.get("submodule." + name + ".url")}
		}
	}
	return modules
}

// storeOf is the submodule's store, which may not exist yet.
func (r *Repo) storeOf(module Module) *Repo {
	store := &Repo{Author: r.Author, Lock: r.Lock}
	dir := filepath.Join(r.Root, module.Path)
	if checkout, found := home.Enclosing(dir); found && checkout.Root == dir {
		store.Checkout = checkout
		return store
	}
	gitDir := filepath.Join(r.GitDir, "modules", module.name)
	if !exists(filepath.Join(gitDir, "HEAD")) {
		gitDir = r.ownStore(module)
	}
	store.Checkout = home.Checkout{Root: gitDir, GitDir: gitDir}
	return store
}

func (r *Repo) ownStore(module Module) string {
	return filepath.Join(r.Private(), "modules", url.PathEscape(module.name)+".git")
}

// These refs keep a commit in a store for good, since a commit of the run's names it.
func madeRef(commit string) string   { return refPrefix + "edits/" + commit }
func copiedRef(commit string) string { return refPrefix + "copies/" + commit }

func (r *Repo) has(commit string) bool {
	return commit != "" && exists(r.GitDir) && r.Resolve(commit) != ""
}

// madeHere reports whether a store's commit is an agent's edits, as a snapshot made it.
func (r *Repo) madeHere(commit string) bool { return r.Resolve(madeRef(commit)) != "" }

// obtain makes sure that a store has a commit, by copying it from the first of some git directories that has it.
func (r *Repo) obtain(commit string, sources ...string) (bool, error) {
	if r.has(commit) {
		return true, nil
	}
	for _, source := range sources {
		if source == r.GitDir || !exists(filepath.Join(source, "objects")) {
			continue
		}
		if !exists(r.GitDir) {
			if err := r.initStore(formatOf(commit), source); err != nil {
				return false, err
			}
		}
		if r.copyObjects(source, []string{commit}) == nil {
			return true, r.Keep(copiedRef(commit), commit)
		}
	}
	return false, nil
}

// addressOf is where a submodule is fetched from, as the owner's own git would have it, less any password.
func (r *Repo) addressOf(module Module, parentAddress string) string {
	config, _ := r.config() // The next git reports a broken config.
	address := config.get("submodule." + module.name + ".url")
	if address == "" {
		address = module.url
	}
	if strings.HasPrefix(address, "./") || strings.HasPrefix(address, "../") {
		if parentAddress == "" {
			parentAddress = r.ownAddress(config)
		}
		address = resolveAddress(parentAddress, address)
	}
	if parsed, err := url.Parse(address); err == nil && strings.HasPrefix(parsed.Scheme, "http") {
		parsed.User = nil
		return parsed.String()
	}
	return address
}

// ownAddress is that of the current branch's remote, or of origin. With neither, git counts from the checkout.
func (r *Repo) ownAddress(config settings) string {
	_, branch, _ := r.Head() // With no branch, origin counts.
	for _, remote := range []string{config.get("branch." + branch + ".remote"), "origin"} {
		address := config.get("remote." + remote + ".url")
		if strings.HasPrefix(address, ".") {
			return filepath.Join(r.Root, address)
		}
		if address != "" {
			return address
		}
	}
	return r.Root
}

// resolveAddress gives git@host:team/lib.git for ../lib.git beside git@host:team/app.git.
func resolveAddress(base, relative string) string {
	base = strings.TrimRight(base, "/")
	separator := "/"
	for {
		if rest, found := strings.CutPrefix(relative, "./"); found {
			relative = rest
			continue
		}
		rest, found := strings.CutPrefix(relative, "../")
		cut := strings.LastIndexByte(base, '/')
		if cut < 0 {
			cut = strings.LastIndexByte(base, ':')
		}
		if !found || cut < 0 {
			return base + separator + relative
		}
		relative = rest
		separator = base[cut : cut+1]
		base = base[:cut]
	}
}
