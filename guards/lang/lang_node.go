package lang

func init() { register(node) }

func node() Language {
	return Language{
		Name:       "JavaScript and TypeScript",
		Extensions: []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"},
		Programs:   []string{"npm", "npx", "pnpm", "yarn", "bun", "bunx", "node", "jest", "vitest", "mocha", "eslint", "tsc"},

		Manifests: Globs{"package.json", "pnpm-workspace.yaml", ".npmrc", ".yarnrc.yml"},
		Locks: []Lock{
			{"package-lock.json", Globs{"package.json"}},
			{"npm-shrinkwrap.json", Globs{"package.json"}},
			{"pnpm-lock.yaml", Globs{"package.json", "pnpm-workspace.yaml"}},
			{"yarn.lock", Globs{"package.json"}},
			{"bun.lock", Globs{"package.json"}},
			{"bun.lockb", Globs{"package.json"}},
		},
		Byproducts: []string{
			"node_modules/", ".pnpm-store/", "_cacache/", "**/.yarn/unplugged/", "**/.yarn/install-state.gz",
			".nyc_output/", ".eslintcache", ".turbo/", ".parcel-cache/",
		},
		Installed:   Globs{"node_modules", "bower_components", ".pnpm-store", "_cacache"},
		ToolFolders: []string{"node_modules/.bin"},

		TestFiles:        Globs{"{*[._-]test,*[._-]spec,test,test-*}.{js,jsx,mjs,cjs,ts,tsx,mts,cts}"},
		WholeTestFolders: true,
		RunnerConfig: Globs{
			".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml", ".mocharc.*", "setupTests.*", ".{nyc,c8}rc", ".{nyc,c8}rc.json",
			"{jest,vitest,playwright,ava,eslint}.{config,setup,workspace}.*", ".eslintrc", ".eslintrc.*", ".eslintignore",
		},
		Shadows: Globs{"node_modules/.bin/**"},
	}
}
