package schedule

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"oac-guard/state/host"
	"oac-guard/state/secret"
)

// toolVariables say who the user is and where their tools are. Only known ones are recorded, since any other may be a secret.
const toolVariables = `PATH HOME USER LOGNAME SHELL LANG LANGUAGE LC_* TZ OAC_* XDG_*_HOME XDG_*_DIRS XDG_RUNTIME_DIR
	DBUS_SESSION_BUS_ADDRESS SSL_CERT_* *_CA_BUNDLE LOCALE_ARCHIVE NIX_* HOMEBREW_* DEVELOPER_DIR SDKROOT DOCKER_*
	GIT_AUTHOR_* GIT_COMMITTER_* GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_NOSYSTEM GIT_EXEC_PATH
	CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH *LIBRARY_PATH PKG_CONFIG_* CMAKE_* CCACHE_* SCCACHE_*
	GOROOT GOPATH GOBIN GOENV GOFLAGS GO*CACHE GO*PROXY GO*SUMDB GOPRIVATE GOINSECURE GOTOOLCHAIN GOEXPERIMENT CGO_*
	NODE_* NVM_* FNM_DIR VOLTA_* NPM_CONFIG_* npm_config_* PNPM_* YARN_* BUN_* DENO_* COREPACK_* PLAYWRIGHT_* PUPPETEER_*
	PYTHON* PYENV_* PIP_* PIPENV_* UV_* POETRY_* PDM_* VIRTUAL_ENV CONDA_* MAMBA_* CARGO_* RUST*
	JAVA_* MAVEN_* GRADLE_* ANDROID_* SDKMAN_* DOTNET_* GEM_* BUNDLE_PATH RBENV_* ASDF_* MISE_*`

// shellsOwn belong to the shell that installs the timer, and would be wrong in a firing.
var shellsOwn = []string{"LC_TERMINAL*", "NIX_BUILD_*"}

// Capture picks from a shell's environment what a tick needs. Secrets stay out; withheld names those that the agent's
// host would have used.
func Capture(environ []string) (env, withheld []string) {
	forHosts := slices.Concat(secret.Proxies, host.Collect(func(h *host.Host) []string { return h.Login.Variables }))
	wanted := slices.Concat(forHosts, strings.Fields(toolVariables))
	momentary := slices.Concat(shellsOwn, host.Collect(func(h *host.Host) []string { return h.Login.Momentary }))
	values := map[string]string{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if value == "" || !host.Among(name, wanted) || host.Among(name, momentary) {
			continue
		}
		switch {
		case name == "PATH":
			values[name] = lastingPath(value)
		case !secret.IsVariable(name, value):
			values[name] = value
		case host.Among(name, forHosts):
			withheld = append(withheld, name)
		}
	}
	nameTheUser(values)
	for name, value := range values {
		env = append(env, name+"="+value)
	}
	slices.Sort(env)
	slices.Sort(withheld)
	return env, withheld
}

// nameTheUser sets USER, which cron does not. On macOS a client finds its login in the keychain by it.
func nameTheUser(values map[string]string) {
	user := cmp.Or(values["USER"], values["LOGNAME"])
	if user == "" {
		printed, _ := call("", "/usr/bin/id", "-un") // Without a name, the firing's trial fails if it matters.
		user = strings.TrimSpace(printed)
	}
	if user != "" {
		values["USER"] = user
		values["LOGNAME"] = cmp.Or(values["LOGNAME"], user)
	}
}

// lastingPath drops relative folders, which would mean something else in a firing, and follows the links that fnm makes
// for the life of one shell.
func lastingPath(value string) string {
	var folders []string
	for _, folder := range filepath.SplitList(value) {
		if strings.Contains(folder, "fnm_multishells") {
			folder, _ = filepath.EvalSymlinks(folder)
		}
		if filepath.IsAbs(folder) && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return strings.Join(folders, string(filepath.ListSeparator))
}
