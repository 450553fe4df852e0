package lang

import "oac-guard/guards/evidence/pattern"

func init() { register(perl) }

func perl() Language {
	return Language{
		Name:       "Perl",
		Extensions: []string{".pl", ".pm", ".t"},
		Programs:   []string{"prove", "cpanm", "carton", "dzil"},

		Manifests: Globs{"cpanfile", "Makefile.PL", "Build.PL"},
		Locks:     []Lock{{"cpanfile.snapshot", Globs{"cpanfile"}}},
		Outputs:   []Output{{Globs{"Makefile.PL", "Build.PL"}, []string{"blib"}}},

		TestFiles:    Globs{"{t,xt}/**/*.t"},
		RunnerConfig: Globs{".proverc", ".perlcriticrc"},

		Detect: detectPerl,
		Syntax: Syntax{
			Quoted:  pattern.Any(`((?:^|\s)#.*)`, DoubleQuoted, SingleQuoted),
			Find:    byHeader(`^[ \t]*subtest ["']([^"']*)["'] *=> *sub *\{`, closingBrace),
			Skip:    `\b(?:skip_all|skip|todo_skip|TODO)\b`,
			Off:     `\bskip_all\b`,
			Check:   `\b(?:ok|is|isnt|like|unlike|is_deeply|\w+_ok|fail|die)\b`,
			Silence: `^exit(?: 0|\(0?\))?;`,
			Frame:   `^(?:use .*|done_testing.*)$`,
		},
		Tools: []Tool{{
			Runs:    []string{"prove"},
			Cues:    []string{"Files="},
			Summary: `^Files=\d+, Tests=\d+,|^\S+ +\(Wstat: .*`, // and for each bad file: t/a.t (Wstat: 256 Tests: 2 Failed: 1)
			Total:   `Tests=(\d+)`,
			Failed:  `Failed: (\d+)`,
			Failing: []pattern.Lazy{
				`^ *# +Failed test '(.+)'$`,
				`^(\S+) +\(Wstat: .* Failed: 0\)$`, // It died, or did not compile.
			},
			Unloaded: `^\S+\.t$`,
		}},
	}
}

func detectPerl(f Folder) (Project, bool) {
	if !f.Has("t") || !f.Has("lib", "cpanfile", "Makefile.PL", "Build.PL") || !f.Sub("t").HasSource("*.t") {
		return Project{}, false
	}
	// C projects keep shell tests in t/ too.
	if !f.HasSource("*.pm") {
		return Project{}, false
	}
	return Project{Steps: []Step{f.Step(Test, "prove -lr t")}}, true
}
