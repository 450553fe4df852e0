package lang

func init() { register(nix) }

func nix() Language {
	return Language{
		Name:     "Nix",
		Programs: []string{"nix"},

		Manifests: Globs{"flake.nix"},
		Locks:     []Lock{{"flake.lock", Globs{"flake.nix"}}},
	}
}
