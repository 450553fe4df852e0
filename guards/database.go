package guards

import (
	"path"
	"slices"
	"strings"

	"oac-guard/guards/facts"
	"oac-guard/guards/shell"
)

const (
	// fileDatabases take the database's file as their first operand.
	fileDatabases   = "sqlite3 sqlite duckdb"
	databaseClients = fileDatabases + " psql pgcli mysql mariadb clickhouse-client cockroach sqlcmd cqlsh mongo mongosh"
)

// judgeStatements reads the statements that a database client is given, as arguments or on its input.
func (j *judge) judgeStatements(c *shell.Command) {
	if !among(c.Name, databaseClients) || j.opensScratchDatabase(c) {
		return
	}
	for _, text := range append(shell.Texts(c.Args), c.Input.Text) {
		if strings.HasPrefix(text, "--") {
			_, text, _ = strings.Cut(text, "=")
		}
		if destroysData(text) {
			j.object(ruleDatabase)
		}
	}
}

func (j *judge) opensScratchDatabase(c *shell.Command) bool {
	if !among(c.Name, fileDatabases) {
		return false
	}
	file := shell.ReadOptions(c.Args, "").Operand(0)
	if file == ":memory:" {
		return true
	}
	full := shell.Path(c.Dir, file)
	return path.IsAbs(full) && j.isScratch(facts.Resolve(full))
}

func destroysData(script string) bool {
	for statement := range strings.SplitSeq(withoutStrings(strings.ToLower(script)), ";") {
		if words := wordsOfStatement(statement); destroysInSQL(words) || destroysInMongo(words) {
			return true
		}
	}
	return false
}

// withoutStrings drops what stands between single quotes.
func withoutStrings(script string) string {
	var code strings.Builder
	for i, part := range strings.Split(script, "'") {
		if i%2 == 0 {
			code.WriteString(part + " ")
		}
	}
	return code.String()
}

// wordsOfStatement leaves comments out.
func wordsOfStatement(statement string) []string {
	var words []string
	for line := range strings.Lines(statement) {
		code, _, _ := strings.Cut(line, "--")
		words = append(words, strings.Fields(code)...)
	}
	return words
}

func destroysInSQL(words []string) bool {
	if len(words) < 2 {
		return false
	}
	takesEveryRow := !slices.Contains(words, "where")
	switch words[0] {
	case "drop":
		return among(words[1], "database schema table keyspace owned")
	case "truncate":
		return true
	case "delete":
		return takesEveryRow
	case "update":
		return takesEveryRow && slices.Contains(words, "set")
	}
	return false
}

func destroysInMongo(words []string) bool {
	return matchesAny([]string{"*.dropdatabase(*", "*.drop()*", "*.deletemany({})*"}, strings.Join(words, ""))
}
