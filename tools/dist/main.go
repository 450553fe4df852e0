// Command dist builds the release archives, the Debian packages, the npm package, the Homebrew formula and their checksums
// into dist. The same commit and the same Go give the same bytes. It publishes nothing.
//
//	dist [-url ADDRESS] [VERSION]
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"oac-guard/tools/rig"
)

// file is one entry of an archive.
type file struct {
	name string
	mode int64
	data []byte
}

const summary = "Run a plan with a coding agent, and count only proven work as done"

var (
	systems = []string{"darwin", "linux"}
	arches  = []string{"amd64", "arm64"}
)

// build is the program for one kind of machine.
type build struct {
	system, arch string
	program      []byte
	archiveName  string
	archive      []byte
}

// release is what all the artefacts have in common.
type release struct {
	version string
	time    time.Time
	sums    bytes.Buffer
}

func output(env []string, argv ...string) []byte {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Stderr = os.Stderr
	return rig.Must(cmd.Output())
}

func main() {
	log.SetFlags(0)
	address := flag.String("url", "", "where the archives will be published, for the formula")
	flag.Parse()
	r := latestCommit()
	if flag.NArg() > 0 {
		r.version = strings.TrimPrefix(flag.Arg(0), "v")
	}
	rig.Check(os.RemoveAll("dist"))
	rig.Check(os.Mkdir("dist", 0o755))
	docs := readDocs()
	var builds []build
	for _, system := range systems {
		for _, arch := range arches {
			builds = append(builds, r.saveBuild(system, arch, docs))
		}
	}
	r.save(fmt.Sprintf("oac-guard-%s.tgz", r.version), r.npmPackage(builds, docs))
	r.save("oac-guard.rb", r.formula(builds, *address))
	rig.Check(os.WriteFile("dist/SHA256SUMS", r.sums.Bytes(), 0o644))
	fmt.Print(&r.sums)
}

// saveBuild writes the archive for one kind of machine, and for Linux its Debian package.
func (r *release) saveBuild(system, arch string, docs []file) build {
	b := build{system: system, arch: arch, program: r.compile(system, arch)}
	b.archiveName = fmt.Sprintf("oac-guard_%s_%s_%s.tar.gz", r.version, system, arch)
	b.archive = r.archive(append([]file{{"oac-guard", 0o755, b.program}}, docs...))
	r.save(b.archiveName, b.archive)
	if system == "linux" {
		r.save(fmt.Sprintf("oac-guard_%s_%s.deb", r.version, arch), r.deb(arch, b.program, docs))
	}
	return b
}

// latestCommit is a release with the commit's time, and a version such as 0.0.0+20260131.1e501ab00000.
func latestCommit() *release {
	line := output(nil, "git", "log", "-1", "--abbrev=12", "--format=%ct %h")
	seconds, hash, _ := strings.Cut(strings.TrimSpace(string(line)), " ")
	made := time.Unix(rig.Must(strconv.ParseInt(seconds, 10, 64)), 0)
	return &release{time: made, version: "0.0.0+" + made.UTC().Format("20060102") + "." + hash}
}

func readDocs() (docs []file) {
	names := append([]string{"README.md", "LICENSE", "CHANGELOG.md"}, rig.Must(filepath.Glob("docs/*.*"))...)
	for _, name := range names {
		docs = append(docs, file{name, 0o644, rig.Must(os.ReadFile(name))})
	}
	return docs
}

func (r *release) compile(system, arch string) []byte {
	const path = "dist/oac-guard"
	target := []string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + arch}
	output(target, "go", "build", "-tags=urfave_cli_no_docs", "-trimpath", "-buildvcs=false",
		"-ldflags=-s -w -X main.version="+r.version, "-o", path, "./cmd/oac-guard")
	defer func() { _ = os.Remove(path) }()
	return rig.Must(os.ReadFile(path))
}

func (r *release) save(name string, data []byte) {
	rig.Check(os.WriteFile("dist/"+name, data, 0o644))
	fmt.Fprintf(&r.sums, "%x  %s\n", sha256.Sum256(data), name)
}

func (r *release) archive(files []file) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	made := map[string]bool{}
	for _, f := range files {
		// dpkg makes no folder that has no entry.
		for _, folder := range foldersAbove(f.name) {
			if !made[folder] {
				made[folder] = true
				rig.Check(archive.WriteHeader(&tar.Header{Name: folder, Mode: 0o755, ModTime: r.time}))
			}
		}
		rig.Check(archive.WriteHeader(&tar.Header{Name: f.name, Mode: f.mode, Size: int64(len(f.data)), ModTime: r.time}))
		rig.Must(archive.Write(f.data))
	}
	rig.Check(archive.Close())
	rig.Check(zipped.Close())
	return packed.Bytes()
}

// foldersAbove gives "a/" and "a/b/" for "a/b/c".
func foldersAbove(name string) (folders []string) {
	for at, c := range name {
		if c == '/' {
			folders = append(folders, name[:at+1])
		}
	}
	return folders
}
