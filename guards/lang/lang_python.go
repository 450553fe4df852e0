package lang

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
	}
}
