package lang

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
	}
}
