package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"oac-guard/loop/proc"
	"oac-guard/state/home"
	"oac-guard/state/host"
	"oac-guard/state/secret"
)

// secretFile is a file or folder of the owner's that holds secrets.
type secretFile struct {
	node
	// target is its path with links resolved.
	target string
	// isRegistrySetting is set for settings with a login among them. harmlessPart is the rest of those.
	isRegistrySetting bool
	harmlessPart      string
	// profile is the text of a shell's start-up file, whose harmless part depends on the child.
	profile string
}

func (o *owner) findSecrets(survey Survey) {
	records := host.Collect(func(h *host.Host) []string { return h.Login.Records })
	for _, usual := range slices.Concat(secret.Stores(), secret.Histories, records) {
		n := o.locate(usual)
		o.noteSecret(n)
		if atHome := o.top().child(usual); atHome.owners != n.owners {
			o.noteSecret(atHome)
		}
	}
	for _, usual := range secret.RegistrySettings {
		o.noteRegistrySetting(o.locate(usual))
	}
	for _, usual := range secret.Profiles {
		o.noteProfile(o.locate(usual))
	}
	for _, path := range slices.Concat(o.namedSecrets(), survey.secretFiles, []string{home.EnvFile(), home.KeyFile()}) {
		o.noteSecret(node{owners: path})
	}
}

// namedSecrets are the files that variables name, and the logins of clients whose folders were moved.
func (o *owner) namedSecrets() (paths []string) {
	for _, entry := range o.env {
		if name, value, _ := strings.Cut(entry, "="); secret.IsPathVariable(name) {
			paths = append(paths, filepath.SplitList(value)...)
		}
	}
	if folder := proc.Getenv(o.env, "GH_CONFIG_DIR"); folder != "" {
		paths = append(paths, filepath.Join(folder, "hosts.yml"))
	}
	if folder := proc.Getenv(o.env, "DOCKER_CONFIG"); folder != "" {
		paths = append(paths, filepath.Join(folder, "config.json"))
	}
	for _, each := range host.All() {
		for _, login := range slices.Concat(each.Login.Stores, each.Login.Records) {
			if each.Files.Own != nil {
				folder := each.Files.Own(o.getenv)
				paths = append(paths, filepath.Join(folder, filepath.Base(login)))
			}
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) })
}

// noteSecret gives the entry that it adds, if any.
func (o *owner) noteSecret(n node) *secretFile {
	if slices.ContainsFunc(o.secrets, func(known secretFile) bool { return known.owners == n.owners }) {
		return nil
	}
	info, err := os.Stat(n.owners)
	if err != nil || info.Mode()&fs.ModeDevice != 0 {
		return nil
	}
	target := proc.Resolved(n.owners)
	// A careless variable or link must not hide all that there is.
	if proc.Holds(target, o.home) || proc.Holds(target, o.checkout) {
		return nil
	}
	o.secrets = append(o.secrets, secretFile{node: n, target: target})
	return &o.secrets[len(o.secrets)-1]
}

func (o *owner) noteRegistrySetting(n node) {
	text, err := os.ReadFile(n.owners)
	if err != nil {
		return
	}
	o.registrySettings += string(text)
	harmless := secret.WithoutLogins(string(text))
	if harmless == string(text) {
		return
	}
	if file := o.noteSecret(n); file != nil {
		file.isRegistrySetting = true
		file.harmlessPart = harmless
	}
}

func (o *owner) noteProfile(n node) {
	text, err := os.ReadFile(n.owners)
	if err != nil || secret.WithoutVariables(string(text), secret.IsVariable) == string(text) {
		return
	}
	if file := o.noteSecret(n); file != nil {
		file.profile = string(text)
	}
}

// secretsFor gives the secrets that a child lacks, and the resolved paths that it was handed.
func (o *owner) secretsFor(child Child) (hidden []secretFile, handed []string) {
	paths := slices.Concat(o.read, o.write)
	files := child.Login.Files
	if child.Setup {
		files = slices.Concat(files, secret.ForRegistries.Files)
	}
	for _, path := range files {
		if !filepath.IsAbs(path) {
			path = o.locate(path).owners
		}
		paths = append(paths, path)
	}
	for _, path := range paths {
		if exists(path) {
			handed = append(handed, proc.Resolved(path))
		}
	}
	for _, file := range o.secrets {
		isHanded := proc.AnyHolds(handed, file.target) || proc.AnyHolds(paths, file.owners)
		if file.profile != "" {
			file.harmlessPart = secret.WithoutVariables(file.profile, func(name, value string) bool { return o.withholds(name, value, child) })
		}
		isForSetup := child.Setup && file.isRegistrySetting
		// No check has a use for the key, and with it a record could be forged.
		if file.owners == home.KeyFile() || (!isHanded && !isForSetup) {
			hidden = append(hidden, file)
		}
	}
	return hidden, handed
}

// targetsOf adds what the links in a store lead to, as where ~/.ssh is kept with other dotfiles.
func targetsOf(files []secretFile) (paths []string) {
	for _, file := range files {
		paths = append(paths, file.target)
		if file.usual == "" {
			continue
		}
		for _, entry := range entriesOf(file.target) {
			if entry.Type() != fs.ModeSymlink {
				continue
			}
			path := filepath.Join(file.target, entry.Name())
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				paths = append(paths, proc.Resolved(path))
			}
		}
	}
	return paths
}

// public is what ssh needs beside an agent's socket, should the owner hand that over.
func (o *owner) public() (paths []string) {
	for _, name := range []string{"known_hosts", "config"} {
		if path := filepath.Join(o.home, ".ssh", name); exists(path) {
			paths = append(paths, proc.Resolved(path))
		}
	}
	return paths
}

// Withheld lists what a check lacks and the settings could hand over: names of variables, and paths.
func (b *Box) Withheld() (variables, paths []string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	o := b.ownerOnce()
	for _, entry := range o.env {
		if name, value, _ := strings.Cut(entry, "="); o.withholds(name, value, Child{}) {
			variables = append(variables, name)
		}
	}
	hidden, _ := o.secretsFor(Child{})
	for _, file := range hidden {
		if file.owners != home.KeyFile() {
			paths = append(paths, o.shorten(file.owners))
		}
	}
	slices.Sort(variables)
	return variables, paths
}

// shorten writes a path as people do in the config.
func (o *owner) shorten(path string) string {
	if path != o.home && proc.Holds(o.home, path) {
		return filepath.Join("~", path[len(o.home):])
	}
	return path
}
