package proc

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// leash is the tick's hold on one keeper.
type leash struct {
	process    *exec.Cmd
	orders     io.WriteCloser
	outcomes   *json.Decoder
	complaints bytes.Buffer
}

func startKeeper(owner Owner, how *syscall.SysProcAttr, outputs ...*os.File) (*leash, error) {
	self, err := ownProgram()
	if err != nil {
		return nil, err
	}
	how.Setsid = true
	l := &leash{}
	l.process = &exec.Cmd{
		Path: self,
		Args: []string{programName, keeperFlag, owner.Run},
		Dir:  "/",
		// A test binary that is built with -race would otherwise sleep for a second at each exit.
		Env:         []string{"GOMAXPROCS=1", "GORACE=atexit_sleep_ms=0"},
		Stderr:      &l.complaints,
		ExtraFiles:  append([]*os.File{owner.Lock}, outputs...),
		SysProcAttr: how,
	}
	if l.orders, err = l.process.StdinPipe(); err != nil {
		return nil, err
	}
	outcomes, err := l.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	l.outcomes = json.NewDecoder(outcomes)
	return l, l.process.Start()
}

func (l *leash) send(o order) error { return json.NewEncoder(l.orders).Encode(o) }

// letGo has the keeper end its child, if it has one, and then itself.
func (l *leash) letGo() { _ = l.orders.Close() }

func (l *leash) dismiss() error {
	l.letGo()
	return l.process.Wait()
}

// Keepers are those of one slot that wait for a child. Starting a new one takes longer than many a check does.
// They hold the slot's lock, so they must be dismissed. A nil *Keepers has none, and keeps none.
type Keepers struct {
	lock sync.Mutex
	idle []*leash
}

// PrepareKeepers has so many start up while the caller goes on.
func (o Owner) PrepareKeepers(count int) {
	k := o.Keepers
	k.lock.Lock()
	go func() {
		defer k.lock.Unlock()
		for len(k.idle) < count {
			keeper, err := startKeeper(o, &syscall.SysProcAttr{})
			if err != nil {
				return // The first child meets the same error, and reports it.
			}
			k.idle = append(k.idle, keeper)
		}
	}()
}

// instructIdle gives the keeper that took the order, or nil if none waits.
func (k *Keepers) instructIdle(o order) *leash {
	for {
		keeper := k.take()
		if keeper == nil || keeper.send(o) == nil {
			return keeper
		}
		_ = keeper.dismiss() // It was killed while it waited.
	}
}

func (k *Keepers) take() *leash {
	if k == nil {
		return nil
	}
	k.lock.Lock()
	defer k.lock.Unlock()
	if len(k.idle) == 0 {
		return nil
	}
	keeper := k.idle[0]
	k.idle = k.idle[1:]
	return keeper
}

func (k *Keepers) takeBack(keeper *leash) {
	if k == nil {
		_ = keeper.dismiss() // It has given its outcome.
		return
	}
	k.lock.Lock()
	defer k.lock.Unlock()
	k.idle = append(k.idle, keeper)
}

// Dismiss returns once those that wait are gone.
func (k *Keepers) Dismiss() {
	k.lock.Lock()
	defer k.lock.Unlock()
	for _, keeper := range k.idle {
		keeper.letGo()
	}
	for _, keeper := range k.idle {
		_ = keeper.process.Wait() // It had no child.
	}
	k.idle = nil
}
