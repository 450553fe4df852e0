package lang

import (
	"bytes"
	"encoding/xml"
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
	Class    string     `xml:"classname,attr"`
	Name     string     `xml:"name,attr"`
	Failures []struct{} `xml:"failure"`
	Errors   []struct{} `xml:"error"`
	Skips    []struct{} `xml:"skipped"`
}

// junitCases reads as many test cases as are whole, however the suites are nested.
func junitCases(report []byte) []junitCase {
	var cases []junitCase
	decoder := xml.NewDecoder(bytes.NewReader(report))
	for {
		token, err := decoder.Token()
		if err != nil {
			return cases
		}
		start, isStart := token.(xml.StartElement)
		if !isStart || start.Name.Local != "testcase" {
			continue
		}
		var one junitCase
		if err := decoder.DecodeElement(&one, &start); err != nil {
			return cases
		}
		cases = append(cases, one)
	}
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
		if len(one.Skips) > 0 {
			r.Skipped++
			continue
		}
		r.Ran++
		if len(one.Failures)+len(one.Errors) > 0 {
			r.Failed++
			r.Failing = append(r.Failing, junitName(one.Class, one.Name))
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
