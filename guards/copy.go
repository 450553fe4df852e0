package guards

import (
	"path"
	"strings"

	"oac-guard/state/secret"

	"oac-guard/guards/facts"
	"oac-guard/guards/shell"
)

// rsyncDeletes are the flags with which rsync removes what the source does not have.
const rsyncDeletes = "--delete --delete-before --delete-after --delete-during --delete-excluded --del"

// judgeCopy judges cp, mv, ln, install, rsync and scp.
func (j *judge) judgeCopy(c *shell.Command) {
	valued := "-t --target-directory"
	if !among(c.Name, "cp mv ln") {
		valued += " -m -e -i -P --exclude --include --mode"
	}
	o := shell.ReadOptions(c.Args, valued)
	sources, destination, ok := sourcesAndDestination(o)
	isDryRun := c.Name == "rsync" && o.Has("-n --dry-run")
	if !ok || isDryRun {
		return
	}
	deletes := c.Name == "rsync" && o.Has(rsyncDeletes)
	isRemote := strings.Contains(destination.Text, ":")
	switch {
	case deletes && isRemote:
		j.object(ruleRmOutside)
	case deletes:
		j.judgeUses(c, RemoveTree, destination)
	}
	if isRemote && j.Unattended {
		j.object(rulePublish)
	}
	intoFolder := strings.HasSuffix(destination.Text, "/") || len(sources) > 1 || facts.IsDir(shell.Path(c.Dir, destination.Text))
	for _, source := range sources {
		written := destination
		if intoFolder {
			written.Text += "/" + nameOfCopy(source)
		}
		if !isRemote && j.copiesEnvFile(c, source.Text, written.Text) {
			continue
		}
		if !isRemote && !startsFromTemplate(c, source.Text, written.Text) {
			j.judgeUses(c, Replace, written)
		}
		j.judgeUses(c, j.effectOnSource(c, source.Text, destination.Text), source)
	}
}

// nameOfCopy is a name that a source may have in the folder that it goes to.
func nameOfCopy(source shell.Word) string {
	if source.Found != nil {
		return "x"
	}
	return strings.ReplaceAll(path.Base(source.Text), "*", "x")
}

func sourcesAndDestination(o shell.Options) (sources []shell.Word, destination shell.Word, ok bool) {
	if named := o.Values("-t --target-directory"); len(named) > 0 {
		return o.Operands, named[0], true
	}
	last := len(o.Operands) - 1
	if last < 1 {
		return nil, shell.Word{}, false
	}
	return o.Operands[:last], o.Operands[last], true
}

// startsFromTemplate is true of "cp .env.example .env" where there is no .env: the new file holds no secret yet.
func startsFromTemplate(c *shell.Command, source, written string) bool {
	isTemplate := strings.Contains(source, path.Base(written)+".") && !secret.IsFile(source)
	if c.Name != "cp" || !isTemplate {
		return false
	}
	return secret.IsFile(written) && !facts.Exists(shell.Path(c.Dir, written))
}

// copiesEnvFile is true of "cp ../main/.env .env" in the user's own session, as for a new worktree. It shows nothing,
// overwrites nothing, and the copy is guarded as the original is.
func (j *judge) copiesEnvFile(c *shell.Command, source, written string) bool {
	written = shell.Path(c.Dir, written)
	keepsName := path.Base(source) == path.Base(written) && secret.IsEnvFile(path.Base(written))
	if c.Name != "cp" || j.Unattended || !keepsName {
		return false
	}
	if !path.IsAbs(written) || facts.Exists(written) {
		return false
	}
	zone := j.zoneOf(facts.Resolve(written))
	return zone == zoneProject || zone == zoneOutside
}

func (j *judge) effectOnSource(c *shell.Command, source, destination string) Op {
	if c.Name != "mv" {
		return Read
	}
	if destination == "/dev/null" || j.mustStayInPlace(shell.Path(c.Dir, source)) {
		return RemoveTree
	}
	return Change
}

// mustStayInPlace reports whether moving a folder away is as bad as removing it.
func (j *judge) mustStayInPlace(dir string) bool {
	if !path.IsAbs(dir) {
		return false
	}
	dir = facts.Resolve(strings.TrimSuffix(dir, "/*"))
	if fromRoot, _ := j.inProject(dir); isSettingsFolder(fromRoot) {
		return true
	}
	return dir != j.Root && j.isVital(dir)
}
