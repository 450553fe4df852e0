package lang

func init() { register(swift) }

func swift() Language {
	return Language{
		Name:       "Swift",
		Extensions: []string{".swift"},
		Programs:   []string{"swift"},

		Manifests: Globs{"Package.swift"},
		Locks:     []Lock{{"Package.resolved", Globs{"Package.swift"}}},
		Outputs:   []Output{{Globs{"Package.swift"}, []string{".build"}}},

		TestFiles: Globs{"*Tests.swift"},

		Tools: []Tool{{Runs: []string{"swift test"}, Compiles: []string{"swift build"}}},
	}
}
