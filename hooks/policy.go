// Package hooks owns the way from a host's event through the guards to the host's answer, and the hook's registration.
package hooks

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"oac-guard/guards/facts"
	"oac-guard/state/config"
	"oac-guard/state/home"
)

// PolicyFile is the name of the orders in a slot, and in the private folder of a checkout with a live run.
const PolicyFile = "orders"

const (
	ordersPurpose = "orders 1"
	maxOrders     = 1 << 20
	// maxContext is the most characters that Claude Code hands to the model whole.
	maxContext = 10_000
)

// Policy is what the loop tells the hook.
type Policy struct {
	Run, Checkout, Unit    string
	Halted                 string // when not empty, every call is denied with this reason
	Deadline               time.Time
	Reminder               string   // what the agent is told at the start of a session and after compaction
	Steering               []string // what the owner has said since the brief, oldest first
	Plan                   []string // files or folders, relative to the root, or absolute when outside it
	Protect, Freeze, Touch []string
	Guard                  config.Guard
	Builder                *Builder `json:",omitempty"` // the session of the owner's that builds the run, if any
	Subagents              Subagents
	Web                    []string // the domains that the agent may fetch from
	Writable               []string // temp and artifact folders
	Activity               string   // the folder that the hook may write
	State                  string   // the folder of the key, for a hook whose environment differs; home.State() when empty
}

// WritePolicy seals o and replaces the orders in dir in one step.
func WritePolicy(dir string, key home.Key, o Policy) error {
	if o.State == "" {
		o.State = home.State()
	}
	o.Reminder = clip(o.Reminder, maxContext)
	data, err := json.Marshal(o)
	if err != nil {
		return err
	}
	return home.Replace(filepath.Join(dir, PolicyFile), key.Seal(ordersPurpose, data))
}

// FindPolicy gives the orders of the slot that path lies in, and whether it lies in one.
// Orders that are missing or fail their seal come back as halted.
func FindPolicy(path string) (Policy, bool) {
	path, _ = filepath.Abs(path)
	tree, ok := slotTree(facts.Resolve(path))
	if !ok {
		return Policy{}, false
	}
	return slotOrders(tree), true
}

// slotTree finds oac-guard/runs/RUN/N/work (or check) in a resolved path. It goes by shape, not by
// home.Data(), because an agent can change the hook's environment.
func slotTree(path string) (string, bool) {
	for at := 0; ; at++ {
		next := strings.Index(path[at:], "/runs/")
		if next < 0 {
			return "", false
		}
		at += next
		parts := strings.SplitN(path[at+1:], "/", 5)
		if len(parts) < 4 || strings.Trim(parts[2], "0123456789") != "" || parts[3] != "work" && parts[3] != "check" {
			continue
		}
		// The data folder may be a link to a folder of another name.
		if data := path[:at]; filepath.Base(data) == "oac-guard" || data == facts.Resolve(home.Data()) {
			return filepath.Join(data, filepath.Join(parts[:4]...)), true
		}
	}
}

func slotOrders(tree string) Policy {
	orders, err := readOrders(filepath.Dir(tree))
	if err != nil {
		return Policy{Halted: "the orders for this workspace cannot be trusted: " + err.Error()}
	}
	return orders
}

func readOrders(dir string) (orders Policy, err error) {
	sealed, err := facts.ReadFile(filepath.Join(dir, PolicyFile), maxOrders)
	if err != nil {
		return orders, err
	}
	_, data, _ := bytes.Cut(sealed, []byte("\n"))
	orders = decodeOrders(string(data))
	key, err := home.ReadKey(orders.State)
	if errors.Is(err, fs.ErrPermission) {
		// The sandbox hides the key, and keeps the file from being changed.
		return orders, nil
	}
	if err == nil {
		_, err = key.Unseal(ordersPurpose, sealed)
	}
	if err != nil {
		return Policy{}, err
	}
	return orders, nil
}

// decodeOrders is json.Unmarshal without its reflection, which would cost a tenth of the hook's time.
// The seal vouches for the form, and a test that no field is missed.
func decodeOrders(text string) (o Policy) {
	texts := func(list gjson.Result) (all []string) {
		for _, item := range list.Array() {
			all = append(all, item.Str)
		}
		return all
	}
	for key, value := range gjson.Parse(text).ForEach {
		switch key.Str {
		case "Run":
			o.Run = value.Str
		case "Checkout":
			o.Checkout = value.Str
		case "Unit":
			o.Unit = value.Str
		case "Halted":
			o.Halted = value.Str
		case "Anchor":
			o.Reminder = value.Str
		case "Activity":
			o.Activity = value.Str
		case "State":
			o.State = value.Str
		case "Steering":
			o.Steering = texts(value)
		case "Plan":
			o.Plan = texts(value)
		case "Protect":
			o.Protect = texts(value)
		case "Freeze":
			o.Freeze = texts(value)
		case "Touch":
			o.Touch = texts(value)
		case "Web":
			o.Web = texts(value)
		case "Writable":
			o.Writable = texts(value)
		case "Deadline":
			_ = o.Deadline.UnmarshalText([]byte(value.Str)) // The zero time is past.
		case "Subagents":
			o.Subagents = Subagents{int(value.Get("Depth").Num), texts(value.Get("Models"))}
		case "Builder":
			o.Builder = &Builder{value.Get("Session").Str, value.Get("Going").Bool(), int(value.Get("Verdicts").Num), value.Get("Unplanned").Bool(), texts(value.Get("Context"))}
		case "Guard":
			if value.Raw != "{}" {
				var guard config.Guard
				_ = json.Unmarshal([]byte(value.Raw), &guard)
				o.Guard = guard
			}
		}
	}
	return o
}

// clip cuts text to at most limit bytes, at the end of a character.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len("…")], "") + "…"
}
