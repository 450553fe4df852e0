package lang

func init() { register(cFamily) }

func cFamily() Language {
	return Language{
		Name:       "C and C++",
		Extensions: []string{".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"},
		Programs:   []string{"cmake", "ctest", "meson", "ninja", "cc", "gcc", "g++", "clang", "clang++"},

		Manifests:  Globs{"conanfile.txt", "conanfile.py", "vcpkg.json"},
		Locks:      []Lock{{"conan.lock", Globs{"conanfile.txt", "conanfile.py"}}},
		Byproducts: []string{"CMakeFiles/", "CMakeCache.txt", "vcpkg_installed/"},
		Installed:  Globs{"CMakeFiles", "vcpkg_installed"},

		TestFiles:        Globs{"{test,tests,test[_-]*,*[._-]test,*[._-]tests,*_unittest,*[a-z]Test,*[a-z]Tests}.{c,cc,cpp,cxx}"},
		WholeTestFolders: true,
		RunnerConfig:     Globs{"CTestCustom.cmake", ".clang-tidy"},
	}
}
