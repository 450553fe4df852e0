package lang

import (
	"oac-guard/guards/evidence/pattern"
)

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

		Detect: detectElixir,
		Syntax: Syntax{
			Quoted: pattern.Any(hashComment, tripleQuoted, DoubleQuoted),
			Find:   byHeader(`^(?:[ \t]*@tag .*\n)*[ \t]*test "([^"]*)`, endOfBlock),
			Skip:   `@(?:module|describe)?tag (?::skip|skip:)`,
			Off:    `@(?:module|describe)tag (?::skip|skip:)`,
			Check:  `\b(?:assert|refute|flunk)\w*`,
			Frame:  `^(?:(?:alias|import|require) .*|end|describe .* do)$`,
		},
		Tools: []Tool{{
			Runs:     []string{"mix test"},
			Compiles: []string{"mix compile"},
			Cues:     []string{"s async, "},
			Summary:  `^(?:\d+ (?:doctest|propert|test)\w*, )+\d+ failures?.*`, // 3 tests, 1 failure, 1 skipped
			Total:    `(\d+) (?:doctest|propert|test)`,
			Idle:     `(\d+) (?:skipped|excluded)`,
			Failed:   `(\d+) (?:failure|invalid)`,
			Failing:  []pattern.Lazy{`^ +\d+\) (?:test|doctest|property) (.+)`},
		}},
	}
}

func detectElixir(f Folder) (Project, bool) {
	if !f.Has("mix.exs") || !f.HasSource("*_test.exs") {
		return Project{}, false
	}
	var p Project
	if f.Has("mix.lock") {
		p.add(f.Step(Setup, "mix deps.get"))
	}
	p.add(f.Step(Test, "mix test"))
	return p, true
}
