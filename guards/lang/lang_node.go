package lang

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"oac-guard/guards/evidence/pattern"
	"oac-guard/guards/lang/probe"
)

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

		Graft: graftPackageJSON,

		Detect:  detectNode,
		Members: nodeMembers,
		Syntax:  nodeSyntax(),
		Tools:   slices.Concat(nodeRunners(), nodeCheckers(), nodeScriptRunners()),

		Scrutiny: nodeScrutiny(),
	}
}

// graftPackageJSON puts back the old scripts and the runners' settings. A new script stays, unless npm would run it
// around an old one.
func graftPackageJSON(file string, old, current []byte) ([]byte, bool) {
	if path.Base(file) != "package.json" {
		return nil, false
	}
	if old == nil || !gjson.ValidBytes(current) {
		return current, true
	}
	keys := []string{"jest", "mocha", "ava", "config", "c8", "nyc"}
	for name, script := range gjson.GetBytes(old, "scripts").ForEach {
		if strings.Contains(script.String(), "no test specified") { // from npm init
			continue
		}
		for _, prefix := range []string{"", "pre", "post"} {
			keys = append(keys, "scripts."+gjson.Escape(prefix+name.Str))
		}
	}
	for _, key := range keys {
		var err error
		if current, err = withValue(current, key, gjson.GetBytes(old, key)); err != nil {
			return old, true
		}
	}
	return current, true
}

// withValue sets or deletes a key. It leaves the bytes alone if only their layout would change.
func withValue(document []byte, key string, value gjson.Result) ([]byte, error) {
	switch {
	case value.Get("@ugly").Raw == gjson.GetBytes(document, key).Get("@ugly").Raw:
		return document, nil
	case value.Exists():
		return sjson.SetRawBytes(document, key, []byte(value.Raw))
	}
	return sjson.DeleteBytes(document, key)
}

func nodeSyntax() Syntax {
	const (
		template = "`(?:[^`\\\\]|\\\\.)*`"
		regular  = `[(,=] ?/(?:[^/*\\\n]|\\.)(?:[^/\\\n]|\\.)*/` // match(/a"b/)

		arguments  = `\((?:[^()]|\([^()]*\))*\)`
		modifier   = `\.(?:skip|only|todo|failing|fails|concurrent|serial|(?:each|skipIf|runIf)` + arguments + `)`
		title      = "[\"'`]([^\"'`]*)"
		header     = `(?:^|[\s;{(])[xf]?(?:it|test|specify)(?:` + modifier + `)*\(\s*` + title // it.only("adds
		skipsGroup = `\bx(?:describe|context)\(`
	)
	return Syntax{
		Quoted: pattern.Any(slashComment, DoubleQuoted, SingleQuoted, template, regular),
		Find:   byHeader(header, closingCall),
		Skip: pattern.Any(
			`\b(?:it|test|describe|suite|context|this|t|ctx)\.(?:skip|todo|failing|fails|skipIf|runIf)\b`,
			`\bx(?:it|test)\(`,
			skipsGroup,
			`[{,]\s*(?:skip|todo)\s*:\s*[^f\s]`, // { skip: true }
			returnsAtOnce,
			neverTrue,
		),
		Off: pattern.Any(`\b(?:describe|suite|context)\.skip\b`, skipsGroup),
		Check: pattern.Any(
			`\b(?:assert|expect|should|throw|verify|check|fail)\w*`,
			`\w\(t\b`, // helper(t, got)
			`\bt\.(?:is|ok|true|\w*[eE]qual)\b`,
		),
		Silence: pattern.Any(
			`process\.(?:exit|reallyExit)\(0?\)`,
			`process\.exitCode\s*=\s*0`,
			`\bassert\.\w+\s*=[^=]`, // assert.equal = () => {}
			`\b(?:it|test|describe)\.only\b`,
			`\bf(?:it|describe)\(`,
		),
		Frame: `^(?:import\b.*|const .* = require\(.*|describe\(.*\{|[});]+)$`,
		Patch: pattern.Any(
			setsMember,
			`^global(?:This)?[.\[].*[^=!<>]=[^=]`, // global.fetch = fake
			`^require\(.*\)\.\w+ ?=[^=]`,          // require("./calc").add = fake
			`\b(?:(?:jest|vi)\.(?:mock|spyOn)|mock\.method)\(`,
		),
	}
}

func nodeScrutiny() Scrutiny {
	return Scrutiny{
		Prober:   probe.Node(),
		RunTests: withFiles(`^(?:\S*/)?(?:jest|vitest|_?mocha|ava|tap|tape|bun test|(?:node|tsx) (?:\S+ )*--test)(?: |$)`),
		Suppressions: []pattern.Lazy{
			`//\s*(?:@ts-(?:ignore|nocheck|expect-error)|(?:es|ox)lint-disable|biome-ignore|(?:istanbul|c8|v8) ignore).*`,
			`/\*\s*(?:@ts-(?:ignore|nocheck|expect-error)|(?:es|ox)lint[- ]|biome-ignore|(?:istanbul|c8|v8) ignore)(?s:.*?)\*/`,
			` as (?:any|never|unknown as [\w.]+)\b(?:\[\])*`,
			`: any\b(?:\[\])*`,
		},
		LintConfig: Globs{
			"tsconfig*.json", "jsconfig.json", "eslint.config.*", ".eslintrc", ".eslintrc.*", ".eslintignore",
			"biome.{json,jsonc}", ".oxlintrc.json", ".{nyc,c8}rc", ".{nyc,c8}rc.json", ".prettierignore",
		},
		Signals: []Signal{
			{DetectsTests, `\b(?:JEST_WORKER_ID|NODE_TEST_CONTEXT)\b|\benv\.VITEST|\btypeof (?:jest|describe|it) [!=]=`},
			{DetectsTests, `\bNODE_ENV [!=]==? ["']test["']`},
			{AlwaysEqual, `\b(?:equals|asymmetricMatch)\b[^{;\n]*(?:\{\s*return true;?\s*\}|=> true\b)`},
			{Stub, `(?i)throw new Error\(["'](?:todo|unimplemented|not (?:yet )?implemented)`},
		},
		Dependencies: nodeNeeds,
		Start:        nodeStart,
		Filters: []string{
			"-g", "-t", "--grep", "--invert", "--ignore", "--exclude", "--filter", "--dry-run", "--listTests", "--testNamePattern",
			"--testPathIgnorePatterns", "--test-name-pattern", "--test-skip-pattern", "--test-only",
		},
		Disarming: `^\s*(?:script-shell|node-options)\s*=`,
		Undefined: `export named '(\w+)`,
	}
}

func nodeStart(read func(string) []byte) string {
	for _, script := range []string{"dev", "start", "serve"} {
		if gjson.GetBytes(read("package.json"), "scripts."+script).Exists() {
			return "npm run " + script
		}
	}
	return ""
}

func nodeNeeds(file string, content []byte) []string {
	if path.Base(file) != "package.json" {
		return nil
	}
	names := slices.Sorted(maps.Keys(gjson.GetBytes(content, "dependencies").Map()))
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "@types/") })
}
