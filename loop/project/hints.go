package project

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"oac-guard/guards/evidence/pattern"
	"oac-guard/guards/evidence/recipe"
	"oac-guard/guards/lang"
	"oac-guard/state/cmdline"
)

// Hints are the CI files of the checkout in dir, and its documents that speak of tests. A project with no code has none.
func Hints(dir, pkg string) []string {
	const speaksOfTests pattern.Lazy = `(?i)\b(?:\w*tests?|testing|check|specs?)\b`
	top := topAt(dir)
	if !hasCode(top.Sub(pkg)) {
		return nil
	}
	var hints []string
	for _, f := range []lang.Folder{top.Sub(".github/workflows"), top.Sub(".circleci"), top.Sub(".ci")} {
		for _, name := range f.Named("*") {
			hints = append(hints, path.Join(f.Path, name))
		}
	}
	hints = append(hints, top.Named("{.gitlab-ci.yml,.travis.yml,.woodpecker.yml,azure-pipelines.yml,Jenkinsfile}")...)
	for _, f := range slices.Compact([]lang.Folder{top, top.Sub(pkg)}) {
		for _, name := range f.Named("{README,CONTRIBUTING,HACKING,DEVELOPMENT,TESTING,AGENTS,CLAUDE}*") {
			if speaksOfTests.In(f.Read(name)) {
				hints = append(hints, path.Join(f.Path, name))
			}
		}
	}
	return hints
}

// hasCode takes any file for code that is not plainly something else, since the language may be one that the table lacks.
func hasCode(f lang.Folder) bool {
	const notCode = ".md .txt .rst .json .yml .yaml .toml .lock .csv .svg .png .jpg .gif .pdf"
	for name := range f.Sources() {
		isHidden := strings.HasPrefix(path.Base(name), ".")
		if path.Ext(name) != "" && !isHidden && !cmdline.Among(path.Ext(name), notCode) {
			return true
		}
	}
	return false
}

// FitToPropose reports whether a command that an agent suggests may be shown to the owner as a check.
func FitToPropose(dir, command string) bool {
	const (
		maxLength                = 500
		neverACheck pattern.Lazy = `\b(?:sudo|doas|apt|apt-get|brew)\b|[\x00-\x1f\x7f]`
	)
	if _, err := syntax.NewParser().Parse(strings.NewReader(command), ""); err != nil {
		return false
	}
	if len(command) > maxLength || neverACheck.In(command) {
		return false
	}
	traced := recipe.Trace(command, topAt(dir).Bytes)
	return traced.MayFail && whyUnfit(traced, lang.Test) == ""
}
