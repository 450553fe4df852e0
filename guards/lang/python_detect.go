package lang

import (
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"oac-guard/guards/evidence/pattern"
	"oac-guard/state/cmdline"
)

// This file finds a Python project's set-up and checks.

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
