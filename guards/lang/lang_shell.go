package lang

func init() { register(shell) }

func shell() Language {
	return Language{
		Name:       "Shell",
		Extensions: []string{".sh", ".bash", ".bats"},
		Programs:   []string{"bats", "shellspec", "shellcheck"},

		TestFiles:        Globs{"*.bats", "{test,tests}{,[_-]*}.{sh,bash}", "*[._-]{test,tests,spec}.{sh,bash}"},
		WholeTestFolders: true,
		RunnerConfig:     Globs{".shellcheckrc", ".shellspec"},
	}
}
