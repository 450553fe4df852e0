package lang

func init() { register(java) }

func java() Language {
	return Language{
		Name:       "Java and Kotlin",
		Extensions: []string{".java", ".kt"},
		Programs:   []string{"mvn", "mvnw", "gradle", "gradlew", "java", "javac"},

		Manifests:  Globs{"pom.xml", "{build,settings}.gradle{,.kts}", "libs.versions.toml"},
		Locks:      []Lock{{"gradle.lockfile", Globs{"build.gradle", "build.gradle.kts", "libs.versions.toml"}}},
		Byproducts: []string{".gradle/", ".kotlin/"},
		Outputs: []Output{
			{Globs{"pom.xml"}, []string{"target"}},
			{Globs{"build.gradle", "build.gradle.kts"}, []string{"build"}},
		},
		Installed: Globs{".gradle", ".m2/repository", "target/{classes,test-classes}"},

		TestFiles:        Globs{"*{Test,Tests,IT}.{java,kt}", "src/*Test/**"},
		NotTests:         Globs{"src/main/**"},
		WholeTestFolders: true,
		RunnerConfig:     Globs{".mvn/{maven,jvm}.config", "junit-platform.properties", "testng.xml", "checkstyle*.xml"},
	}
}
