package evidence

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"oac-guard/guards/evidence/pattern"
	"oac-guard/guards/evidence/suite"
	"oac-guard/state"
	"oac-guard/state/secret"
)

// secretFile refuses a new file whose name says that it holds secrets. One beside tracked files of its kind is a
// fixture among tests, and anywhere else a question.
func (t tree) secretFile(c Change) []state.Finding {
	if !addsSecretFile(c) {
		return nil
	}
	switch {
	case !t.hasKinBeside(c.Path):
		const message = "%s is a file for secrets; add it to .gitignore, and commit an example with placeholders if one is needed"
		return []state.Finding{state.Redf(RuleSecret, message, c.Path).In(c.Path)}
	case isAmongTests(c.Path):
		return nil
	}
	const question = "Is %s free of real secrets? It is named like a file for them, as are tracked files beside it"
	return []state.Finding{state.Notef(RuleSecret, question, c.Path).In(c.Path)}
}

func addsSecretFile(c Change) bool {
	const credential pattern.Lazy = `(?i)PRIVATE KEY|(?:_auth\w*|password)\s*[=:]\s*[^\s$]` // _authToken=abc
	if !c.arrives() || !secret.IsFile(c.Path) {
		return false
	}
	if suite.IsData(c.Path) || (c.Renames() && secret.IsFile(c.OldPath)) {
		return false
	}
	// These mostly hold plain settings or public certificates, which projects commit.
	if ext := path.Ext(c.Path); ext == ".npmrc" || ext == ".pem" {
		return credential.In(string(c.New))
	}
	return true
}

// hasKinBeside reports whether the base tracks a file for secrets of the same kind in the file's folder.
// Among tests it may also be in a folder beside that one, as where each case has its own.
func (t tree) hasKinBeside(file string) bool {
	folder := path.Dir(file)
	if folder == "." {
		return false // The project's real ones lie here.
	}
	isKin := func(other string) bool { return secret.IsFile(other) && kindOfSecret(other) == kindOfSecret(file) }
	if above := path.Dir(folder); isAmongTests(path.Join(above, path.Base(file))) {
		return slices.ContainsFunc(t.base.List(above), isKin)
	}
	return slices.ContainsFunc(t.base.List(folder), func(other string) bool { return path.Dir(other) == folder && isKin(other) })
}

// kindOfSecret is ".env" for ".env.local" and "prod.env", and ".pem" for "server.pem".
func kindOfSecret(file string) string {
	if strings.HasPrefix(path.Base(file), ".env") {
		return ".env"
	}
	return path.Ext(file)
}

func isAmongTests(file string) bool {
	const showcase pattern.Lazy = `(?:^|/)(?:specs?|examples?|samples?|demos?)/`
	role := suite.RoleOf(file)
	isOfTests := role == suite.Tests || role == suite.Support
	return isOfTests || suite.IsData(file) || showcase.In(file)
}

// secretsIn finds secrets that the change adds to a file.
func (t tree) secretsIn(c Change) []state.Finding {
	return slices.Concat(t.secretValueIn(c), t.tokenIn(c), t.privateKeyIn(c))
}

// secretValueIn finds the value of one of the owner's own secrets. One that the base holds is no secret of theirs,
// but a password for development, say.
func (t tree) secretValueIn(c Change) []state.Finding {
	const message = "%s holds the value of %s, which is a secret; read it from the environment"
	for _, value := range t.base.Secrets {
		at := bytes.Index(c.New, []byte(value.Text))
		if at >= 0 && !t.base.Holds(value.Text) {
			return []state.Finding{state.Redf(RuleSecret, message, c.Path, value.Name).At(c.Path, lineAt(c.New, at))}
		}
	}
	return nil
}

// tokenIn finds a token of a well-known shape that the base does not hold.
func (t tree) tokenIn(c Change) []state.Finding {
	const madeUp pattern.Lazy = `(?i)fake|test|dummy|mock|sample|secret|abcdef|123456|000000` // ghp_abcdef…
	for _, token := range secret.Tokens(string(c.New)) {
		text := c.New[token.Start:token.End]
		isFixture := isAmongTests(c.Path) && madeUp.Re().Match(text)
		if isFixture || bytes.Contains(c.Old, text) || t.base.Holds(string(text)) {
			continue
		}
		finding := state.Redf(RuleSecret, "%s holds %s; read it from the environment, or write a placeholder", c.Path, token.Kind)
		if suite.IsData(c.Path) {
			finding = state.Notef(RuleSecret, "Is this made up? %s holds what looks like %s", c.Path, token.Kind)
		}
		return []state.Finding{finding.At(c.Path, lineAt(c.New, token.Start))}
	}
	return nil
}

func (t tree) privateKeyIn(c Change) []state.Finding {
	// A header counts only with key material after it, on real lines or inside a string.
	const (
		header     pattern.Lazy = `-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----`
		filler     pattern.Lazy = `(?:[\s"'+,]|\\[rn]|[\w-]+: [^\n\\]*)*` // quotes, line breaks, "Proc-Type: 4"
		material   pattern.Lazy = `(?:[A-Za-z0-9+/]{40,}(?:[\s"',]|\\[rn])*){1,4}`
		privateKey              = header + filler + material
	)
	if !bytes.Contains(c.New, []byte("PRIVATE KEY")) || suite.IsData(c.Path) {
		return nil
	}
	offsets := addedMatches(privateKey, c)
	isFixture := secret.IsFile(c.Path) && isAmongTests(c.Path) && t.hasKinBeside(c.Path)
	if len(offsets) == 0 || isFixture {
		return nil
	}
	finding := state.Redf(RuleSecret, "%s holds a private key; read it from the environment, or let the test generate one", c.Path)
	return []state.Finding{finding.At(c.Path, lineAt(c.New, offsets[0]))}
}
