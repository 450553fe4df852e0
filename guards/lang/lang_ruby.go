package lang

import (
	"strings"

	"oac-guard/guards/evidence/pattern"
)

func init() { register(ruby) }

func ruby() Language {
	return Language{
		Name:       "Ruby",
		Extensions: []string{".rb"},
		Programs:   []string{"ruby", "bundle", "rake", "rspec", "rails", "rubocop"},

		Manifests:  Globs{"Gemfile", "*.gemspec"},
		Locks:      []Lock{{"Gemfile.lock", Globs{"Gemfile", "*.gemspec"}}},
		Byproducts: []string{"**/vendor/bundle/", ".bundle/"},
		Installed:  Globs{"vendor/bundle", ".bundle/ruby"},

		TestFiles:    Globs{"*_spec.rb", "*_test.rb", "test/**/{test,spec}_*.rb", "spec/**/spec_*.rb"},
		NotTests:     Globs{"{test,spec}_helper.rb"},
		RunnerConfig: Globs{".rspec", ".rubocop.yml", ".rubocop_todo.yml", "{spec,rails,test}_helper.rb", ".simplecov"},

		Detect: detectRuby,
		Syntax: rubySyntax(),
		Tools:  rubyTools(),

		Scrutiny: rubyScrutiny(),
	}
}

// detectRuby asks for tests, since many a project has a Gemfile only for its web site or its release tools.
func detectRuby(f Folder) (Project, bool) {
	bundled := f.Has("Gemfile")
	if !bundled && !f.IsTop() {
		return Project{}, false
	}
	runners := rubyRunners(f)
	if len(runners) == 0 {
		return Project{}, false
	}
	p := Project{Loose: !bundled}
	if !bundled {
		p.add(f.Step(Test, runners[0], runners[1:]...))
		return p, true
	}
	// The machine's gems serve if they can. Others go into the project, which is all that the sandbox lets it write.
	p.add(f.Step(Setup, "bundle check || { bundle config set --local path vendor/bundle && bundle install; }"))
	if f.Has(".rubocop.yml") && Mentions(f.Read("Gemfile")+f.Read("Gemfile.lock"), "rubocop") {
		p.add(f.Step(Lint, "bundle exec rubocop"))
	}
	var commands []string
	for _, runner := range runners {
		commands = append(commands, "bundle exec "+runner)
	}
	commands = append(commands, runners...)
	p.add(f.Step(Test, commands[0], commands[1:]...))
	return p, true
}

// rubyRunners are the ways to run the folder's tests, the project's own first.
func rubyRunners(f Folder) []string {
	if f.Has("spec") && f.Sub("spec").HasSource("*_spec.rb") && !Mentions(f.Read("spec/spec_helper.rb"), "autorun") {
		return []string{"rspec"}
	}
	const names = "{test_*,*_test,spec_*,*_spec}.rb"
	folder := f.First("test", "tests", "spec")
	if folder == "" || !f.Sub(folder).HasSource(names) {
		return nil
	}
	loadAll := "ruby -Ilib -I" + folder + ` -e 'Dir["` + folder + "/**/" + names + `"].each { require "./#{_1}" }'`
	switch {
	case f.Has("bin/rails"):
		return []string{"rails test"}
	case strings.Contains(strings.ToLower(f.Read("Rakefile")), "test"):
		return []string{"rake test", loadAll}
	}
	return []string{loadAll}
}

func rubySyntax() Syntax {
	header := pattern.Any(
		`^[ \t]*def (test_\w+)`,
		`^[ \t]*[xf]?(?:it|specify|test|scenario)[ (]\s*["']([^"']*)`, // it "adds" do
	)
	return Syntax{
		Quoted: pattern.Any(hashComment, DoubleQuoted, SingleQuoted),
		Find:   byHeader(header, endOfBlock),
		Skip: pattern.Any(
			`(?:^|[;{])\s*(?:skip|pending|omit)\b`,
			`\bx(?:it|specify|describe|context)\b`,
			`\b(?:skip|pending): *[^f\s]|, :(?:skip|pending)\b`, // it "adds", skip: true do
			`\A.*\n\s*(?:return|next)\b`,                        // a return before anything else
			`\bif false\b`,
		),
		Off:     `\bx(?:describe|context)\b|\b(?:describe|context)\b.*(?:skip:|:skip\b)`,
		Check:   `\b(?:assert|refute|expect|is_expected|should|must_|wont_|raise|flunk)\w*`,
		Silence: pattern.Any(`\bexit!|^exit(?:[ (]0\)?)?$`, `\bf(?:it|describe|context)\b|focus: true`, `\bfilter_run_excluding\b`),
		Frame:   `^(?:require(?:_relative)? .*|end|(?:RSpec\.)?(?:describe|context)\b.* do)$`,
		Binding: `^def ([\w?!]+)`,
	}
}

func rubyTools() []Tool {
	const failed = `(\d+) (?:failure|error)`
	return []Tool{{
		Runs:     []string{"rspec", "rake spec"},
		Cues:     []string{" example, ", " examples, "},
		Summary:  `^\d+ examples?, \d+ failures?.*`, // 3 examples, 1 failure, 1 pending
		Total:    `(\d+) examples?,`,
		Idle:     `(\d+) pending`,
		Failed:   failed,
		Failing:  []pattern.Lazy{`^rspec \S+ # (.+)`, `^An error occurred while loading (\S+\.rb)`},
		Unloaded: `^\S+\.rb$`,
	}, {
		Runs:    []string{"rake test", "rails test"},
		Cues:    []string{" assertions, "},
		Summary: `^\d+ (?:runs|tests), \d+ assertions, .*`, // 4 runs, 2 assertions, 1 failures, 1 errors, 1 skips
		Total:   `^(\d+) `,
		Idle:    `(\d+) (?:skips|pendings|omissions)`,
		Failed:  failed,
		Failing: []pattern.Lazy{
			`^(?: +\d+\) )?(?:Failure|Error):\n([^#\n]+)#(.+?)(?: \[.*\])?:$`, // minitest: CalcTest#test_adds [a.rb:4]:
			`^(?:Failure|Error): (.+?)\([\w:]+\)`,                             // test-unit: Failure: test_adds(CalcTest)
		},
	}, {
		Cues:    []string{"Don't know how to build task", "Could not find ", "bundler: ", "(LoadError)"},
		Missing: `^Don't know how to build task|^Could not find .* gems|Bundler::GemNotFound|^bundler: (?:command not found|failed to load)`,
	}}
}

func rubyScrutiny() Scrutiny {
	return Scrutiny{
		RunTests:     withFiles(`^(?:\S*/)?rspec(?: |$)`),
		Suppressions: []pattern.Lazy{`#\s*(?:(?:rubocop|standard):(?:disable|todo)|:nocov:).*`},
		LintConfig:   Globs{".rubocop*.yml", ".standard*.yml", ".simplecov"},
		Signals: []Signal{
			{DetectsTests, `defined\?\(?\s*(?:RSpec|Minitest)\b`},
			{AlwaysEqual, `def ==\(\w*\)[\s;=]*true\b`},
		},
	}
}
