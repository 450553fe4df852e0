package secret

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"oac-guard/state/host"
)

var (
	// secretWords say, as a word of a variable's name, that its value is a secret.
	secretWords = []string{
		"KEY", "PASS", "PWD", "PW", "PAT", "AUTH", "AUTHORIZATION", "CREDENTIAL", "CREDENTIALS", "CREDS", "SECRETS", "DSN", "WEBHOOK",
		"HEADERS", "COOKIE", "JWT",
	}
	// secretWordEndings say so also at the end of a longer word, as in PGPASSWORD.
	secretWordEndings = []string{"TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "APIKEY", "ACCESSKEY", "SECRETKEY", "PRIVATEKEY"}
	// settingWords end the name of a setting that is only about a secret, as in TOKEN_TTL.
	settingWords = []string{
		"FILE", "PATH", "DIR", "NAME", "USER", "USERNAME", "TYPE", "MODE", "METHOD", "PROVIDER", "TTL", "TIMEOUT", "MS", "LENGTH",
		"ENABLED", "DOMAIN", "HOST", "PORT", "OVERRIDE",
	}
	// keyHolders lead to a program that signs or unlocks for whoever asks.
	keyHolders = []string{"SSH_AUTH_SOCK", "GPG_AGENT_INFO", "BW_SESSION", "OP_SESSION_*"}
	// lookAlikes are no secrets, whatever their names say.
	lookAlikes = []string{"PWD", "GIT_CONFIG_KEY_*", "*PUBLIC*", "*PUBLISHABLE*"}
	switches   = []string{"", "0", "1", "true", "false", "yes", "no", "on", "off"}
)

// IsVariable reports whether a variable looks secret, by its name or by its value.
func IsVariable(name, value string) bool {
	if slices.Contains(switches, strings.ToLower(value)) {
		return false
	}
	if host.Among(name, keyHolders) || loginIn(name, value) != "" || MaskShapes(value) != value {
		return true
	}
	return isSecretName(name) && !namesFile(value)
}

func isSecretName(name string) bool {
	name = strings.ToUpper(name)
	words := wordsOf(name)
	if len(words) == 0 || host.Among(name, lookAlikes) || slices.Contains(settingWords, words[len(words)-1]) {
		return false
	}
	return slices.ContainsFunc(words, isSecretWord)
}

func isSecretWord(word string) bool {
	endsWord := func(ending string) bool { return strings.HasSuffix(word, ending) }
	return slices.Contains(secretWords, word) || slices.ContainsFunc(secretWordEndings, endsWord)
}

// namesFile holds for GOOGLE_APPLICATION_CREDENTIALS, and not for a key that happens to start with a slash.
func namesFile(value string) bool {
	if !filepath.IsAbs(value) {
		return false
	}
	_, err := os.Stat(value)
	return err == nil
}

// loginIn is the password in an address, or the token that stands alone before its @.
func loginIn(name, value string) string {
	scheme, rest, isAddress := strings.Cut(value, "://")
	if !isAddress && !strings.HasSuffix(strings.ToUpper(name), "_PROXY") {
		return ""
	}
	if !isAddress {
		rest = value // A proxy needs no scheme.
	}
	authority, _, _ := strings.Cut(rest, "/")
	at := strings.LastIndex(authority, "@")
	if at < 0 {
		return ""
	}
	user, password, hasPassword := strings.Cut(authority[:at], ":")
	if hasPassword {
		return password
	}
	if strings.HasSuffix(scheme, "http") || strings.HasSuffix(scheme, "https") {
		return user
	}
	return ""
}
