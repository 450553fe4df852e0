package lang

import (
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"oac-guard/guards/evidence/pattern"
	"oac-guard/guards/lang/probe"
	"oac-guard/state/cmdline"
)

func init() { register(python) }

func python() Language {
	return Language{
		Name:       "Python",
		Extensions: []string{".py"},
		Programs:   []string{"python", "python3", "pip", "pytest", "uv", "uvx", "poetry", "pdm", "hatch", "tox", "nox", "ruff", "mypy", "flake8"},

		Manifests: Globs{"pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "*requirements*.txt", "requirements/*.{txt,in}"},
		Locks: []Lock{
			{"uv.lock", Globs{"pyproject.toml"}},
			{"poetry.lock", Globs{"pyproject.toml"}},
			{"pdm.lock", Globs{"pyproject.toml"}},
			{"pylock.toml", Globs{"pyproject.toml"}},
			{"Pipfile.lock", Globs{"Pipfile"}},
		},
		Byproducts: []string{
			"__pycache__/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".hypothesis/", ".venv/", ".tox/", ".nox/", "*.egg-info/",
		},
		Installed:   Globs{".venv", ".tox", ".nox", "site-packages"},
		ToolFolders: []string{".venv/bin"},

		TestFiles: Globs{"test_*.py", "*_test.py", "test.py", "tests.py"},
		RunnerConfig: Globs{
			"conftest.py", "{,.}pytest.{ini,toml}", "tox.ini", "noxfile.py", ".coveragerc", "{,.}ruff.toml", ".flake8", "{,.}mypy.ini",
		},
		Shadows: Globs{"/{,src/}{pytest,_pytest,unittest,sitecustomize,usercustomize}{.py,/__init__.py,/__main__.py}"},

		Graft: graftPythonSections,

		Detect: detectPython,
		Syntax: pythonSyntax(),
		Tools:  pythonTools(),

		Scrutiny: pythonScrutiny(),
	}
}

const (
	requirementFiles = "requirements.txt requirements-dev.txt requirements_dev.txt dev-requirements.txt " +
		"requirements-test.txt requirements_test.txt test-requirements.txt requirements-tests.txt " +
		"requirements/dev.txt requirements/test.txt requirements/tests.txt tests/requirements.txt"
	// developmentNames are the extras and groups that hold what tests need.
	developmentNames = "dev test tests testing"
)

// pyproject is what pyproject.toml says about dependencies.
type pyproject struct {
	Project struct {
		Dependencies []string
		Dynamic      []string
		Extras       map[string][]string `toml:"optional-dependencies"`
	}
	Groups map[string][]groupItem `toml:"dependency-groups"`
	Tool   struct {
		Poetry *struct{}
		UV     struct{ Workspace *struct{ Members []string } }
	}
}

// groupItem is a requirement, or empty for a table that includes another group.
type groupItem struct{ requirement string }

func (g *groupItem) UnmarshalText(text []byte) error {
	g.requirement = string(text)
	return nil
}

func readPyproject(f Folder) pyproject {
	var manifest pyproject
	_ = toml.Unmarshal([]byte(f.Read("pyproject.toml")), &manifest) // The installer explains a broken file better.
	return manifest
}

func detectPython(f Folder) (Project, bool) {
	manifests := append([]string{"pyproject.toml", "setup.py", "setup.cfg"}, strings.Fields(requirementFiles)...)
	if !f.Has(manifests...) {
		return loosePythonTests(f)
	}
	settings := f.Read("tox.ini")
	for _, name := range manifests {
		settings += "\n" + f.Read(name)
	}
	tests := findPythonTests(f)
	tests.needPytest = tests.needPytest || strings.Contains(settings, "pytest")

	var p Project
	if len(tests.files) > 0 || readPyproject(f).Tool.UV.Workspace != nil {
		p.ownAll(f)
	}
	top := uvWorkspaceOf(f)
	install := pythonInstall(top, tests.needPytest && len(tests.files) > 0)
	if len(install.commands) == 0 {
		p.add(tests.steps(f, "")...)
		return p, true
	}
	for _, command := range install.commands {
		p.add(top.Step(Setup, command))
	}
	programs := f.Up(top) + ".venv/bin/"
	configuresRuff := f.Has("ruff.toml", ".ruff.toml") || strings.Contains(settings, "[tool.ruff")
	if configuresRuff && Mentions(install.packages, "ruff") {
		p.add(f.Step(Lint, programs+"ruff check --no-fix ."))
	}
	withMachines := tests.steps(f, "")
	for i, step := range tests.steps(f, programs) {
		step.Instead = withMachines[i : i+1]
		p.add(step)
	}
	return p, true
}

// uvWorkspaceOf is the folder above that has the package as a member, or else the package's own.
func uvWorkspaceOf(f Folder) Folder {
	for _, above := range f.Above() {
		workspace := readPyproject(above).Tool.UV.Workspace
		isMember := func(glob string) bool { return matches("/"+path.Clean(glob), above.Down(f)) }
		if workspace != nil && slices.ContainsFunc(workspace.Members, isMember) {
			return above
		}
	}
	return f
}

// installation is the commands that fill .venv, and text that names the packages which they install.
type installation struct {
	commands []string
	packages string
}

// development is the part of a manifest that tests need.
type development struct{ extras, groups, inExtras, inGroups []string }

func (m pyproject) development() development {
	var d development
	for name := range strings.FieldsSeq(developmentNames) {
		if list, found := m.Project.Extras[name]; found {
			d.extras = append(d.extras, name)
			d.inExtras = append(d.inExtras, list...)
		}
		if len(m.Groups[name]) > 0 {
			d.groups = append(d.groups, name)
		}
		for _, item := range m.Groups[name] {
			if item.requirement != "" {
				d.inGroups = append(d.inGroups, item.requirement)
			}
		}
	}
	return d
}

// pythonInstall follows the lock file if the machine has its tool, and else uses pip.
func pythonInstall(f Folder, withPytest bool) installation {
	manifest := readPyproject(f)
	needed := manifest.development()
	var command, lock, addPytest string
	switch {
	case f.Has("uv.lock") && f.Installed("uv"):
		lock = f.Read("uv.lock")
		command = "uv sync --locked" + flagEach("--extra", needed.extras) + flagEach("--group", needed.groups)
		if manifest.Tool.UV.Workspace != nil {
			command += " --all-packages"
		}
		addPytest = "uv pip install --python .venv pytest"
	case f.Has("poetry.lock") && f.Installed("poetry"):
		// Poetry would install into an environment that the owner's shell has active.
		const poetry = "VIRTUAL_ENV= CONDA_PREFIX= POETRY_VIRTUALENVS_CREATE=true POETRY_VIRTUALENVS_IN_PROJECT=true poetry "
		lock = f.Read("poetry.lock")
		command = poetry + "install" + flagEach("--extras", needed.extras)
		addPytest = ".venv/bin/python -m pip install pytest"
	default:
		return pipInstall(f, manifest, withPytest)
	}
	if withPytest && !Mentions(lock, "pytest") {
		return installation{[]string{command, addPytest}, lock}
	}
	return installation{[]string{command}, lock}
}

func pipInstall(f Folder, manifest pyproject, withPytest bool) installation {
	const requirement pattern.Lazy = `^\s*[^#\s]`
	needed := manifest.development()
	packages := strings.Join(slices.Concat(needed.inExtras, needed.inGroups), " ")
	var arguments []string
	for _, wanted := range needed.inGroups {
		arguments = append(arguments, quote(wanted))
	}
	for name := range strings.FieldsSeq(requirementFiles) {
		if text := f.Read(name); requirement.In(text) {
			arguments = append(arguments, "-r "+name)
			packages += " " + text
		}
	}
	if len(needed.extras) > 0 {
		arguments = append(arguments, "-e "+quote(".["+strings.Join(needed.extras, ",")+"]"))
	} else if needsItself(f, manifest) {
		arguments = append(arguments, "-e .")
	}
	if len(arguments) == 0 {
		return installation{}
	}
	if withPytest && !Mentions(packages, "pytest") {
		arguments = append(arguments, "pytest")
	}
	return installation{[]string{
		"python3 -m venv .venv && echo '*' > .venv/.gitignore",
		".venv/bin/python -m pip install " + strings.Join(arguments, " "),
	}, packages}
}

// needsItself reports whether the package must be installed to get its dependencies.
func needsItself(f Folder, manifest pyproject) bool {
	declared := len(manifest.Project.Dependencies) > 0 || slices.Contains(manifest.Project.Dynamic, "dependencies")
	return declared || manifest.Tool.Poetry != nil || strings.Contains(f.Read("setup.py")+f.Read("setup.cfg"), "install_requires")
}

func flagEach(flag string, values []string) string {
	var flags strings.Builder
	for _, value := range values {
		flags.WriteString(" " + flag + " " + value)
	}
	return flags.String()
}

// loosePythonTests finds the tests of a project that has no manifest.
func loosePythonTests(f Folder) (Project, bool) {
	if !f.IsTop() {
		return Project{}, false
	}
	tests := findPythonTests(f)
	p := Project{Steps: tests.steps(f, ""), Loose: true}
	p.Stray = !slices.ContainsFunc(tests.files, func(name string) bool { return cmdline.Among(path.Dir(name), ". test tests") })
	return p, len(tests.files) > 0
}

type pythonTests struct {
	files []string
	// needPytest: unittest would miss some of them.
	needPytest bool
}

func findPythonTests(f Folder) pythonTests {
	const plainFunction pattern.Lazy = `^(?:async )?def test`
	tests := pythonTests{needPytest: f.Has("pytest.ini")}
	for name := range f.Sources() {
		if path.Ext(name) != ".py" {
			continue
		}
		tests.needPytest = tests.needPytest || path.Base(name) == "conftest.py"
		unittestFinds := matches("test*.py", name)
		pytestFinds := matches("{test_*,*_test}.py", name)
		if !unittestFinds && !pytestFinds {
			continue
		}
		text := f.Read(name)
		isCase := strings.Contains(text, "TestCase") || strings.Contains(text, "import unittest")
		if !strings.Contains(text, "def test") || (!pytestFinds && !isCase) {
			continue
		}
		tests.files = append(tests.files, name)
		usesPytest := Mentions(text, "pytest") || plainFunction.In(text)
		if usesPytest || !unittestFinds || !isCase {
			tests.needPytest = true
		}
	}
	return tests
}

// steps run the tests with the interpreter in the folder programs, or with the machine's if that is "".
func (t pythonTests) steps(f Folder, programs string) []Step {
	importPath := ""
	if f.Has("src") {
		importPath = "PYTHONPATH=src "
	}
	interpreter := "python3"
	if programs != "" {
		interpreter = programs + "python"
	}
	switch {
	case len(t.files) == 0:
		return nil
	case t.needPytest && programs != "":
		return []Step{f.Step(Test, importPath+interpreter+" -m pytest")}
	case t.needPytest && importPath != "": // The machine's pytest may belong to another interpreter than python3.
		return []Step{f.Step(Test, "PYTHONPATH=src:. pytest", "PYTHONPATH=src python3 -m pytest")}
	case t.needPytest:
		return []Step{f.Step(Test, "PYTHONPATH=. pytest", "python3 -m pytest")}
	case f.Has("manage.py"):
		return []Step{f.Step(Test, interpreter+" manage.py test")}
	}
	var steps []Step
	for _, start := range t.discoveryStarts(f) {
		command := importPath + interpreter + " -m unittest discover"
		if start != "." {
			command += " -s " + quote("./"+start)
		}
		steps = append(steps, f.Step(Test, command))
	}
	return steps
}

// discoveryStarts are the folders to start unittest in. It enters packages only, and passes when it finds nothing.
func (t pythonTests) discoveryStarts(f Folder) []string {
	var starts []string
	for _, name := range t.files {
		folder := path.Dir(name)
		for folder != "." && f.Sub(folder).Has("__init__.py") {
			folder = path.Dir(folder)
		}
		starts = append(starts, folder)
	}
	slices.Sort(starts)
	return slices.Compact(starts)
}

// graftPythonSections puts back the sections that configure runners and linters.
func graftPythonSections(file string, old, current []byte) ([]byte, bool) {
	if !matches("{pyproject.toml,setup.cfg}", file) {
		return nil, false
	}
	_, oldChecks := splitCheckSections(old)
	rest, checks := splitCheckSections(current)
	if slices.Equal(strings.Fields(oldChecks), strings.Fields(checks)) {
		return current, true
	}
	return []byte(rest + "\n" + oldChecks), true
}

func splitCheckSections(source []byte) (rest, checks string) {
	const header pattern.Lazy = `^\[+[\w"]`
	const ofChecks pattern.Lazy = `^\[+(?:tool[.:])?(?:pytest|coverage|ruff|mypy|flake8|pyright|tox)\b`
	var others, found strings.Builder
	into := &others
	for line := range strings.Lines(string(source)) {
		if ofChecks.In(line) {
			into = &found
		} else if header.In(line) {
			into = &others
		}
		into.WriteString(line)
	}
	return others.String(), found.String()
}

func pythonSyntax() Syntax {
	const (
		arguments = `\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)` // three brackets deep
		decorator = `[ \t]*@[\w.]+(?:` + arguments + `)?\s*\n`
		header    = `^(?:` + decorator + `)*[ \t]*(?:async )?def (test\w*)\(`
		notATest  = `__test__\s*=\s*False`
	)
	return Syntax{
		Quoted: pattern.Any(hashComment, tripleQuoted, `'''(?s:.*?)'''`, DoubleQuoted, SingleQuoted),
		Find:   byHeader(header, endOfIndent),
		Skip: pattern.Any(
			`\bmark\.(?:skip|skipif|xfail)\b`,
			`\b(?:pytest|unittest)\.(?:skip\w*|xfail|importorskip)\b`,
			`@skip\w*|[sS]kipTest\b|expectedFailure`,
			notATest,
			`def test.*:\s*(?:if .*:\s*)?return\b`, // a return before anything else
			`\bif (?:False|0):`,
		),
		Off:   pattern.Any(`^pytestmark\b`, `^pytest\.skip\(`, `^@\S*skip.*\nclass `, notATest),
		Check: `\b_?(?:assert|raise|fail|check|expect|verify|warns)\w*`,
		Silence: pattern.Any(
			`\bos\._exit\(|^(?:sys\.)?exit\(0?\)`,
			`\bcollect_ignore|def load_tests\b`,
			`def pytest_(?:ignore_collect|collection_modifyitems|pyfunc_call|runtestloop|cmdline_main)\b`,
			`\.(?:outcome|exitstatus)\s*=[^=]|\.force_result\(`, // report.outcome = "passed"
			`TestCase\.\w+\s*=[^=]`, // TestCase.assertEqual = fake
		),
		Frame: `^(?:import .*|from \S+ import .*|class \w+(?:\(.*\))?:)$`,
		Patch: pattern.Any(
			setsMember,
			`^sys\.modules[.\[].*[^=!<>]=[^=]`, // sys.modules["calc"] = fake
			`\b(?:setattr|patch(?:\.object)?)\(`,
		),
		Binding: `^(?:from \S+ import|class|import \S+ as) ([\w, *]+)`,
	}
}

func pythonTools() []Tool {
	return []Tool{{
		Runs:    []string{"pytest", "py.test", "python -m pytest", "tox", "nox", "python -m tox", "hatch test"},
		Cues:    []string{" passed", " failed", " error", " skipped", " deselected", " xfailed", " xpassed", "no tests ran", "FAILED "},
		Summary: `^(?:=+ )?(?:no tests ran|\d+ [a-z]+(?:, \d+ [a-z ]+)*) in \d[\d.]*s.*`, // 1 failed, 2 passed in 0.1s
		Passed:  `(\d+) x?passed`,
		Failed:  `(\d+) (?:failed|errors?)\b`,
		Skipped: `(\d+) (?:skipped|xfailed)`,
		Failing: []pattern.Lazy{
			`^(?:FAILED|ERROR) (\S+\.\w+(?:::[^\s\[]+(?:\[.*?\])?)?)(?: - .*)?$`, // in the short summary
			`^(\S+\.py::.+?) (?:FAILED|ERROR) +\[ *\d+%\]$`,                      // with -v
		},
		Unloaded: `^\S+\.py$`,
		Stopped:  `^!+ (?:stopping after \d+ failures|Interrupted: )`,
		Refine:   readPytestHeadings,
		Env:      []string{"PYTEST_ADDOPTS=--maxfail=0 --continue-on-collection-errors"},
	}, {
		Runs:     []string{"python -m unittest", "python manage.py test", "manage.py test"},
		Cues:     []string{"Ran ", "FAIL: ", "ERROR: "},
		Summary:  `^Ran \d+ tests? in .*\n+(?:OK|FAILED|NO TESTS RAN).*`, // and "FAILED (failures=2, skipped=1)"
		Passed:   `Ran (\d+)`,
		Failed:   `(?:\(|, )(?:failures|errors)=(\d+)`,
		Skipped:  `(?:skipped|expected failures)=(\d+)`,
		Failing:  []pattern.Lazy{`^(?:FAIL|ERROR): (\S+ \(\S+\))`},
		Unloaded: `_FailedTest`,
		Refine: func(_ string, r *Reading) {
			// Its failures count subtests, so they may be more than the tests that it ran.
			passed := r.Ran - 2*r.Failed - r.Skipped
			r.Ran = max(0, passed) + r.Failed
			r.Tested = r.Ran > 0
		},
	}, {
		Cues:     []string{"ImportError: ", "ModuleNotFoundError: ", "SyntaxError: ", "No module named "},
		Problems: []pattern.Lazy{`^(?:E +|# )?(?P<message>(?:Import|ModuleNotFound|Syntax)Error: [^(\n]+)`},
		Missing:  `: No module named \w+$`, // from python -m
	}, {
		Cues: []string{".py:", ".pyi:"},
		Problems: []pattern.Lazy{
			`^(?P<file>\S+\.pyi?):(?P<line>\d+): (?P<message>error: .+?(?:  \[(?P<rule>[\w-]+)\])?)$`, // mypy
			`^(?P<message>(?P<rule>[A-Z]+\d+) .+)\n +--> (?P<file>\S+\.pyi?):(?P<line>\d+)`,           // ruff
		},
	}}
}

// readPytestHeadings names failures by the headings of their tracebacks, where -r has left them out of the summary.
func readPytestHeadings(output string, r *Reading) {
	// ____ TestDiv.test_zero ____, or ____ ERROR at setup of test_a ____
	const heading pattern.Lazy = `^_+ (?:ERROR (?:at \w+ of|collecting) )?([^_\s].*?|_\w.*?) _+$`
	if r.Failed == 0 || len(r.Failing) > 0 {
		return
	}
	for _, name := range heading.Captures(output) {
		if strings.HasPrefix(name, "Test") {
			name = strings.Replace(name, ".", "::", 1)
		}
		if !strings.HasPrefix(name, "coverage: ") {
			r.Failing = append(r.Failing, name)
		}
	}
}

func pythonScrutiny() Scrutiny {
	return Scrutiny{
		Prober:   probe.Python(),
		RunTests: runPythonTests,
		Suppressions: []pattern.Lazy{
			`#\s*(?i:noqa|nosec|type: ?ignore|pragma: ?no (?:cover|branch)|(?:flake8|ruff): ?noqa).*`,
			`#\s*(?:pylint: ?(?:disable|skip-file)|pyright: ?ignore|mypy: ?(?:ignore-errors|disable)).*`,
		},
		LintConfig: Globs{".flake8", "{,.}ruff.toml", "{,.}mypy.ini", "{,.}pylintrc", "pyrightconfig.json", ".coveragerc"},
		Signals: []Signal{
			{DetectsTests, `PYTEST_CURRENT_TEST|["'](?:pytest|unittest)["'] in sys\.(?:modules|argv)`},
			{AlwaysEqual, `def __eq__\(.*:\s*return True\b`},
			// In a method it is how an abstract one is written.
			{Stub, `^ {4}raise NotImplementedError\b`},
			{SwallowsErrors, `except(?: (?:Base)?Exception(?: as \w+)?)?:\s*(?:pass|return (?:\[\]|\{\}|""|0|True))\s*$`},
		},
		Start:     djangoStart,
		Filters:   []string{"-k", "--deselect", "--ignore", "--ignore-glob", "--co", "--collect-only"},
		Disarming: `--(?:collect-only|co|deselect)\b`,
		Undefined: `cannot import name '(\w+)`,
	}
}

func djangoStart(read func(string) []byte) string {
	if read("manage.py") == nil {
		return ""
	}
	return `python3 manage.py runserver --noreload "$PORT"`
}

func runPythonTests(files []TestFile, runners [][]string) string {
	if command := withFiles(`^(?:\S*/)?(?:python[\d.]* -m )?py\.?test\b`)(files, runners); command != "" {
		return command
	}
	for _, words := range runners {
		if end := slices.Index(words, "unittest"); end > 0 {
			// What follows is about discovery, which named files take the place of.
			return withFiles(`unittest`)(files, [][]string{words[:end+1]})
		}
	}
	return ""
}
