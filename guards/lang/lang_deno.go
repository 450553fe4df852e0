package lang

func init() { register(deno) }

func deno() Language {
	return Language{
		Name:     "Deno",
		Programs: []string{"deno"},

		Manifests: Globs{"deno.json", "deno.jsonc"},
		Locks:     []Lock{{"deno.lock", Globs{"deno.json", "deno.jsonc", "package.json"}}},

		Tools: []Tool{{Runs: []string{"deno test"}}},
	}
}
