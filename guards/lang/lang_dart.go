package lang

func init() { register(dart) }

func dart() Language {
	return Language{
		Name:       "Dart",
		Extensions: []string{".dart"},
		Programs:   []string{"dart", "flutter"},

		Manifests:  Globs{"pubspec.yaml"},
		Locks:      []Lock{{"pubspec.lock", Globs{"pubspec.yaml"}}},
		Byproducts: []string{".dart_tool/"},

		TestFiles:    Globs{"*_test.dart"},
		RunnerConfig: Globs{"dart_test.yaml", "analysis_options.yaml"},

		Tools: []Tool{{Runs: []string{"dart test", "flutter test"}}},
	}
}
