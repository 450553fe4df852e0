//go:build e2e && linux

package e2e

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"oac-guard/loop/proc"
)

const (
	// packagesVariable names the node_modules that hold the clients. One on PATH is never used: it may be the developer's own.
	packagesVariable = "OAC_E2E_PACKAGES"
	// binVariable names the folder that holds the clients and oac-guard. It is set only inside the namespace.
	binVariable = "OAC_E2E_BIN"
)

func TestMain(m *testing.M) {
	proc.KeepIfAsked()
	var err error
	if os.Getenv(binVariable) == "" {
		err = rerunOffline()
	} else if err = raiseLoopback(); err == nil {
		os.Exit(m.Run())
	}
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(failed.ExitCode())
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "e2e:", err)
		os.Exit(1)
	}
}

func rerunOffline() error {
	packages := os.Getenv(packagesVariable)
	if !filepath.IsAbs(packages) {
		return fmt.Errorf("%s must be an absolute path; run `make e2e`", packagesVariable)
	}
	bin, err := os.MkdirTemp("", "oac-e2e-bin")
	if err != nil {
		return err
	}
	defer os.RemoveAll(bin) //nolint:errcheck // A temp folder that stays does no harm.
	node, err := exec.Command("node", "-p", "process.execPath").Output()
	if err != nil {
		return fmt.Errorf("cannot run node: %w", err)
	}
	if err := os.Symlink(strings.TrimSpace(string(node)), filepath.Join(bin, "node")); err != nil {
		return err
	}
	if err := linkClients(packages, bin); err != nil {
		return err
	}
	build := exec.Command("go", "build", "-tags", "urfave_cli_no_docs", "-o", bin, "oac-guard/cmd/oac-guard")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build oac-guard: %s", output)
	}

	tests := exec.Command("/proc/self/exe", os.Args[1:]...)
	// Tests that call an agent themselves must leave the developer's own state alone.
	tests.Env = append(os.Environ(), binVariable+"="+bin, "XDG_STATE_HOME="+filepath.Join(bin, "state"))
	tests.Stdout = os.Stdout
	tests.Stderr = os.Stderr
	tests.SysProcAttr = offline()
	// Pdeathsig goes by the thread that started the child.
	runtime.LockOSThread()
	if err := tests.Start(); err != nil {
		return fmt.Errorf("cannot make a network namespace; allow user namespaces or run as root: %w", err)
	}
	return tests.Wait()
}

func offline() *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET, Pdeathsig: unix.SIGKILL}
	if os.Geteuid() != 0 {
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}}
		attr.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN}
	}
	return attr
}

func raiseLoopback() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, each := range interfaces {
		if each.Flags&net.FlagUp != 0 {
			return fmt.Errorf("%s is up, so this is not a new network namespace; unset %s", each.Name, binVariable)
		}
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket) //nolint:errcheck // Nothing is written to it.
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
