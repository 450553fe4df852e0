package agent

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"oac-guard/loop/proc"
	"oac-guard/state/home"
	"oac-guard/state/host"
)

const (
	// renewAhead is just inside the five minutes before its expiry in which a client renews a token.
	renewAhead   = 4 * time.Minute
	renewTimeout = 2 * time.Minute
	// renewRound spaces out the tries, and bounds how late the machine's sleep or a clock jump is noticed.
	renewRound = 30 * time.Second
)

// loginKeeper renews a login from outside the sandbox, before and during a call. A nil one has nothing to renew.
type loginKeeper struct {
	renewal  *host.Renewal
	lockFile string
	// expiryAtStart tells the login that the call began with from a later one.
	expiryAtStart time.Time
	stopWatching  context.CancelFunc
	watching      sync.WaitGroup
}

func keepLoggedIn(ctx context.Context, call Call) *loginKeeper {
	row := call.Agent.Row()
	if row.Login.Renewal == nil {
		return nil
	}
	renewal := row.Login.Renewal(call.request())
	if renewal == nil {
		return nil
	}
	k := &loginKeeper{renewal: renewal, lockFile: filepath.Join(home.State(), "renew-"+row.Name+".lock")}
	ctx, k.stopWatching = context.WithCancel(ctx)
	wait := k.renewIfDue(ctx)
	k.expiryAtStart = renewal.Expiry()
	k.watching.Go(func() {
		for {
			select {
			case <-time.After(wait):
				wait = k.renewIfDue(ctx)
			case <-ctx.Done():
				return
			}
		}
	})
	return k
}

// stop waits for a renewal that is under way.
func (k *loginKeeper) stop() {
	if k != nil {
		k.stopWatching()
		k.watching.Wait()
	}
}

// renewIfDue says when to look again.
func (k *loginKeeper) renewIfDue(ctx context.Context) time.Duration {
	if wait := k.untilDue(); wait > 0 {
		return min(wait, renewRound)
	}
	k.renew(ctx, k.renewal.Argv, func() bool { return k.untilDue() <= 0 })
	return renewRound
}

func (k *loginKeeper) untilDue() time.Duration {
	expiry := k.renewal.Expiry()
	if expiry.IsZero() {
		return renewRound
	}
	return time.Until(expiry.Add(-renewAhead))
}

// renewRefused answers a server that refused the login before its stored expiry. It reports whether to call once more.
func (k *loginKeeper) renewRefused(ctx context.Context) bool {
	if k == nil {
		return false
	}
	k.renew(ctx, k.renewal.Forced, func() bool { return k.renewal.Expiry().Equal(k.expiryAtStart) })
	return ctx.Err() == nil
}

// renew takes turns with other calls, one of which may have done it meanwhile. If it fails, the call reports the login.
func (k *loginKeeper) renew(ctx context.Context, argv []string, stillNeeded func() bool) {
	// Without the lock, the client's own still keeps two from spending one token.
	_ = os.MkdirAll(filepath.Dir(k.lockFile), 0o700)
	turn := flock.New(k.lockFile)
	_, _ = turn.TryLockContext(ctx, 100*time.Millisecond)
	defer turn.Close() //nolint:errcheck // Nothing is written to it.
	if ctx.Err() == nil && stillNeeded() {
		_ = runRenewal(k.renewal, argv)
	}
}

// runRenewal has no keeper and a session of its own. The old token is spent once it was sent, so the client must get to
// save the new one even if oac-guard is interrupted or killed.
func runRenewal(renewal *host.Renewal, argv []string) error {
	program, err := proc.LookPath(argv[0], renewal.Env)
	if err != nil {
		return err
	}
	client := exec.Command(program, argv[1:]...)
	client.Dir = "/"
	client.Env = renewal.Env
	client.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	output, err := client.StdoutPipe()
	if err != nil {
		return err
	}
	if err := client.Start(); err != nil {
		return err
	}
	// Until Wait, the group's id is still the client's.
	end := func() { _ = syscall.Kill(-client.Process.Pid, syscall.SIGKILL) }
	deadline := time.AfterFunc(renewTimeout, end)
	awaitRenewal(output, renewal)
	deadline.Stop()
	end()
	return client.Wait()
}

// awaitRenewal reads the client's output to its end, or to the line that says that it is done.
func awaitRenewal(output io.Reader, renewal *host.Renewal) {
	lines := bufio.NewReader(output)
	for {
		line, err := lines.ReadString('\n')
		if err != nil || (renewal.Done != nil && renewal.Done(host.Object(line))) {
			return
		}
	}
}
