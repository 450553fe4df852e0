package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"oac-guard/loop/proc"
	"oac-guard/state/config"
	"oac-guard/state/home"
)

// owner is what the owner has on this machine, and what of it the settings hand over.
type owner struct {
	env            []string
	home, checkout string
	markers        map[string]bool
	// moved are the folders that a variable has taken from their usual place.
	moved []node
	// write, read and variables are the grants of the settings, with paths made absolute.
	write, read, variables []string
	secrets                []secretFile
	// precious must stay closed even in a temp folder.
	precious []string
	// registrySettings is the text of all files that say where packages come from.
	registrySettings string
}

// node is one file or folder in three places.
type node struct {
	// usual is its usual path from a home folder, by which tables name it.
	usual string
	// owners is where the owner has it.
	owners string
	// own is its path from the sandbox's home folder, and empty for one that is not there.
	own string
	// variable names it, if it was moved.
	variable string
}

func (n node) child(name string) node {
	return node{usual: filepath.Join(n.usual, name), owners: filepath.Join(n.owners, name), own: filepath.Join(n.own, name)}
}

// movedFolder holds, in the sandbox's home folder, what the owner keeps elsewhere than usual.
const movedFolder = ".moved"

func newOwner(settings config.Sandbox, place Place) *owner {
	o := &owner{env: place.Env, checkout: place.Checkout.Root, variables: settings.Env, markers: place.Survey.markers}
	o.home = filepath.Join("/", proc.Getenv(place.Env, "HOME"))
	o.write = o.absolute(settings.Write)
	o.read = o.absolute(settings.Read)
	for _, path := range []string{o.home, o.checkout, place.Checkout.GitDir, home.State(), home.Data(), home.Config(), home.Cache()} {
		if path != "" {
			o.precious = append(o.precious, path, proc.Resolved(path))
		}
	}
	o.findMoved()
	o.findSecrets(place.Survey)
	return o
}

// absolute takes ~ for the home folder, and a relative path from the checkout.
func (o *owner) absolute(paths []string) (all []string) {
	for _, path := range paths {
		if path = o.expandHome(path); !filepath.IsAbs(path) {
			path = filepath.Join("/", o.checkout, path)
		}
		all = append(all, filepath.Clean(path))
	}
	return all
}

func (o *owner) expandHome(path string) string {
	for _, name := range []string{"~", "$HOME", "${HOME}"} {
		if path == name || strings.HasPrefix(path, name+"/") {
			return o.home + path[len(name):]
		}
	}
	return path
}

// sharesHome holds if the owner has granted the whole home folder.
func (o *owner) sharesHome() bool { return proc.AnyHolds(o.write, o.home) }

func (o *owner) getenv(name string) string { return proc.Getenv(o.env, name) }

func (o *owner) top() node { return node{usual: ".", owners: o.home, own: "."} }

func (o *owner) findMoved() {
	env := slices.Concat(storedSettings(o.env, o.home), o.env)
	for _, known := range knownFolders {
		if known.variable == "" {
			continue
		}
		value := proc.Getenv(env, known.variable)
		if value == "" {
			value = proc.Getenv(env, strings.ToUpper(known.variable))
		}
		// GOPATH is a list, whose first folder holds the cache.
		value, _, _ = strings.Cut(o.expandHome(value), string(filepath.ListSeparator))
		if !filepath.IsAbs(value) {
			continue
		}
		folder := o.locate(known.path)
		if folder.owners != filepath.Clean(value) {
			folder = node{usual: known.path, owners: filepath.Clean(value), own: filepath.Join(movedFolder, known.variable)}
		}
		folder.variable = known.variable
		o.moved = append(o.moved, folder)
	}
}

// locate finds what usually lies at a path from the home folder.
func (o *owner) locate(usual string) node {
	// The table lists a folder before those inside it.
	for _, folder := range slices.Backward(o.moved) {
		if rest, found := strings.CutPrefix(usual+"/", folder.usual+"/"); found {
			return folder.child(rest)
		}
	}
	return o.top().child(usual)
}

// storedSettings are those of `go env -w` and `npm config set`, as the variables that would override them.
func storedSettings(env []string, homeDir string) (settings []string) {
	goFile := proc.Getenv(env, "GOENV")
	if goFile == "" {
		goFile = filepath.Join(configFolder(env, homeDir), "go", "env")
	}
	for _, file := range []struct{ path, prefix string }{{goFile, ""}, {filepath.Join(homeDir, ".npmrc"), "npm_config_"}} {
		text, _ := os.ReadFile(file.path) // Most people have none.
		for line := range strings.Lines(string(text)) {
			if name, value, found := strings.Cut(line, "="); found {
				name = strings.ReplaceAll(strings.TrimSpace(name), "-", "_")
				settings = append(settings, file.prefix+name+"="+strings.TrimSpace(value))
			}
		}
	}
	return settings
}

// configFolder is os.UserConfigDir for an environment.
func configFolder(env []string, homeDir string) string {
	if onMac {
		return filepath.Join(homeDir, "Library", "Application Support")
	}
	if moved := proc.Getenv(env, "XDG_CONFIG_HOME"); filepath.IsAbs(moved) {
		return moved
	}
	return filepath.Join(homeDir, ".config")
}
