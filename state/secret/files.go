package secret

import (
	"path"
	"slices"
	"strings"
)

var (
	// templateMarks in a name say that the file holds placeholders or the public half of a key.
	templateMarks = []string{
		"example", "examples", "sample", "template", "tmpl", "tpl", "dist", "default", "defaults", "schema", "pub", "public",
	}
	// codeEndings make ".env.ts" a program about the environment.
	codeEndings = []string{".js", ".mjs", ".cjs", ".ts", ".py", ".go", ".rb", ".md"}
	secretNames = []string{
		".netrc", "_netrc", ".pgpass", ".git-credentials", ".pypirc", ".vault-token", ".s3cfg", ".my.cnf", ".dev.vars",
		"credentials.json", ".credentials.json", "application_default_credentials.json", "credentials.tfrc.json",
		"secrets.json", "secrets.toml", "kubeconfig",
	}
	secretEndings = []string{".pem", ".key", ".p12", ".pfx", ".p8", ".ppk", ".jks", ".keystore", ".kdbx"}
	keyStarts     = []string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"}
	accountStarts = []string{"service-account", "service_account", "serviceaccount", "client_secret"}
	// These hold secrets often, but not so surely that the hook or the gate may refuse them.
	localSettings = []string{".envrc", ".npmrc", ".yarnrc.yml", "local.settings.json", "local.properties", "auth.json", "token.json"}
	localEndings  = []string{".tfvars", ".secret", ".secrets", ".token"}
	dataEndings   = []string{"", ".json", ".yml", ".yaml", ".toml", ".ini", ".txt", ".properties", ".conf", ".csv"}
	// publicInStores lie among a store's secrets, and are none.
	publicInStores = []string{
		"known_hosts", "known_hosts.old", "authorized_keys", "allowed_signers", "gpg.conf", "gpg-agent.conf", "dirmngr.conf",
	}
	certificateMarks = []string{
		"cert", "certs", "certificate", "certificates", "cacert", "ca", "chain", "fullchain", "bundle", "crt", "csr", "pubkey",
	}
)

// IsFile reports whether a file's name says that it holds secrets.
func IsFile(file string) bool {
	file = strings.ToLower(strings.ReplaceAll(file, `\`, "/"))
	name := path.Base(file)
	if !namesSecret(name) && !inStore(file) {
		return false
	}
	isCode := slices.Contains(codeEndings, path.Ext(name))
	return !isCode && !isCertificate(file) && !isTemplate(name)
}

// MayHold is IsFile with a wider net, for where a false alarm costs nothing. folder is the name of the file's.
func MayHold(folder, name string) bool {
	name = strings.ToLower(name)
	ending := path.Ext(name)
	switch {
	case namesSecret(name), slices.Contains(localSettings, name), slices.Contains(localEndings, ending), strings.Contains(name, ".tfstate"):
		return !isTemplate(name) && !slices.Contains(codeEndings, ending)
	case !slices.Contains(dataEndings, ending):
		return false
	}
	both := strings.ToLower(folder) + "/" + name
	return strings.Contains(both, "secret") || strings.Contains(both, "credential")
}

// IsEnvFile reports whether a name is that of a file of variables, such as .env.local.
func IsEnvFile(name string) bool {
	if strings.HasSuffix(name, ".env") {
		return name != "go.env"
	}
	return strings.HasPrefix(name, ".env.") || strings.HasPrefix(name, ".env-")
}

func namesSecret(name string) bool {
	startsWith := func(start string) bool { return strings.HasPrefix(name, start) }
	switch {
	case IsEnvFile(name), slices.Contains(secretNames, name), slices.Contains(secretEndings, path.Ext(name)):
		return true
	case startsWith("ssh_host_"):
		return strings.HasSuffix(name, "_key")
	case slices.ContainsFunc(accountStarts, startsWith):
		return path.Ext(name) == ".json"
	}
	return slices.ContainsFunc(keyStarts, startsWith)
}

func isCertificate(file string) bool {
	name := path.Base(file)
	namesKey := strings.Contains(strings.ReplaceAll(name, "pubkey", ""), "key")
	if path.Ext(name) != ".pem" || namesKey {
		return false
	}
	return hasAny(wordsOf(name), certificateMarks...) || strings.Contains(file, "/ssl/certs/")
}

func isTemplate(name string) bool {
	words := wordsOf(name)
	// In "example.com.key" the mark is part of a host name.
	return hasAny(words, templateMarks...) && !hasAny(words, "com", "org", "net")
}

// inStore takes a path in lower case.
func inStore(file string) bool {
	if slices.Contains(publicInStores, path.Base(file)) || strings.HasSuffix(file, ".ssh/config") {
		return false
	}
	for rest, more := file, true; more; _, rest, more = strings.Cut(rest, "/") {
		if slices.ContainsFunc(Stores(), func(store string) bool { return startsWithPath(rest, store) }) {
			return true
		}
	}
	return false
}

func startsWithPath(file, start string) bool {
	if len(file) < len(start) || !strings.EqualFold(file[:len(start)], start) {
		return false
	}
	return len(file) == len(start) || file[len(start)] == '/'
}
