package lang

func init() { register(golang) }

func golang() Language {
	return Language{
		Name:       "Go",
		Extensions: []string{".go"},
		Programs:   []string{"go", "gofmt", "gotestsum", "golangci-lint", "staticcheck", "ginkgo"},

		Manifests: Globs{"go.mod", "go.work"},
		Locks:     []Lock{{"go.sum", Globs{"go.mod"}}, {"go.work.sum", Globs{"go.work", "go.mod"}}},
		Installed: Globs{"pkg/mod/cache/download"},

		TestFiles:    Globs{"*_test.go"},
		NotTests:     Globs{"[._]*", "[._]*/**"},
		RunnerConfig: Globs{"go.work", ".golangci.*", "staticcheck.conf"},
	}
}
