package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

// standIns are builds whose programs say where they lie and which version they are.
func standIns(version string) (builds []build) {
	for _, system := range systems {
		for _, arch := range arches {
			builds = append(builds, build{
				system: system, arch: arch,
				program:     fmt.Appendf(nil, "#!/bin/sh\necho \"$(cd \"${0%%/*}\" && pwd -P) %s $*\"\n", version),
				archiveName: system + "_" + arch + ".tar.gz",
				archive:     []byte(system + arch),
			})
		}
	}
	return builds
}

func runProgram(t *testing.T, argv ...string) string {
	t.Helper()
	if _, err := exec.LookPath(argv[0]); err != nil && !filepath.IsAbs(argv[0]) {
		t.Skipf("%s is not installed", argv[0])
	}
	printed, err := exec.Command(argv[0], argv[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	return strings.TrimSpace(string(printed))
}

func TestNpmInstallsThisMachinesProgramAtAPathThatOutlastsAnUpgrade(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	prefix := dir + "/my tools"
	folder := prefix + "/lib/node_modules/oac-guard/bin/" + runtime.GOOS + "-" + runtime.GOARCH
	for _, version := range []string{"1.0.0", "1.1.0"} {
		r := release{version: version, time: time.Unix(0, 0)}
		tarball := dir + "/" + version + ".tgz"
		if err := os.WriteFile(tarball, r.npmPackage(standIns(version), nil), 0o600); err != nil {
			t.Fatal(err)
		}
		runProgram(t, "npm", "install", "--global", "--prefix", prefix, "--cache", dir+"/cache", "--offline", "--no-audit", tarball)
		if got, want := runProgram(t, prefix+"/bin/oac-guard", "status"), folder+" "+version+" status"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheFormulaNamesEachArchiveWithItsSum(t *testing.T) {
	r := release{version: "1.0.0"}
	formula := string(r.formula(standIns(r.version), "https://example.test/v1/"))
	want := fmt.Sprintf("on_macos do\n    on_arm do\n      url \"https://example.test/v1/darwin_arm64.tar.gz\"\n      sha256 \"%x\"",
		sha256.Sum256([]byte("darwinarm64")))
	if !strings.Contains(formula, want) || strings.Count(formula, "sha256") != 4 {
		t.Error(formula)
	}
	runProgram(t, "ruby", "-c", "-e", string(r.formula(standIns(r.version), "")))
}
