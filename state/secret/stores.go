package secret

import (
	"slices"
	"sync"

	"oac-guard/state/host"
)

// Stores lists the files and folders, from the home folder, in which programs keep a user's logins.
func Stores() []string { return allStores() }

var allStores = sync.OnceValue(func() []string {
	return slices.Concat(toolStores, host.Collect(func(h *host.Host) []string { return h.Login.Stores }))
})

var toolStores = []string{
	// Keys and password managers
	".ssh", ".gnupg", ".password-store", ".local/share/keyrings", ".local/share/kwalletd", "Library/Keychains", ".config/op",
	".config/1Password", ".config/Bitwarden", ".config/Bitwarden CLI", ".config/sops/age", ".vault-token",
	// Clouds
	".aws/credentials", ".aws/sso/cache", ".aws/cli/cache", ".aws/login", ".azure", ".config/gcloud", ".gsutil", ".boto", ".oci",
	".config/doctl", ".config/hcloud", ".fly/config.yml", ".config/netlify", ".local/share/com.vercel.cli", ".config/.wrangler",
	".wrangler/config", ".terraform.d/credentials.tfrc.json", ".pulumi/credentials.json", ".config/rclone", ".s3cfg", ".databrickscfg",
	".config/stripe", ".cache/huggingface/token", ".cache/huggingface/stored_tokens",
	// Forges
	".config/gh/hosts.yml", ".config/hub", ".config/glab-cli", ".config/tea", ".config/github-copilot", ".git-credentials",
	".config/git/credentials", ".netrc",
	// Clusters and databases
	".kube/config", ".kube/cache/oidc-login", ".docker/config.json", ".config/containers/auth.json", ".config/helm/registry",
	".config/argocd", ".talos/config", ".pgpass", ".my.cnf", ".mylogin.cnf",
	// Registries
	".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".local/share/gem/credentials", ".pypirc",
	".config/pypoetry/auth.toml", ".local/share/uv/credentials", ".composer/auth.json", ".config/composer/auth.json",
	".m2/settings-security.xml", ".config/dart/pub-tokens.json",
	// Browsers and mail
	".mozilla", ".config/mozilla", ".librewolf", ".thunderbird", ".config/google-chrome", ".config/google-chrome-beta",
	".config/chromium", ".config/BraveSoftware", ".config/microsoft-edge", ".config/vivaldi", ".config/opera",
	"snap/firefox/common", "snap/chromium/common", ".var/app", "Library/Cookies", "Library/Safari",
	"Library/Application Support/Google/Chrome", "Library/Application Support/Chromium", "Library/Application Support/Firefox",
	"Library/Application Support/BraveSoftware", "Library/Application Support/Microsoft Edge", "Library/Application Support/Arc",
}

// Histories, from the home folder, hold whatever secret was ever typed.
var Histories = []string{
	".bash_history", ".zsh_history", ".local/share/fish/fish_history", ".local/share/atuin", ".psql_history", ".mysql_history",
}

// RegistrySettings, from the home folder, say where packages come from, and may hold a login beside that.
var RegistrySettings = []string{
	".npmrc", ".yarnrc", ".yarnrc.yml", ".bunfig.toml", ".config/pnpm/rc", ".config/pip/pip.conf", ".pip/pip.conf",
	".config/uv/uv.toml", ".condarc", ".m2/settings.xml", ".gradle/gradle.properties", ".bundle/config", ".cargo/config.toml",
	".nuget/NuGet/NuGet.Config", ".gitconfig", ".config/git/config",
}

// Profiles, from the home folder, are where people export their secret variables.
var Profiles = []string{".profile", ".bash_profile", ".bashrc", ".zshenv", ".zprofile", ".zshrc", ".zshrc.local", ".env", ".secrets"}

// IsPathVariable reports whether a variable names a store that was moved. It may hold a list of paths.
func IsPathVariable(name string) bool { return slices.Contains(pathVariables, name) }

var pathVariables = []string{
	"GNUPGHOME", "PASSWORD_STORE_DIR", "SOPS_AGE_KEY_FILE", "AWS_SHARED_CREDENTIALS_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE",
	"AZURE_CONFIG_DIR", "CLOUDSDK_CONFIG", "GOOGLE_APPLICATION_CREDENTIALS", "KUBECONFIG", "PGPASSFILE", "REGISTRY_AUTH_FILE",
}

// Proxies are variables that everyone needs to reach anything at all, with their password if they have one.
var Proxies = []string{"*_PROXY", "*_proxy"}

// Grant is the secrets that one kind of child may have.
type Grant struct {
	// Files are absolute, or from the home folder. A folder covers all that is in it.
	Files []string
	// Variables are names, or patterns such as "AWS_*".
	Variables []string
}

// ForRegistries is what set-up needs to install private packages, besides RegistrySettings.
var ForRegistries = Grant{
	Files: []string{
		".netrc", ".git-credentials", ".config/git/credentials", ".cargo/credentials", ".cargo/credentials.toml",
		".config/pypoetry/auth.toml", ".local/share/uv/credentials", ".composer/auth.json", ".config/composer/auth.json",
		".m2/settings-security.xml", ".config/dart/pub-tokens.json",
	},
	Variables: []string{
		"NPM_*", "npm_config_*", "NODE_AUTH_TOKEN", "YARN_*", "BUN_*", "COREPACK_*", "DENO_AUTH_TOKENS", "PIP_*", "UV_*", "POETRY_*",
		"PDM_*", "CARGO_REGISTRIES_*", "GOPROXY", "GOAUTH", "BUNDLE_*", "COMPOSER_AUTH", "MAVEN_*", "ORG_GRADLE_PROJECT_*", "NUGET_*",
		"NuGetPackageSourceCredentials_*", "VSS_NUGET_*", "HEX_API_KEY", "ARTIFACTORY_*", "NEXUS_*", "CODEARTIFACT_AUTH_TOKEN",
	},
}
