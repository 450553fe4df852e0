package schedule

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"oac-guard/state/hint"
	"oac-guard/state/home"
)

// ReadEnvFile gives the owner's variables for firings, as NAME=value. No error quotes the file, since errors are logged.
func ReadEnvFile() (env []string, err error) {
	lines, err := envFileLines()
	if err != nil {
		return nil, err
	}
	for i, line := range lines {
		name, value, problem := parseAssignment(line)
		if problem != "" {
			return nil, hint.Errorf("%s:%d: %s", home.EnvFile(), i+1, problem).Then("write it as NAME='value'")
		}
		if name != "" {
			env = append(env, name+"="+value)
		}
	}
	return env, nil
}

func envFileLines() ([]string, error) {
	info, err := os.Stat(home.EnvFile())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.Mode().Perm()&0o077 != 0:
		return nil, hint.Errorf("%s is for secrets, and other users can open it", home.EnvFile()).Then("run `chmod 600` on it")
	}
	data, err := os.ReadFile(home.EnvFile())
	if err != nil {
		return nil, err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return slices.Collect(strings.Lines(string(data))), err
}

// parseAssignment gives no name for a comment or an empty line.
func parseAssignment(line string) (name, value, problem string) {
	line = strings.TrimSpace(line)
	if line == "" || line[0] == '#' {
		return "", "", ""
	}
	name, value, assigns := strings.Cut(strings.TrimPrefix(line, "export "), "=")
	name = strings.TrimSpace(name)
	if !assigns || !madeOf(name, "_") || strings.ContainsRune(line, 0) {
		return "", "", "this is not an assignment"
	}
	value, quote, isWhole := unquote(value)
	if !isWhole {
		return "", "", "the quotes do not enclose the whole value"
	}
	substitutes := quote != "'" && strings.ContainsAny(value, "$`")
	namesHome := quote == "" && strings.HasPrefix(value, "~")
	if substitutes || namesHome {
		return "", "", "a shell would expand this value, and nothing here is expanded"
	}
	return name, value, ""
}

// unquote takes what follows the = of an assignment, and drops a comment after the value.
func unquote(text string) (value, quote string, isWhole bool) {
	trimmed := strings.TrimSpace(text)
	if strings.IndexAny(trimmed, `'"`) != 0 {
		value, _, _ = strings.Cut(strings.ReplaceAll(text, "\t#", " #"), " #")
		return strings.TrimSpace(value), "", true
	}
	quote = trimmed[:1]
	value, rest, closed := strings.Cut(trimmed[1:], quote)
	rest = strings.TrimSpace(rest)
	endsThere := rest == "" || rest[0] == '#'
	return value, quote, closed && endsThere
}

// SaveEnv copies variables of this process into the env file, so that nobody has to type a secret. Other lines stay.
func SaveEnv(names []string) error {
	lines, err := envFileLines()
	if err != nil || len(names) == 0 {
		return err
	}
	for _, name := range names {
		line, err := assignment(name)
		if err != nil {
			return err
		}
		lines = slices.DeleteFunc(lines, func(old string) bool {
			oldName, _, _ := parseAssignment(old)
			return oldName == name
		})
		lines = append(lines, line)
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(strings.TrimSuffix(line, "\n") + "\n")
	}
	if err := os.MkdirAll(home.Config(), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(home.EnvFile(), []byte(text.String()), 0o600)
}

func assignment(name string) (string, error) {
	if !madeOf(name, "_") {
		// It may be NAME=secret, so it is not repeated.
		return "", hint.Errorf("--env takes a variable's name alone").Then("export the variable, then give its name")
	}
	value, set := os.LookupEnv(name)
	if !set {
		return "", hint.Errorf("%s is not set in this shell", name).Then("export it first")
	}
	for _, quote := range []string{`'`, `"`} {
		line := name + "=" + quote + value + quote
		if _, read, _ := parseAssignment(line); read == value && !strings.Contains(value, "\n") {
			return line, nil
		}
	}
	return "", hint.Errorf("the env file cannot hold the line break or the mix of quotes in %s", name).
		Then("keep that value in a file of its own")
}
