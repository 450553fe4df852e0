package git

import "strings"

// Extras lists what lies in the folder besides the commit's files, ignored or not. A folder of nothing else is one entry.
func (f *Folder) Extras() ([]string, error) {
	out, err := f.git("ls-files", "-z", "--others", "--directory")
	return fields(out), err
}

// Holds reports whether a file of the commit holds the text, which is one line. No command line shows it.
func (r *Repo) Holds(commit, text string) bool {
	_, err := r.do(call{args: []string{"grep", "--quiet", "--fixed-strings", "-f", "-", commit, "--"}, stdin: strings.NewReader(text)})
	return err == nil
}
