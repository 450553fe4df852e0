package lang

func init() { register(dotnet) }

func dotnet() Language {
	return Language{
		Name:       ".NET",
		Extensions: []string{".cs", ".fs"},
		Programs:   []string{"dotnet"},

		Manifests: Globs{"*.{cs,fs,vb}proj", "*.sln", "*.slnx", "Directory.Packages.props", "global.json"},
		Locks:     []Lock{{"packages.lock.json", Globs{"*.{cs,fs,vb}proj", "Directory.Packages.props"}}},
		Outputs:   []Output{{Globs{"*.{cs,fs,vb}proj"}, []string{"bin", "obj", "TestResults"}}},
		Installed: Globs{"obj/{Debug,Release}", ".nuget/packages"},

		TestFiles:        Globs{"*{Test,Tests}.{cs,fs}", "*.{Test,Tests,UnitTests,IntegrationTests}/**"},
		WholeTestFolders: true,
		RunnerConfig:     Globs{"*.runsettings", "xunit.runner.json"},
	}
}
