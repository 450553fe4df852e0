package guards

import (
	"path"
	"slices"
	"strings"

	"oac-guard/guards/facts"
	"oac-guard/guards/shell"
	"oac-guard/state/cmdline"
)

// A fileProgram says what a program does to the files that it is given. Its lists have spaces between their words.
type fileProgram struct {
	names  string
	valued string // its flags that take a value
	op     Op     // none means that it leaves the files' content alone
	// skip is how many operands, such as a pattern, come before the files. With one of the flags in noSkip, none do.
	skip   int
	noSkip string
	// With one of the flags in when, the op is then.
	when string
	then Op
}

const sedScripts = "-e -f --expression --file"

var filePrograms = []fileProgram{
	{names: "rm", op: Remove, when: "-r -R --recursive", then: RemoveTree},
	{names: "rimraf trash trash-put del-cli", op: RemoveTree},
	{names: "unlink", op: Remove},
	{names: "shred srm", valued: "-n -s", op: Replace, when: "-u --remove", then: Remove},
	{names: "truncate", valued: "-s -r --size", op: Replace},
	{names: "touch", valued: "-t -d -r --date --reference", op: Change},
	{names: "tee sponge", op: Replace, when: "-a --append", then: Change},
	{names: "sed", valued: sedScripts, skip: 1, noSkip: sedScripts, op: Read, when: "-i -I --in-place", then: Change},
	{names: "perl ruby", valued: "-e -E", when: "-i", then: Change},
	{names: "awk gawk mawk", valued: "-F -v -f -i", skip: 1, noSkip: "-f", op: Read, when: "-i", then: Change},
	{names: "sd", skip: 2, op: Change},
	{names: "ed ex vi vim nvim nano patch", valued: "-c -i -p", op: Change},
	{names: "cat tac nl more head tail bat strings xxd od hexdump base64 uniq paste", op: Read},
	{names: "less", valued: "-p --pattern", op: Read},
	{names: "cut sort", valued: "-d -t -k --delimiter --field-separator --key", op: Read},
	{names: "diff", valued: "-x -X -I -L --exclude --exclude-from --ignore-matching-lines --label", op: Read, when: "-q --brief"},
	{names: "tar", valued: "--exclude -X --exclude-from", op: Read},
}

// judgeFiles applies the path policy to all that a command reads, writes and removes.
func (j *judge) judgeFiles(c *shell.Command) {
	switch c.Name {
	case "":
		j.judgeUses(c, Read, c.Reads...)
		j.judgeUses(c, Replace, c.Replaces...)
		j.judgeUses(c, Change, c.Appends...)
	case "cp", "mv", "install", "ln", "rsync", "scp":
		j.judgeCopy(c)
	case "tar":
		j.judgeTar(c)
	case "zip":
		j.judgeZip(c)
	case "grep", "egrep", "fgrep", "rg", "ag":
		j.judgeGrep(c)
	case "jq", "yq":
		j.judgeQuery(c)
	case "dd":
		j.judgeDd(c)
	case "chmod", "chown", "chgrp", "chattr":
		j.judgePermissions(c)
	case "curl", "wget":
		j.judgeTransfer(c)
	}
	for _, program := range filePrograms {
		if among(c.Name, program.names) {
			op, files := program.read(c)
			j.judgeUses(c, op, files...)
		}
	}
}

// read gives the files of a command, and what it does to them.
func (p fileProgram) read(c *shell.Command) (Op, []shell.Word) {
	o := shell.ReadOptions(c.Args, p.valued)
	op := p.op
	if o.Has(p.when) {
		op = p.then
	}
	skip := p.skip
	if o.Has(p.noSkip) {
		skip = 0
	}
	if c.Name == "sed" && o.Operand(0) == "" { // BSD's takes an empty suffix after -i.
		skip++
	}
	return op, o.After(skip)
}

// judgeUses judges a command's use of some files. On another machine, only removing an absolute path means anything here.
func (j *judge) judgeUses(c *shell.Command, op Op, files ...shell.Word) {
	if op == 0 {
		return
	}
	for _, file := range files {
		if op == Read && j.showsOnlyNames(file) {
			continue
		}
		removesAbsolute := op.removes() && path.IsAbs(file.Text)
		if c.On == cmdline.Here || removesAbsolute {
			j.judgeAccess(op, file, c.Dir)
		}
	}
}

func (j *judge) judgeTar(c *shell.Command) {
	o := shell.ReadOptions(c.Args, "--exclude -C")
	if o.Has("--remove-files") && len(o.Operands) > 1 {
		j.judgeUses(c, RemoveTree, o.Operands[len(o.Operands)-1])
	}
}

// judgeZip leaves out all that follows -x, which takes any number of patterns.
func (j *judge) judgeZip(c *shell.Command) {
	args := c.Args
	if at := slices.IndexFunc(args, func(arg shell.Word) bool { return among(arg.Text, "-x --exclude") }); at >= 0 {
		args = args[:at]
	}
	j.judgeUses(c, Read, shell.ReadOptions(args, "").Operands...)
}

func (j *judge) judgeDd(c *shell.Command) {
	for _, arg := range c.Args {
		key, file, _ := strings.Cut(arg.Text, "=")
		switch key {
		case "of":
			j.judgeUses(c, Replace, shell.Word{Text: file})
		case "if":
			j.judgeUses(c, Read, shell.Word{Text: file})
		}
	}
}

// judgeTransfer judges the files that curl and wget save and send.
func (j *judge) judgeTransfer(c *shell.Command) {
	const (
		saves   = "-o --output --output-document"
		uploads = "-T --upload-file --post-file"
		posts   = "-d --data --data-binary -F --form" // A file's name follows an @.
	)
	o := shell.ReadOptions(c.Args, saves+" "+uploads+" "+posts+" -O -H -X -u")
	j.judgeUses(c, Replace, o.Values(saves)...)
	if c.Name == "wget" {
		j.judgeUses(c, Replace, o.Values("-O")...)
	}
	j.judgeUses(c, Read, o.Values(uploads)...)
	for _, data := range o.Values(posts) {
		_, file, _ := strings.Cut(data.Text, "@")
		j.judgeUses(c, Read, j.literal(file))
	}
}

func (j *judge) judgePermissions(c *shell.Command) {
	if c.On != cmdline.Here {
		return
	}
	o := shell.ReadOptions(c.Args, "")
	files := o.After(1)
	if modeLooksLikeFlag := c.Name == "chmod" && o.Has("-x -w -r"); modeLooksLikeFlag {
		files = o.Operands
	}
	isExtreme := strings.HasSuffix(o.Operand(0), "777") || o.Operand(0) == "000"
	onlyMakesRunnable := c.Name == "chmod" && among(o.Operand(0), "+x u+x a+x")
	mattersOutside := j.Unattended || isExtreme || o.Has("-R --recursive")
	for _, word := range files {
		full := shell.Path(c.Dir, word.Text)
		if !path.IsAbs(full) {
			continue
		}
		file := facts.Resolve(strings.TrimSuffix(full, "/*"))
		zone := j.zoneOf(file)
		if !onlyMakesRunnable {
			j.protectFromPermissions(file, word.Found)
		}
		switch {
		case zone == zoneSystem, zone == zoneOutside && mattersOutside, file == j.Root && isExtreme:
			j.object(ruleSystem)
		}
	}
}

// protectFromPermissions protects the guard's own files, also where a search reaches them.
func (j *judge) protectFromPermissions(file string, search *shell.Search) {
	j.protectSelf(Change, file, j.zoneOf(file))
	if search == nil || len(search.Names) == 0 {
		return
	}
	for _, entry := range j.reachedBy(file, search) {
		j.protectSelf(Change, entry.Path, j.zoneOf(entry.Path))
	}
}
