package shell

import (
	"path"
	"strings"
)

const (
	// filters print some of the lines that they read.
	filters = "grep egrep fgrep rg sort uniq head tail tac tr"
	// rewriters print all that they read, in another form.
	rewriters   = "gunzip gzip zcat sed"
	downloaders = "curl wget fetch http https xh nc"
	decoders    = "base64 base32 xxd rev"
)

// output works out what a program prints, for the few whose output becomes a path or a script.
func (w *walker) output(name string, args []Word, input Word) Word {
	switch name {
	case "echo":
		return Join(dropLeading(args, "-n -e -E -ne -en"), " ")
	case "printf":
		return printf(args)
	case "pwd":
		return Word{Text: w.dir}
	case "mktemp":
		return w.mktemp(args)
	case "git":
		return w.gitOutput(args)
	case "cat":
		return w.cat(ReadOptions(args, "").Operands, input)
	case "tee":
		for _, file := range ReadOptions(args, "").Operands {
			w.remember(file, input)
		}
		return input
	case "ps":
		return Word{Text: Unknown, Processes: &ProcessList{}}
	case "pgrep", "pidof":
		return Word{Text: Unknown, Processes: PickedByName(args)}
	case "which", "realpath", "readlink", "dirname", "basename":
		return w.pathOutput(name, ReadOptions(args, "").Operands)
	}
	switch {
	case among(name, downloaders), among(name, decoders):
		return unseen
	case input.Processes != nil:
		return Word{Text: Unknown, Processes: input.Processes.through(name, args)}
	case among(name, filters) && input.Found != nil:
		narrowed := *input.Found
		narrowed.Narrowed = true
		narrowed.Unread = narrowed.Unread || !among(name, "sort uniq tac tr")
		input.Found = &narrowed
		return input
	case among(name, filters), among(name, rewriters):
		return Word{Text: Unknown, Unseen: input.Unseen}
	}
	// A field that jq or a script picks from a download is data, not the download.
	return unknown
}

func (w *walker) gitOutput(args []Word) Word {
	inProject := strings.HasPrefix(path.Clean(w.dir)+"/", w.start.Root+"/")
	if inProject && Join(args, " ").Text == "rev-parse --show-toplevel" {
		return Word{Text: w.start.Root}
	}
	return unknown
}

func (w *walker) cat(files []Word, input Word) Word {
	if len(files) == 0 || firstIs(files, "-") {
		return input
	}
	if !isOneFile(files) {
		return unknown
	}
	return w.recall(files[0])
}

// pathOutput is for the programs that print one path made from another.
func (w *walker) pathOutput(name string, files []Word) Word {
	if !isOneFile(files) {
		return unknown
	}
	file := files[0]
	switch name {
	case "which":
		file.Text = Unknown + "/" + file.Text
	case "dirname":
		file.Text = path.Dir(file.Text)
	case "basename":
		file.Text = path.Base(file.Text)
	default:
		file.Text = Path(w.dir, file.Text)
	}
	return file
}

func isOneFile(files []Word) bool {
	return len(files) == 1 && files[0].Found == nil && files[0].Text != Unknown
}

func printf(args []Word) Word {
	if len(args) == 0 {
		return Word{}
	}
	format := decodeEscapes(args[0].Text)
	if !strings.Contains(format, "%") {
		return Word{Text: format}
	}
	switch format {
	case "%s", "%s\n", "%s\x00":
		return Join(args[1:], "\n")
	}
	return unknown
}

func (w *walker) mktemp(args []Word) Word {
	const name = "tmp.XXXXXXXXXX"
	o := ReadOptions(args, "-p --suffix")
	if dir := o.Value("-p --tmpdir"); dir != "" {
		return Word{Text: dir + "/" + name}
	}
	if len(o.Operands) > 0 && !o.Has("-t --tmpdir") {
		return o.Operands[0]
	}
	return Word{Text: w.valueOf("TMPDIR").Text + "/" + name}
}
