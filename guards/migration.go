package guards

import (
	"path"
	"slices"
	"strings"

	"oac-guard/guards/shell"
	"oac-guard/state/cmdline"
)

// databaseWipes are the forms in which migration tools and servers' own programs drop or empty a database.
var databaseWipes = []programRule{
	{programs: "dropdb dropuser pg_dropcluster"},
	{programs: "pg_restore", with: "-c --clean"},
	{programs: "mongorestore", with: "--drop"},
	{programs: "mysqladmin mariadb-admin dbmate", words: "drop"},
	{programs: "redis-cli valkey-cli", words: "flushall|flushdb|FLUSHALL|FLUSHDB"},

	// JavaScript
	{programs: "prisma supabase", words: "migrate|db reset"},
	{programs: "prisma", words: "db push", with: "--force-reset --accept-data-loss"},
	{programs: "drizzle-kit", words: "push|push:*", with: "--force"},
	{programs: "knex", words: "migrate:rollback", with: "--all"},
	{programs: "sequelize sequelize-cli", words: "db:drop|db:migrate:undo:all"},
	{programs: "typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm", words: "schema:drop"},
	{programs: "mikro-orm", words: "schema:drop|schema:fresh|migration:fresh", unless: "-d --dump"},
	{programs: "ace", words: "migration:fresh|migration:reset|migration:refresh|db:wipe|db:truncate"},

	// Python
	{programs: "alembic flask", words: "downgrade base", unless: "--sql"},
	{programs: "manage.py django-admin django", words: "flush|reset_db|reset_schema"},
	{programs: "manage.py django-admin django", words: "migrate * zero", unless: "--fake --plan"},

	// Ruby, Elixir and PHP
	{programs: "rails rake", words: "db:drop*|db:reset*|db:purge*|db:migrate:reset|db:schema:load|db:structure:load|" +
		"db:truncate_all|db:seed:replant"},
	{programs: "mix", words: "ecto.drop|ecto.reset|ash.reset"},
	{programs: "mix", words: "ecto.rollback", with: "--all"},
	{programs: "artisan art payload", words: "migrate:fresh|migrate:reset|migrate:refresh|db:wipe", unless: "--pretend"},
	{programs: "console symfony doctrine", words: "doctrine:database:drop|doctrine:schema:drop|orm:schema-tool:drop|d:d:d",
		unless: "--dump-sql"},
	{programs: "console symfony", words: "doctrine:fixtures:load", unless: "--append"},
	{programs: "wp", words: "db reset|drop|clean"},
	{programs: "drush", words: "sql-drop|sql:drop"},

	// Go, Rust, Java and .NET
	{programs: "goose", words: "reset"},
	{programs: "goose", words: "down-to 0"},
	{programs: "migrate", words: "drop"},
	{programs: "migrate", words: "down", with: "-all --all"},
	{programs: "atlas", words: "schema clean"},
	{programs: "diesel sqlx", words: "database|db reset|drop"},
	{programs: "sea-orm-cli", words: "migrate fresh|refresh|reset"},
	{programs: "flyway", words: "clean"},
	{programs: "liquibase", words: "dropAll|drop-all"},
	{programs: "mvn mvnw gradle gradlew", words: "flyway:clean|*flywayClean|liquibase:dropAll"},
	{programs: "ef dotnet-ef", words: "database drop"},
	{programs: "ef dotnet-ef", words: "database update 0"},

	// Hosted ones
	{programs: "turso pscale neonctl", words: "db|database|databases destroy|delete"},
}

// textPrograms only look at their arguments, or pass them on as text.
const textPrograms = "echo printf grep egrep fgrep rg ag git gh glab man tldr which type whereis ls cat find mkdir touch oac-guard"

// maxLauncherWords is how far into a command line a migration tool is looked for.
const maxLauncherWords = 24

// judgeMigration finds a tool that wipes a database behind any launcher, known or not: "php artisan", "go run …/goose",
// "npm run prisma --", or a project's own script around docker. The tools' names and words are distinct enough for that.
func (j *judge) judgeMigration(c *shell.Command) {
	if among(c.Name, textPrograms) {
		return
	}
	if wipesDatabase(c.Name, c.Args, true) {
		j.object(ruleDatabase)
	}
	// After a flag of docker's that is not known here, the image is taken for the program.
	inContainer := c.On == cmdline.Container
	for i, arg := range c.Args[:min(len(c.Args), maxLauncherWords)] {
		rest := c.Args[i+1:]
		if len(rest) > 0 && !cmdline.IsFlag(arg.Text) && wipesDatabase(toolNamedBy(arg.Text), rest, inContainer) {
			j.object(ruleDatabase)
		}
	}
}

// wipesDatabase takes a row that has nothing but a name only if nameIsEnough: "dropdb" is also a word to install or look up.
func wipesDatabase(tool string, args []shell.Word, nameIsEnough bool) bool {
	for _, row := range databaseWipes {
		isOnlyName := row.words == "" && row.with == ""
		if !among(tool, row.programs) || (isOnlyName && !nameIsEnough) {
			continue
		}
		if row.fits(&shell.Command{Name: tool, Args: withoutDashes(args)}) {
			return true
		}
	}
	return false
}

// toolNamedBy is "prisma" for "npm:prisma@6", "node_modules/.bin/prisma" and "node_modules/prisma/build/index.js".
func toolNamedBy(word string) string {
	if _, inPackage, found := strings.Cut(word, "node_modules/"); found && !strings.HasPrefix(inPackage, ".bin/") {
		return firstName(inPackage)
	}
	name, _, _ := strings.Cut(path.Base(strings.TrimPrefix(word, "npm:")), "@")
	return name
}

// withoutDashes drops the "--" by which a launcher hands on the flags after it.
func withoutDashes(args []shell.Word) []shell.Word {
	return slices.DeleteFunc(slices.Clone(args), func(arg shell.Word) bool { return arg.Text == "--" })
}
