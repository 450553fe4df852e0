package lang

import (
	"html"
	"path"
	"strings"

	"oac-guard/guards/evidence/pattern"
)

// This file reads the formats that belong to no one language: TAP, JUnit XML, and a compiler's "file:line:column: text".

const (
	tapPlan    pattern.Lazy = `^1\.\.\d+$`
	tapResult  pattern.Lazy = `^(?:not )?ok \d+.*`
	tapIdle    pattern.Lazy = `(?i)# (?:skip|todo)`
	tapFailure pattern.Lazy = `^\s*not ok \d+ (?:- )?([^#\n]*?[^#\s])(?: in \d+ms)?(?: # (?:time|in ).*)?$` // not ok 2 - adds
)

func readTAP(text string) Reading {
	var r Reading
	if strings.Contains(text, "not ok ") {
		r.Failing = withoutFolders(names(tapFailure, text))
	}
	if !strings.Contains(text, "1..") || !tapPlan.In(text) {
		return r
	}
	r.Reported = true
	for _, line := range tapResult.All(text) {
		if tapIdle.In(line) {
			r.Skipped++
			continue
		}
		r.Ran++
		if strings.HasPrefix(line, "not") {
			r.Failed++
		}
	}
	r.Tested = r.Ran > 0
	r.Unnamed = r.Failed > len(r.Failing)
	return r
}

// withoutFolders shortens the names that are paths, which may differ between checkouts.
func withoutFolders(names []string) []string {
	for i, name := range names {
		isPath := path.IsAbs(name) || Of(name).Name != ""
		if isPath && !strings.Contains(name, " ") {
			names[i] = path.Base(name)
		}
	}
	return names
}

type junitCase struct {
	name            string
	failed, skipped bool
}

// junitCases reads the test cases that are whole, however the suites are nested. It does without encoding/xml, whose
// table of entities would be built at the start of every hook call.
func junitCases(report []byte) []junitCase {
	const (
		notMarkup  pattern.Lazy = `(?s)<!\[CDATA\[.*?\]\]>|<!--.*?-->`
		attributes              = `((?:\s+[\w:-]+=(?:"[^"]*"|'[^']*'))*)\s*`
		testCase   pattern.Lazy = `(?s)<testcase` + attributes + `(?:/>|>(.*?)</testcase>)`
	)
	var cases []junitCase
	for _, match := range testCase.Re().FindAllStringSubmatch(notMarkup.Re().ReplaceAllString(string(report), ""), -1) {
		inside := match[2]
		cases = append(cases, junitCase{
			name:    junitName(attribute(match[1], "classname"), attribute(match[1], "name")),
			failed:  strings.Contains(inside, "<failure") || strings.Contains(inside, "<error"),
			skipped: strings.Contains(inside, "<skipped"),
		})
	}
	return cases
}

func attribute(attributes, name string) string {
	const pair pattern.Lazy = `([\w:-]+)=(?:"([^"]*)"|'([^']*)')`
	for _, match := range pair.Re().FindAllStringSubmatch(attributes, -1) {
		if match[1] == name {
			return html.UnescapeString(match[2] + match[3])
		}
	}
	return ""
}

// trustJUnit puts what the reports say in place of what was read from prose, if there are any.
func (r *Reading) trustJUnit(reports [][]byte) {
	var cases []junitCase
	for _, report := range reports {
		cases = append(cases, junitCases(report)...)
	}
	if len(cases) == 0 {
		return
	}
	*r = Reading{Reported: true, Problems: r.Problems, Partial: r.Partial}
	for _, one := range cases {
		if one.skipped {
			r.Skipped++
			continue
		}
		r.Ran++
		if one.failed {
			r.Failed++
			r.Failing = append(r.Failing, one.name)
		}
	}
	r.Tested = r.Ran > 0
}

// junitName is a name that prose can give too: "CalcTest::adds" for "calc.CalcTest" and "adds()".
func junitName(class, method string) string {
	return class[strings.LastIndex(class, ".")+1:] + "::" + strings.TrimSuffix(method, "()")
}

// plainProblem is the line that Go's tools, gcc, flake8, rubocop and many more print: "a.go:6:11: text".
const plainProblem pattern.Lazy = `^(?:vet: )?(?P<file>[\w./@+-]+\.\w+):(?P<line>\d+):\d+: (?P<message>.+)`

// Where a linter names its rule in such a line.
const (
	ruleFirst pattern.Lazy = `^(?:[CWEF]: (?:\[\w+\] )?)?([A-Z]+\d+|[A-Z]\w+/\w+)\b` // "E501 line too long", "C: Style/For: ..."
	ruleLast  pattern.Lazy = `[(\[]([\w@/.=-]+)[)\]]$`                               // "... (errcheck)", "... [-Wunused]"
)

func readPlainProblems(text string) []Problem {
	if !strings.Contains(text, ": ") {
		return nil
	}
	var found []Problem
	for _, problem := range problems(plainProblem, text) {
		if strings.HasPrefix(problem.Message, "note: ") {
			continue
		}
		if rules := append(ruleFirst.Captures(problem.Message), ruleLast.Captures(problem.Message)...); len(rules) > 0 {
			problem.Rule = rules[0]
		}
		found = append(found, problem)
	}
	return found
}
