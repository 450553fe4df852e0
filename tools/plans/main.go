// Command plans compares what is read of real plans with the counts in their folder's index.tsv, and walks each through
// the loop with an honest scripted builder. No command of a plan is run: the gate's shell is a stand-in.
//
//	plans PROGRAM FOLDER
package main

import (
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"oac-guard/loop/git"
	"oac-guard/state/plan"
	"oac-guard/tools/rig"

	"github.com/tidwall/gjson"
)

// standIn takes the place of bash. Every command passes, unless a test was written that no code answers yet.
const standIn = `#!/bin/sh
for test in tests/*_test.txt; do
	[ ! -e "$test" ] || [ -e "src/${test#tests/}.done" ] || { echo "--- FAIL: $test"; exit 1; }
done
`

func main() {
	log.SetFlags(0)
	if os.Getenv("OAC_UNIT") != "" {
		build()
		return
	}
	if len(os.Args) != 3 {
		log.Fatal("usage: plans PROGRAM FOLDER")
	}
	folder := rig.Must(filepath.Abs(os.Args[2]))
	_, rows, _ := strings.Cut(string(rig.Must(os.ReadFile(folder+"/index.tsv"))), "\n")
	for row := range strings.Lines(rows) {
		fields := strings.Split(row, "\t")
		walk(folder, strings.TrimSuffix(fields[0], "/"), fields[6]+"/"+fields[7])
	}
}

func walk(folder, name, counts string) {
	dir := rig.Must(os.MkdirTemp("", "oac-plans-"))
	defer func() { _ = git.RemoveTree(dir) }()
	r := rig.New(os.Args[1], dir, strconv.Quote(rig.Must(os.Executable())))
	r.Write("../bin/bash", standIn)
	r.Write(".oac-guard/config.toml", "checks = ['make test']\n")
	r.Sh(fmt.Sprintf("chmod +x ../bin/bash; cp -R %q .; git add -A; git commit -qm first", folder+"/"+name))
	r.Sh(fmt.Sprintf("oac-guard plan check %q --json >../plan.json", name))
	r.Env = []string{"PATH=" + dir + "/bin:" + filepath.Dir(r.Program) + ":" + os.Getenv("PATH")}
	read := gjson.Get(r.Sh("cat ../plan.json"), "[units.#,units.#(done==true)#|#]").Array()
	fmt.Printf("%s: %s/%s units/done, and the index says %s\n", name, read[0], read[1], counts)
	if read[0].Num == read[1].Num {
		return
	}
	for r.Sh(fmt.Sprintf("oac-guard start %q --yes", name)); ; {
		status := gjson.Parse(r.Sh("oac-guard run >/dev/null || true; oac-guard status --json"))
		waiting := status.Get(`units.#(status=="needs-owner")#`).Array()
		for _, unit := range append(waiting, status.Get(`units.#(status=="blocked")#`).Array()...) {
			fmt.Printf("    %s %s: %s %.200s\n", unit.Get("id"), unit.Get("status"), unit.Get("reason"), unit.Get("findings.0.message"))
		}
		for _, unit := range waiting {
			r.Sh("oac-guard pass " + unit.Get("id").Str)
		}
		if len(waiting) == 0 {
			fmt.Printf("    %s after %s ticks %s\n", status.Get("run.state"), status.Get("run.ticks"), status.Get("run.detail"))
			return
		}
	}
}

// build does what the unit's kind of work looks like to the gate.
func build() {
	var read struct{ Units []plan.Unit }
	rig.Must(0, json.Unmarshal(rig.Must(os.ReadFile(os.Getenv("HOME")+"/plan.json")), &read))
	unit := read.Units[slices.IndexFunc(read.Units, func(u plan.Unit) bool { return u.ID == os.Getenv("OAC_UNIT") })]
	here := rig.Rig{Repo: "."}
	switch {
	case unit.ExpectRed:
		here.Write("tests/"+unit.ID+"_test.txt", "a test\n")
	case unit.Kind == "":
		here.Write("src/"+unit.ID+".txt", "code\n")
		for _, test := range rig.Must(filepath.Glob("tests/*")) {
			here.Write("src/"+filepath.Base(test)+".done", "code\n")
		}
	}
	shot := image.NewGray(image.Rect(0, 0, 640, 480))
	for i := range 640 * 480 {
		shot.SetGray(i%640, i/640, color.Gray{uint8(rand.N(256))})
	}
	rig.Must(0, png.Encode(rig.Must(os.Create(os.Getenv("OAC_ARTIFACTS")+"/shot.png")), shot))
}
