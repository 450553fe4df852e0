package slot

import (
	"reflect"
	"slices"
	"sync"

	"oac-guard/loop/sandbox"
	"oac-guard/schedule"
	"oac-guard/state/config"
	"oac-guard/state/secret"
)

// sandboxes keeps what a tick has learned of the machine, for all its children.
type sandboxes struct {
	looked sync.Once
	place  sandbox.Place
	handed []string

	mutex    sync.Mutex
	settings config.Sandbox
	box      *sandbox.Box
}

func (s *Slot) look() {
	s.sandbox.looked.Do(func() {
		env := s.Env()
		survey := sandbox.SurveyOf(s.Repo.Root)
		saved, _ := schedule.ReadEnvFile() // A firing reports a file that it cannot read.
		s.sandbox.handed = schedule.HandedOver(s.stateDir)
		s.sandbox.place = sandbox.Place{
			Checkout: s.Repo.Checkout, Dir: s.Dir, Run: s.Run, Env: env, Survey: survey,
			Secrets: secret.ValuesIn(slices.Concat(env, saved, survey.Variables())),
		}
	})
}

// Secrets are the owner's that oac-guard knows by their text: from the environment, the env file, and the checkout's .env files.
func (s *Slot) Secrets() secret.Values {
	s.look()
	return s.sandbox.place.Secrets
}

// Sandbox confines the slot's children by these settings.
func (s *Slot) Sandbox(settings config.Sandbox) *sandbox.Box {
	s.look()
	kept := &s.sandbox
	kept.mutex.Lock()
	defer kept.mutex.Unlock()
	if kept.box == nil || !reflect.DeepEqual(settings, kept.settings) {
		kept.settings = settings
		settings.Env = slices.Concat(settings.Env, kept.handed)
		kept.box = sandbox.New(settings, kept.place)
	}
	return kept.box
}
