// Command proof puts a repository's real commits, one by one, through `oac-guard gate`, and counts how they fare.
// It takes the latest that change both code and tests. The checks are the checkout's, as the gate finds them.
//
//	proof [-commits N] [-skip N] [-all] PROGRAM FOLDER
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"time"

	"oac-guard/guards/evidence/suite"
	"oac-guard/guards/lang"
	"oac-guard/loop/report"
	"oac-guard/state"
	"oac-guard/tools/rig"
)

// allowance is what the gate may take besides two runs of the checks.
const allowance = 10 * time.Second

func main() {
	count := flag.Int("commits", 20, "judge `N` commits")
	skip := flag.Int("skip", 0, "leave out the latest `N`")
	all := flag.Bool("all", false, "take every commit, whatever it changes")
	flag.Parse()
	if flag.NArg() != 2 {
		log.Fatal("usage: proof [-commits N] [-skip N] [-all] PROGRAM FOLDER")
	}
	program, folder := flag.Arg(0), flag.Arg(1)
	commits := commitsOf(folder, *all)
	commits = commits[min(*skip, len(commits)):min(*skip+*count, len(commits))]
	tally := map[string]int{}
	for _, commit := range commits {
		fates, times := judge(program, folder, commit)
		if times != "" && addsTest(folder, commit) {
			label, _, _ := strings.Cut(fates[0], ":")
			fates = append(fates, "adds a test and is "+label)
		}
		fmt.Printf("%.8s\t%s\t%s\n", commit, times, strings.Join(fates, ", "))
		for _, fate := range fates {
			tally[fate]++
		}
	}
	for _, fate := range slices.Sorted(maps.Keys(tally)) {
		fmt.Printf("%d of %d: %s\n", tally[fate], len(commits), fate)
	}
}

// commitsOf lists those with one parent, the latest first.
func commitsOf(folder string, all bool) []string {
	history := rig.Must(exec.Command("git", "-C", folder, "log", "--no-merges", "--min-parents=1", "--format=%x00%H", "--name-only").Output())
	var commits []string
	for _, entry := range strings.Split(string(history), "\x00")[1:] {
		commit, list, _ := strings.Cut(entry, "\n")
		files := strings.Split(list, "\n")
		if all || (slices.ContainsFunc(files, isCode) && slices.ContainsFunc(files, isTest)) {
			commits = append(commits, commit)
		}
	}
	return commits
}

// addsTest reports whether the commit's test files hold more tests than they did. One that only tidies adds none.
func addsTest(folder, commit string) bool {
	changed := rig.Must(exec.Command("git", "-C", folder, "diff", "-z", "--name-only", "--no-renames", commit+"~1", commit).Output())
	testsAt := func(revision, file string) int {
		content, _ := exec.Command("git", "-C", folder, "show", revision+":"+file).Output() // A file that is not there has none.
		return len(suite.Parse(file, content).Tests)
	}
	gained := 0
	for file := range strings.SplitSeq(string(changed), "\x00") {
		if isTest(file) {
			gained += testsAt(commit, file) - testsAt(commit+"~1", file)
		}
	}
	return gained > 0
}

func isTest(file string) bool { return suite.RoleOf(file) == suite.Tests }

func isCode(file string) bool {
	return suite.RoleOf(file) == suite.Product && lang.Of(file).Name != "" && !lang.IsManifest(file)
}

// judge gives all that can be said of a commit, and how long the gate and its checks took.
func judge(program, folder, commit string) (fates []string, times string) {
	started := time.Now()
	output, err := exec.Command(program, "-C", folder, "gate", "--yes", "--json", commit+"~1.."+commit).Output()
	took := time.Since(started)
	var result report.Gate
	if json.Unmarshal(output, &result) != nil {
		return []string{fmt.Sprint("no verdict: ", err)}, ""
	}
	var checks time.Duration
	for _, ran := range result.Ran {
		if ran.On != "" {
			continue
		}
		if !ran.Passed {
			return []string{"left out, as its own checks fail here"}, ""
		}
		checks += time.Duration(ran.Seconds * float64(time.Second))
	}
	fates = []string{"not proven: " + result.NotProven}
	if result.Proven {
		fates = []string{"proven"}
	}
	for _, finding := range result.Findings {
		fate := "doubt " + finding.Rule
		if finding.Severity == state.Red {
			fate = "red " + finding.Rule
		}
		if !slices.Contains(fates, fate) {
			fates = append(fates, fate)
		}
	}
	if took <= 2*checks+allowance {
		fates = append(fates, "in time")
	}
	return fates, fmt.Sprintf("%.1f s, checks %.1f s", took.Seconds(), checks.Seconds())
}
