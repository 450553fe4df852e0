package lang

func init() { register(elixir) }

func elixir() Language {
	return Language{
		Name:       "Elixir",
		Extensions: []string{".ex", ".exs"},
		Programs:   []string{"mix", "elixir"},

		Manifests: Globs{"mix.exs"},
		Locks:     []Lock{{"mix.lock", Globs{"mix.exs"}}},
		Outputs:   []Output{{Globs{"mix.exs"}, []string{"_build", "deps"}}},

		TestFiles:    Globs{"*_test.exs"},
		RunnerConfig: Globs{"test_helper.exs"},
	}
}
