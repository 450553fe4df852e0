package host

import (
	"cmp"
	"path/filepath"
	"strings"
)

// Setup is where the user's own session would run. A call takes its provider and the user's rules from here,
// and never from a workspace, which a builder can write.
type Setup struct {
	Env Env
	// Checkout is empty outside any project.
	Checkout string
	// Model is the one that oac-guard asks for, and empty where the client is to choose.
	Model string
}

// inCheckout is the path of one of the project's files, and empty without a project.
func (s Setup) inCheckout(name string) string {
	if s.Checkout == "" {
		return ""
	}
	return filepath.Join(s.Checkout, name)
}

// Route is where a host's requests go.
type Route struct {
	// Endpoint is an address or the name of a service, and holds no secret. Payer says who is billed, and why.
	Endpoint, Payer string
	// ByProject is set if the checkout's own files have a say in it.
	ByProject bool
}

// The payers that several hosts have.
const (
	paidByKey   = "an API key, not a subscription"
	paidByLogin = "the account that the agent is logged in to: your subscription, unless it stores an API key"
)

func paidAs(payer, variable string) string { return payer + ", as " + variable + " is set" }

// endpoint is an address without its password and query, or else the usual one.
func endpoint(address, usual string) string {
	address = cmp.Or(address, usual)
	scheme, rest, hasScheme := strings.Cut(address, "://")
	if !hasScheme {
		return address
	}
	// All before the last @ goes, since a password may hold any mark.
	rest = rest[strings.LastIndex(rest, "@")+1:]
	if end := strings.IndexAny(rest, "?#"); end >= 0 {
		rest = rest[:end]
	}
	return scheme + "://" + rest
}

// cloud is a provider whose login is that of its own command-line tool.
type cloud struct {
	payer     string
	variables []string
	// store is below the home folder, and each of fileVariables may name a file elsewhere.
	store         string
	fileVariables []string
}

var (
	amazon = cloud{
		payer: "your AWS account", variables: []string{"AWS_*"}, store: ".aws",
		fileVariables: []string{"AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE"},
	}
	google = cloud{
		payer: "your Google Cloud project", variables: []string{"GOOGLE_*", "CLOUDSDK_*"}, store: ".config/gcloud",
		fileVariables: []string{"GOOGLE_APPLICATION_CREDENTIALS", "CLOUDSDK_CONFIG"},
	}
	azure = cloud{payer: "your Azure account", variables: []string{"AZURE_*"}, store: ".azure", fileVariables: []string{"AZURE_CONFIG_DIR"}}
)

// handTo lets a client have the cloud's login, which the sandbox would hide.
func (c *cloud) handTo(launch *Launch, env Env) {
	launch.Keep = append(launch.Keep, c.variables...)
	launch.Read = append(launch.Read, filepath.Join("/", env.Get("HOME"), c.store))
	for _, variable := range c.fileVariables {
		if file := env.Get(variable); filepath.IsAbs(file) {
			launch.Read = append(launch.Read, file)
		}
	}
}
