package lang

func init() { register(php) }

func php() Language {
	return Language{
		Name:       "PHP",
		Extensions: []string{".php", ".phpt"},
		Programs:   []string{"php", "composer", "phpunit", "pest", "phpstan", "phpcs"},

		Manifests:   Globs{"composer.json"},
		Locks:       []Lock{{"composer.lock", Globs{"composer.json"}}},
		Byproducts:  []string{".phpunit.cache/", ".phpunit.result.cache", ".php-cs-fixer.cache"},
		Outputs:     []Output{{Globs{"composer.json"}, []string{"vendor"}}},
		Installed:   Globs{"vendor/composer"},
		ToolFolders: []string{"vendor/bin"},

		TestFiles:    Globs{"*Test.php", "*.phpt"},
		RunnerConfig: Globs{"phpunit{,.dist}.xml{,.dist}", "phpstan*.neon{,.dist}", "{,.}phpcs.xml{,.dist}", "psalm.xml", "tests/Pest.php"},
		Shadows:      Globs{"vendor/bin/**"},
	}
}
