package approval

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"oac-guard/loop/agent"
	"oac-guard/state/config"
	"oac-guard/state/host"
)

// Provider is where one of the run's agents sends its requests, as the approval screen shows it.
type Provider struct {
	Agent config.Agent
	Route host.Route
	// Surprises are what the user's settings would do to the run without breaking it.
	Surprises []string
}

func (d *Draft) findProviders(root string) {
	d.Endpoints = map[string]string{}
	for _, each := range d.Config.Agents() {
		route := agent.RouteOf(each, root)
		d.Providers = append(d.Providers, Provider{Agent: each, Route: route, Surprises: agent.Surprises(each, root)})
		d.Endpoints[each.Name()] = projectsEndpoint(route)
	}
}

// projectsEndpoint is empty where only the user's own settings choose it. Those are theirs to change at any time.
func projectsEndpoint(route host.Route) string {
	if !route.ByProject {
		return ""
	}
	return route.Endpoint
}

// MovedEndpoint says so if the checkout's files no longer send one of the agents where the owner approved, as after
// a switch of branch. Those files may hold secrets, so a run reads them anew and stores no copy.
func (t *Approved) MovedEndpoint(agents []config.Agent, root string) string {
	for _, each := range agents {
		approved, known := t.Endpoints[each.Name()]
		if !known || each.Row().Client == nil {
			continue
		}
		route := agent.RouteOf(each, root)
		if projectsEndpoint(route) != approved && route.Endpoint != approved {
			return fmt.Sprintf("the checkout's settings now send %s to %s, which you have not approved; "+
				"put them back, or run `oac-guard approve`", each.Name(), route.Endpoint)
		}
	}
	return ""
}

func (t *Approved) endpointListing() string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(t.Endpoints)) {
		if t.Endpoints[name] != "" {
			lines = append(lines, name+": "+t.Endpoints[name])
		}
	}
	return strings.Join(lines, "\n")
}
