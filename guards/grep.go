package guards

import (
	"slices"
	"strings"

	"oac-guard/guards/facts"
	"oac-guard/guards/shell"
)

// A searcher is a program whose first operand is a pattern, and whose other operands are files.
type searcher struct {
	// valued are its flags that take a value, beside those of all searchers.
	valued string
	// With one of the flags in quiet it prints no line of a file.
	quiet string
	// globs are its flags that choose files by name.
	globs string
}

const (
	searcherValued = "-e -f -m -A -B -C --regexp --file --max-count --context --after-context --before-context"
	searcherQuiet  = "-q -c -l --quiet --silent --count --files-with-matches --files-without-match"
)

var (
	grep = searcher{
		valued: "-d -D --include --exclude --exclude-dir --exclude-from --directories --devices --binary-files --label " +
			"--group-separator",
		quiet: "-L",
		globs: "--include",
	}
	ripgrep = searcher{
		valued: "-g -t -T -r -j -M -E -d --glob --iglob --type --type-not --type-add --replace --threads --max-columns " +
			"--max-depth --max-filesize --encoding --engine --color --colors --sort --sortr --ignore-file --pre --pre-glob " +
			"--path-separator --context-separator --field-match-separator",
		quiet: "--files --count-matches",
		globs: "-g --glob --iglob",
	}
	silverSearcher = searcher{valued: "-G -p --ignore --ignore-dir --depth --file-search-regex", quiet: "-L -g"}
)

// codeNames are what programs call their environment. People search for them, and name no file so.
const codeNames = "process.env import.meta.env meta.env Deno.env Bun.env Rails.env c.env ctx.env context.env this.env self.env"

func searcherNamed(name string) searcher {
	switch name {
	case "rg":
		return ripgrep
	case "ag":
		return silverSearcher
	}
	return grep
}

func (j *judge) judgeGrep(c *shell.Command) {
	program := searcherNamed(c.Name)
	o := shell.ReadOptions(c.Args, searcherValued+" "+program.valued)
	if o.Has(searcherQuiet) || o.Has(program.quiet) {
		return
	}
	files := o.Operands
	patterns := shell.Texts(o.Values("-e --regexp"))
	if !o.Has("-e -f --regexp --file") {
		patterns = []string{o.Operand(0)}
		files = o.After(1)
	}
	// After a flag that is not known here, its value is taken for the pattern, and the pattern for a file.
	files = slices.DeleteFunc(slices.Clone(files), func(file shell.Word) bool {
		return among(file.Text, codeNames) && !facts.Exists(shell.Path(c.Dir, file.Text))
	})
	if printsOnlyMatches(o) {
		files = slices.DeleteFunc(files, func(file shell.Word) bool {
			return showsOnlyPlainSettings(shell.Path(c.Dir, file.Text), patterns)
		})
	}
	if globs := shell.Texts(o.Values(program.globs)); len(globs) > 0 {
		files = limitedTo(files, shell.SearchByGlobs(globs))
	}
	j.judgeUses(c, Read, files...)
}

// printsOnlyMatches is true if every flag is known to add no line that does not match.
func printsOnlyMatches(o shell.Options) bool {
	return !slices.ContainsFunc(o.Flags, func(flag shell.Flag) bool { return strings.Trim(flag.Name, "-eEFhHinsw") != "" })
}

// limitedTo makes the operands the folders of a search. With none, it looks in the working folder.
func limitedTo(files []shell.Word, search *shell.Search) []shell.Word {
	if len(files) == 0 {
		files = shell.Words(".")
	}
	for i := range files {
		files[i].Found = search
	}
	return files
}

// judgeQuery judges jq and yq, whose first operand is a filter such as ".env".
func (j *judge) judgeQuery(c *shell.Command) {
	var args []shell.Word
	for i := 0; i < len(c.Args); i++ {
		switch flag := c.Args[i].Text; {
		case among(flag, "--rawfile --slurpfile") && i+2 < len(c.Args): // NAME FILE
			j.judgeUses(c, Read, c.Args[i+2])
			i += 2
		case among(flag, "--arg --argjson"): // NAME VALUE
			i += 2
		default:
			args = append(args, c.Args[i])
		}
	}
	o := shell.ReadOptions(args, "-f -L -o -p -I --from-file --indent --output-format --input-format")
	if c.Name == "yq" && among(o.Operand(0), "e eval ea eval-all") {
		o.Operands = o.After(1)
	}
	switch {
	case o.Has("--args --jsonargs"): // The other operands are values.
	case o.Has("-f --from-file"):
		j.judgeUses(c, Read, o.Operands...)
	case o.Has("-i --inplace"):
		j.judgeUses(c, Change, o.After(1)...)
	default:
		j.judgeUses(c, Read, o.After(1)...)
	}
}
