package main

import "fmt"

// control takes the version and the architecture.
const control = `Package: oac-guard
Version: %s
Architecture: %s
Maintainer: The oac-guard authors
Depends: git (>= 1:2.38)
Section: devel
Priority: optional
Description: run a plan with a coding agent, and count only proven work as done
`

var completions = []struct{ shell, path string }{
	{"bash", "./usr/share/bash-completion/completions/oac-guard"},
	{"zsh", "./usr/share/zsh/vendor-completions/_oac-guard"},
	{"fish", "./usr/share/fish/vendor_completions.d/oac-guard.fish"},
}

// deb is an ar archive of three members, as deb(5) describes it.
func (r *release) deb(arch string, program []byte, docs []file) []byte {
	files := []file{{"./usr/bin/oac-guard", 0o755, program}}
	for _, completion := range completions {
		script := output(nil, "go", "run", "-tags=urfave_cli_no_docs", "./cmd/oac-guard", "completion", completion.shell)
		files = append(files, file{completion.path, 0o644, script})
	}
	for _, doc := range docs {
		files = append(files, file{"./usr/share/doc/oac-guard/" + doc.name, doc.mode, doc.data})
	}
	about := file{"./control", 0o644, fmt.Appendf(nil, control, r.version, arch)}

	deb := []byte("!<arch>\n")
	deb = r.appendMember(deb, "debian-binary", []byte("2.0\n"))
	deb = r.appendMember(deb, "control.tar.gz", r.archive([]file{about}))
	return r.appendMember(deb, "data.tar.gz", r.archive(files))
}

// appendMember writes ar's header (name, time, owner, group, mode, size), and pads the data to an even length.
func (r *release) appendMember(ar []byte, name string, data []byte) []byte {
	ar = fmt.Appendf(ar, "%-16s%-12d0     0     100644  %-10d`\n", name, r.time.Unix(), len(data))
	ar = append(ar, data...)
	if len(data)%2 == 1 {
		ar = append(ar, '\n')
	}
	return ar
}
