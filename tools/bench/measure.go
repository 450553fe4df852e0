package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"oac-guard/tools/rig"
)

// trial is one command to time. Each run of it is paired with one of the empty program, which gets the same input.
type trial struct {
	name string
	rig  *rig.Rig
	// args are oac-guard's. dir is the repository unless it is set, and input is given the run's number.
	args  string
	dir   string
	input func(n int) string
	// exit is the status that the command must end with.
	exit int
	runs int
	// goal is the most that the ratio may be, or zero.
	goal float64
}

func (t trial) command(n int, argv ...string) *exec.Cmd {
	cmd := t.rig.Command(argv...)
	cmd.Dir = cmp.Or(t.dir, cmd.Dir)
	if t.input != nil {
		cmd.Stdin = strings.NewReader(t.input(n))
	}
	return cmd
}

func timed(cmd *exec.Cmd, exit int) time.Duration {
	started := time.Now()
	err := cmd.Run()
	took := time.Since(started)
	if cmd.ProcessState.ExitCode() != exit {
		log.Fatalf("%v in %s: %v, and not exit status %d", cmd.Args, cmd.Dir, err, exit)
	}
	return took
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

func (t trial) measure() {
	if !wanted(t.name) {
		return
	}
	argv := append([]string{t.rig.Program}, strings.Fields(t.args)...)
	var ours, floor []time.Duration
	for n := range t.runs {
		ours = append(ours, timed(t.command(n, argv...), t.exit))
		// A slow command has few runs, and the empty program's median still needs about 30.
		for range 1 + 30/t.runs {
			floor = append(floor, timed(t.command(n, empty), 0))
		}
	}
	underWatch := append([]string{rig.Must(os.Executable()), peakArgument}, argv...)
	peak := rig.Must(t.command(t.runs, underWatch...).Output())
	ratio := float64(median(ours)) / float64(median(floor))
	fmt.Printf("%-58s %8.2fx %9.2f ms %6s MB  %s\n", t.name, ratio, median(ours).Seconds()*1000, peak, t.verdict(ratio))
}

func (t trial) verdict(ratio float64) string {
	switch {
	case t.goal == 0:
		return ""
	case ratio <= t.goal:
		return fmt.Sprintf("goal %gx: met", t.goal)
	}
	return fmt.Sprintf("goal %gx: MISSED", t.goal)
}

// peakArgument has this program run another, and print the most memory that any process below it used.
// A child starts with its parent's peak, so that parent must be a fresh and small one.
const peakArgument = "-peak-of"

func printPeak(argv []string) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin = os.Stdin
	_ = cmd.Run() // Its status was checked in the timed runs.
	bytes := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "linux" {
		bytes *= 1024
	}
	fmt.Printf("%.1f", bytes/(1<<20))
}

func wanted(name string) bool { return strings.Contains(name, *only) }
