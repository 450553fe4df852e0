// Command oac-guard runs a plan with a coding agent, and counts a unit as done only on evidence that it gathered itself.
//
// The two settings spare every hook call the runtime's look at the cgroup. Nothing here computes for long.
//
//go:debug containermaxprocs=0
//go:debug updatemaxprocs=0
package main

import (
	"os"

	_ "oac-guard/cmd/oac-guard/early"
)

func main() {
	os.Exit(runCommand(os.Args))
}
