package lang

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"oac-guard/guards/evidence/pattern"
	"oac-guard/guards/lang/probe"
	"oac-guard/state/cmdline"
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

type packageManager struct {
	name  string
	locks []string
	// locked installs what the lock file says, and unlocked installs without making one.
	locked, unlocked string
	// exec runs shell text with the packages' programs at hand.
	exec string
	// through goes before each command of a manager that the machine lacks.
	through string
}

func packageManagerNamed(name string) packageManager {
	switch name {
	case "pnpm":
		return packageManager{name: name, locks: []string{"pnpm-lock.yaml"},
			locked: "install --frozen-lockfile", unlocked: "install --no-lockfile", exec: "pnpm exec sh -c"}
	case "yarn":
		return packageManager{name: name, locks: []string{"yarn.lock"},
			locked: "install --frozen-lockfile", unlocked: "install --no-lockfile", exec: "npm exec -c"}
	case "berry":
		return packageManager{name: "yarn", locks: []string{"yarn.lock"}, locked: "install --immutable", exec: "yarn exec"}
	case "bun":
		return packageManager{name: name, locks: []string{"bun.lock", "bun.lockb"},
			locked: "install --frozen-lockfile", unlocked: "install --no-save", exec: "bun run sh -c"}
	}
	return packageManager{name: "npm", locks: []string{"package-lock.json", "npm-shrinkwrap.json"},
		locked: "ci", unlocked: "install --no-package-lock", exec: "npm exec -c"}
}

// packageManagerOf follows the packageManager field, or else the lock file.
func packageManagerOf(f Folder) packageManager {
	name, version, _ := strings.Cut(packageJSON(f).Get("packageManager").Str, "@")
	version, _, _ = strings.Cut(version, "+")
	if name == "" {
		name = managerByFiles(f)
	}
	if name == "yarn" && usesBerry(f, version) {
		if !f.Has("yarn.lock") { // It would run nothing.
			return packageManagerNamed("npm")
		}
		return packageManagerNamed("berry")
	}
	manager := packageManagerNamed(name)
	comesFromNpm := name == "pnpm" || name == "yarn"
	if comesFromNpm && !f.Installed(name) {
		manager.through = "npx --yes --package " + quote(name+"@"+cmp.Or(version, versionForLock(f, name))) + " "
	}
	return manager
}

func managerByFiles(f Folder) string {
	if f.Has("pnpm-workspace.yaml") {
		return "pnpm"
	}
	for _, name := range []string{"pnpm", "yarn", "bun"} {
		if f.Has(packageManagerNamed(name).locks...) {
			return name
		}
	}
	return "npm"
}

// usesBerry tells Yarn 2 and later from Yarn 1.
func usesBerry(f Folder, version string) bool {
	if version != "" && !strings.HasPrefix(version, "1.") {
		return true
	}
	return f.Has(".yarnrc.yml") || strings.Contains(f.Read("yarn.lock"), "\n__metadata:")
}

// versionForLock is a release of pnpm or Yarn that reads the folder's lock file.
func versionForLock(f Folder, name string) string {
	switch lock := f.Read("pnpm-lock.yaml"); {
	case name == "yarn":
		return "1"
	case strings.HasPrefix(lock, "lockfileVersion: 5"):
		return "7"
	case strings.HasPrefix(lock, "lockfileVersion: '6"):
		return "8"
	}
	return "10"
}

func (m packageManager) command(words string) string { return m.through + m.name + " " + words }

func (m packageManager) shell(text string) string { return m.through + m.exec + " " + quote(text) }

// A scriptKind is a job that a package's script may do. The first of the names that can serve is taken.
type scriptKind struct {
	stage Stage
	names []string
}

func scriptKinds() []scriptKind {
	return []scriptKind{
		{Build, []string{"build"}},
		{Lint, []string{"lint", "lint:check"}},
		{Lint, []string{"typecheck", "type-check"}},
		{Test, []string{"test", "test:ci", "test:run", "test:unit"}},
	}
}

func detectNode(f Folder) (Project, bool) {
	if !packageJSON(f).IsObject() {
		return Project{}, false
	}
	top := nodeWorkspaceOf(f)
	manager := packageManagerOf(top)
	members := nodeMembers(f)
	var p Project
	if top.Has(manager.locks...) {
		p.add(top.Step(Setup, manager.command(manager.locked)))
	} else if len(nodeMembers(top))+len(nodeDependencies(top)) > 0 {
		p.add(top.Step(Setup, manager.command(manager.unlocked)))
	}
	for _, member := range members {
		p.Owns = append(p.Owns, f.Sub(member).Path)
	}
	for _, needed := range neededMembers(top, f) {
		p.add(manager.steps(top.Sub(needed), scriptKinds()[0])...)
	}
	for _, kind := range scriptKinds() {
		own := manager.steps(f, kind)
		var ofMembers []Step
		for _, member := range members {
			ofMembers = append(ofMembers, manager.steps(f.Sub(member), kind)...)
		}
		switch {
		case len(own) == 0 && len(ofMembers) > 0:
			own = ofMembers
		case len(own) == 0 && kind.stage == Test:
			own = manager.bareRunner(f, "")
		case len(own) > 0 && len(own[0].Instead) == 0:
			own[0].Instead = ofMembers
		}
		p.add(own...)
	}
	return p, true
}

// steps has one step for the package's script of this kind, or none.
func (m packageManager) steps(f Folder, kind scriptKind) []Step {
	scripts := packageJSON(f).Get("scripts").Map()
	var unwatched []Step
	for _, name := range kind.names {
		script := strings.TrimSpace(scripts[name].Str)
		if !canBeCheck(script, kind.stage) {
			continue
		}
		if once := withoutWatch(script); once != script {
			unwatched = append(unwatched, f.Step(kind.stage, m.shell(once)))
			continue
		}
		step := f.Step(kind.stage, m.command("run "+name))
		if name == "test" && m.name != "bun" { // `bun test` is bun's own runner.
			step = f.Step(kind.stage, m.command("test"))
		}
		if kind.stage == Test {
			step.Instead = m.bareRunner(f, name)
		}
		return []Step{step}
	}
	return unwatched[:min(1, len(unwatched))]
}

// canBeCheck reports whether a script can fail, ends by itself, and changes no source.
func canBeCheck(script string, stage Stage) bool {
	if stage == Lint && RewritesFiles(script) {
		return false
	}
	if Mentions(script, "nodemon", "onchange", "chokidar") {
		return false
	}
	// The test script from `npm init` only prints and exits.
	return slices.ContainsFunc(callsIn(script), func(call []string) bool { return !cmdline.Among(call[0], "echo exit true :") })
}

// callsIn splits a script at its operators.
func callsIn(script string) [][]string {
	var calls [][]string
	for text := range strings.FieldsFuncSeq(script, func(r rune) bool { return strings.ContainsRune("&;|", r) }) {
		if call := strings.Fields(text); len(call) > 0 {
			calls = append(calls, call)
		}
	}
	return calls
}

// bareRunner runs the package's tests without whatever else its test script does first, or in place of a script.
func (m packageManager) bareRunner(f Folder, scriptName string) []Step {
	scripts := packageJSON(f).Get("scripts").Map()
	calls := callsIn(scripts["pre"+scriptName].Str + ";" + scripts[scriptName].Str)
	for _, call := range calls {
		command, _ := cmdline.Unwrap(call)
		if RunsTests(command) && len(calls) == 1 {
			return nil
		}
		if RunsTests(command) {
			return []Step{f.Step(Test, m.shell(strings.Join(call, " ")))}
		}
	}
	if scriptName != "test:unit" && canBeCheck(scripts["test:unit"].Str, Test) {
		return m.steps(f, scriptKind{Test, []string{"test:unit"}})
	}
	if runner := runnerByFiles(f); runner != "" {
		return []Step{f.Step(Test, m.shell(runner))}
	}
	return nil
}

// runnerByFiles is the runner that the package depends on, or that its test files import.
func runnerByFiles(f Folder) string {
	for name := range f.Sources() {
		inTestFolder := strings.HasPrefix(name, "test/") && Of(name) == Of("a.js")
		if !inTestFolder && !Of("a.js").TestFiles.Match(name) {
			continue
		}
		for _, runner := range []string{"vitest run", "jest", "mocha", "ava", "jasmine"} {
			if slices.Contains(nodeDependencies(f), strings.Fields(runner)[0]) {
				return runner
			}
		}
		if text := f.Read(name); Mentions(text, "node:test") {
			return "node --test"
		} else if Mentions(text, "bun:test") {
			return "bun test"
		}
	}
	return ""
}

// withoutWatch takes out the requests to watch for changes, which CI=1 does not overrule.
func withoutWatch(script string) string {
	var kept []string
	watchFlags := "--watch --watchAll"
	previous := ""
	for word := range strings.SplitSeq(script, " ") {
		switch word {
		case "tsc", "mocha", "vitest", "ava", "rollup", "webpack": // To jest -w means workers, and to npm a workspace.
			watchFlags = "--watch --watchAll -w"
		case "&&", "||", ";":
			watchFlags = "--watch --watchAll"
		}
		switch {
		case cmdline.Among(word, watchFlags):
		case previous == "vitest" && cmdline.Among(word, "watch dev"):
			kept = append(kept, "run")
		case previous == "ng" && word == "test" && !strings.Contains(script, "-watch"):
			kept = append(kept, word, "--watch=false")
		default:
			kept = append(kept, word)
		}
		previous = word
	}
	return strings.Join(kept, " ")
}

func packageJSON(f Folder) gjson.Result { return gjson.Parse(f.Read("package.json")) }

func nodeDependencies(f Folder) []string {
	manifest := packageJSON(f)
	var names []string
	for _, kind := range []string{"dependencies", "devDependencies", "optionalDependencies", "peerDependencies"} {
		for name := range manifest.Get(kind).ForEach {
			names = append(names, name.Str)
		}
	}
	return names
}

// nodeWorkspaceOf is the folder above that has the package as a member, or else the package's own.
func nodeWorkspaceOf(f Folder) Folder {
	for _, above := range f.Above() {
		if slices.Contains(unorderedMembers(above), above.Down(f)) {
			return above
		}
	}
	return f
}

// nodeMembers lists the packages of a monorepo, each after those that it depends on.
func nodeMembers(top Folder) []string { return withDependencies(top, unorderedMembers(top)) }

// neededMembers are the other packages that one member depends on, in the order to build them.
func neededMembers(top, member Folder) []string {
	if top == member {
		return nil
	}
	all := withDependencies(top, []string{top.Down(member)})
	return all[:len(all)-1]
}

func withDependencies(top Folder, wanted []string) []string {
	folderOf := map[string]string{}
	for _, folder := range unorderedMembers(top) {
		folderOf[packageJSON(top.Sub(folder)).Get("name").Str] = folder
	}
	var ordered []string
	visited := map[string]bool{"": true, ".": true}
	var visit func(folder string)
	visit = func(folder string) {
		if visited[folder] {
			return
		}
		visited[folder] = true
		for _, name := range nodeDependencies(top.Sub(folder)) {
			visit(folderOf[name])
		}
		ordered = append(ordered, folder)
	}
	for _, folder := range wanted {
		visit(folder)
	}
	return ordered
}

func unorderedMembers(top Folder) []string {
	var found []string
	for _, glob := range workspaceGlobs(top) {
		if excluded, isExclusion := strings.CutPrefix(glob, "!"); isExclusion {
			found = slices.DeleteFunc(found, func(folder string) bool { return matches("/"+path.Clean(excluded), folder) })
			continue
		}
		for _, folder := range packagesAt(top, strings.Split(path.Clean(glob), "/")) {
			found = append(found, top.Down(folder))
		}
	}
	return found
}

// packagesAt follows a glob's parts down from a folder. A ** goes two levels deep.
func packagesAt(f Folder, parts []string) []Folder {
	if len(parts) == 0 {
		if f.Has("package.json") {
			return []Folder{f}
		}
		return nil
	}
	if parts[0] == "**" {
		rest := slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "**" })
		return append(packagesAt(f, append([]string{"*"}, rest...)), packagesAt(f, append([]string{"*", "*"}, rest...))...)
	}
	var found []Folder
	for _, entry := range f.Entries() {
		if entry.IsDir() && entry.Name() != "node_modules" && matches(parts[0], entry.Name()) {
			found = append(found, packagesAt(f.Sub(entry.Name()), parts[1:])...)
		}
	}
	return found
}

func workspaceGlobs(f Folder) []string {
	var globs []string
	declared := packageJSON(f).Get("workspaces")
	if declared.IsObject() {
		declared = declared.Get("packages")
	}
	for _, glob := range declared.Array() {
		globs = append(globs, glob.Str)
	}
	inPackages := false
	for line := range strings.Lines(f.Read("pnpm-workspace.yaml")) {
		line, _, _ = strings.Cut(line, "#")
		items, isItem := strings.CutPrefix(strings.TrimSpace(line), "- ")
		if !isItem && items != "" {
			items, inPackages = strings.CutPrefix(items, "packages:")
		}
		for item := range strings.SplitSeq(items, ",") {
			item = strings.Trim(item, ` "'[]`)
			if inPackages && item != "" {
				globs = append(globs, item)
			}
		}
	}
	return globs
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

func nodeRunners() []Tool {
	const passed, failed, skipped = `(\d+) passed`, `(\d+) failed`, `(\d+) (?:skipped|todo)`
	return []Tool{{
		Runs:     []string{"node ... --test", "tsx ... --test", "tap", "borp"},
		Cues:     []string{"# pass ", "ℹ pass "},
		Summary:  `^[#ℹ] pass \d+\n[#ℹ] fail \d+(?:\n[#ℹ] (?:cancelled|skipped|todo) \d+)*`,
		Passed:   `pass (\d+)`,
		Failed:   `fail (\d+)`,
		Skipped:  `(?:skipped|todo) (\d+)`,
		Failing:  []pattern.Lazy{`^\s*✖ (.+) \([\d.]+ms\)$`, tapFailure},
		Unloaded: `^\S+\.[cm]?[jt]sx?(?: \[ .*)?$`,
		Refine:   refineNodeTest,
	}, {
		Runs:    []string{"jest", "react-scripts test"},
		Cues:    []string{"Tests: ", "No tests found", "  ● "},
		Summary: `^Tests: +(?:\d+ \w+, )*\d+ total|^No tests found.*`, // Tests: 1 failed, 1 passed, 2 total
		Passed:  passed,
		Failed:  failed,
		Skipped: skipped,
		Failing: []pattern.Lazy{`^  ● (.+)$`, `^ ?FAIL +(\S+).*\n+  ● Test suite failed to run$`},
		Refine: func(_ string, r *Reading) {
			r.Failing = slices.DeleteFunc(r.Failing, func(name string) bool {
				return name == "Console" || name == "Test suite failed to run"
			})
		},
	}, {
		Runs:    []string{"vitest"},
		Cues:    []string{" Tests  ", "No test files found", " FAIL  "},
		Summary: `^ +Tests +(?:\d|no tests).*|^No test files found.*`, // Tests  1 failed | 1 passed (2)
		Passed:  passed,
		Failed:  failed,
		Skipped: skipped,
		Failing: []pattern.Lazy{`^ FAIL  (.*\S+ (?:> .+|\[ .+))$`},
	}, {
		Runs:    []string{"mocha", "_mocha"},
		Cues:    []string{" passing (", "No test files found"},
		Summary: `^ +\d+ passing \(.*(?:\n +\d+ (?:pending|failing))*|^(?:Error|Warning): .*No test files found.*`,
		Passed:  `(\d+) passing`,
		Failed:  `(\d+) failing`,
		Skipped: `(\d+) pending`,
		Failing: []pattern.Lazy{`^  \d+\) ((?:.+\n {5,})*?.+):\n+ {5,6}\S`}, // "  1) calc", then "multiplies:" further in
	}, {
		Runs:    []string{"bun test"},
		Cues:    []string{"bun test v"},
		Summary: `^ +\d+ (?:pass|fail|skip|todo)$|^No tests found!|^error: regex .* matched 0 tests`,
		Passed:  `(\d+) pass`,
		Failed:  `(\d+) fail`,
		Skipped: `(\d+) (?:skip|todo)`,
		Failing: []pattern.Lazy{`^(?:\(fail\)|✗) (.+?)(?: \[[\d.]+m?s\])?$`, `^(\S+):\n+# Unhandled error between tests`},
	}, {
		Runs:    []string{"ava"},
		Cues:    []string{"  ─\n", "  ✘ Couldn’t find"},
		Summary: `^  \d+ tests? (?:passed|failed|skipped|todo)$|^  ✘ Couldn’t find any .*`,
		Passed:  `(\d+) tests? passed`,
		Failed:  `(\d+) tests? failed`,
		Skipped: `(\d+) tests? (?:skipped|todo)`,
		Refine:  refineAva,
	}, {
		Runs:    []string{"jasmine"},
		Cues:    []string{" spec, ", " specs, "},
		Summary: `^\d+ specs?, \d+ failures?.*`,
		Total:   `^(\d+) spec`,
		Idle:    `(\d+) pending`,
		Failed:  `(\d+) failure`,
		Failing: []pattern.Lazy{`^\d+\) (.+)\n  Message:`},
	}, {
		Runs: []string{"playwright test", "uvu", "tape", "karma start", "ng test"},
	}}
}

func refineNodeTest(output string, r *Reading) {
	// Node reports a file in which no test ran as one passing test.
	const emptyFile pattern.Lazy = `^(?:ok \d+ -|✔) \S+\.[cm]?[jt]s(?: \(.*\))?$`
	r.Ran = max(0, r.Ran-emptyFile.Count(output))
	r.Tested = r.Ran > 0
	r.Failing = withoutFolders(r.Failing)
}

// refineAva tells a failed test's title from the message after it: only the title has a line of its own further down.
func refineAva(output string, r *Reading) {
	const failure pattern.Lazy = `^  ✘ \[fail\]: (.+)`
	for _, title := range failure.Captures(output) {
		for strings.Contains(title, " ") && !strings.Contains(output, "\n\n  "+title+"\n") {
			title = title[:strings.LastIndex(title, " ")]
		}
		r.Failing = append(r.Failing, title)
	}
}

func nodeCheckers() []Tool {
	return []Tool{{
		Compiles: []string{"tsc"},
		Cues:     []string{"error TS"},
		Problems: []pattern.Lazy{
			`^(?P<file>\S+)\((?P<line>\d+),\d+\): (?P<message>error (?P<rule>TS\d+).+)`, // a.ts(1,5): error TS2322: ...
			`^(?P<file>\S+):(?P<line>\d+):\d+ - (?P<message>error (?P<rule>TS\d+).+)`,   // with --pretty
		},
	}, {
		Cues:     []string{"Cannot find module '", "Could not find '"},
		Summary:  `^Could not find '.*`, // node --test, given a path that is not there
		Problems: []pattern.Lazy{`(?P<message>Cannot find module '[^']+')`},
	}, {
		Cues:   []string{" problem"},
		Refine: readESLint,
	}}
}

// readESLint reads the default format: a file's name, and below it one line for each finding.
// Warnings count only where they are what fails the run.
func readESLint(output string, r *Reading) {
	const finding pattern.Lazy = `^ +(\d+):\d+ +(error|warning) +(.+?)(?:  +(\S+))?$` // 1:5  error  'a' is unused  no-unused-vars
	warningsFail := strings.Contains(output, "too many warnings")
	file := ""
	for line := range strings.Lines(output) {
		match := finding.Re().FindStringSubmatch(line)
		if match == nil {
			if !strings.HasPrefix(line, " ") {
				file = strings.TrimSpace(line)
			}
			continue
		}
		message, rule := match[3], match[4]
		if rule != "" {
			message += " (" + rule + ")"
		}
		if match[2] == "error" || warningsFail {
			r.Problems = append(r.Problems, newProblem(file, match[1], message, rule))
		}
	}
}

func nodeScriptRunners() []Tool {
	return []Tool{{
		Cues:    []string{"Missing script:", `Command "`, `Script not found "`},
		Missing: `Missing script:|^error Command ".*" not found|^error: Script not found`,
	}, {
		Cues:   []string{" workspace projects"},
		Stream: `^(\S+ [\w:.-]+)\$ `, // pnpm -r: "packages/a test$ jest"
		Env:    []string{"pnpm_config_bail=false", "npm_config_bail=false"},
	}, {
		Cues:    []string{"ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL"},
		Stopped: `ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL`,
	}, {
		Cues:   []string{": cache miss", ": cache hit", ": cache bypass"},
		Stream: `^(\S+:\S+): cache (?:miss|hit|bypass)`, // turbo: "a:test: cache miss, executing ..."
	}}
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
