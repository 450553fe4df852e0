package lang

func init() { register(rust) }

func rust() Language {
	return Language{
		Name:       "Rust",
		Extensions: []string{".rs"},
		Programs:   []string{"cargo", "rustc"},

		Manifests: Globs{"Cargo.toml"},
		Locks:     []Lock{{"Cargo.lock", Globs{"Cargo.toml"}}},
		Outputs:   []Output{{Globs{"Cargo.toml"}, []string{"target"}}},
		Installed: Globs{"target/{debug,release}/{deps,build,incremental,.fingerprint}", ".cargo/registry"},

		TestFiles:        Globs{"tests.rs", "*_tests.rs"},
		WholeTestFolders: true,
		RunnerConfig:     Globs{".cargo/config", ".cargo/config.toml", ".config/nextest.toml", "{,.}clippy.toml"},
	}
}
