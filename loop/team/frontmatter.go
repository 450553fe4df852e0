package team

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// frontMatter is the keys at the top of a Markdown file. It is not read as YAML, because many agent files that hosts
// accept are not valid YAML: their descriptions hold colons and quotes.
type frontMatter map[string]*field

// field is a key's text on its own line, and the lines below it.
type field struct {
	text  string
	below []string
}

// splitFrontMatter gives the keys between the two lines of dashes at the top, and the text below them.
func splitFrontMatter(text string) (frontMatter, string) {
	first, rest, _ := strings.Cut(strings.TrimLeft(text, "\n"), "\n")
	head, body, closed := strings.Cut("\n"+rest, "\n---")
	if strings.TrimSpace(first) != "---" || !closed {
		return frontMatter{}, strings.TrimSpace(text)
	}
	return readKeys(head), strings.TrimSpace(strings.TrimLeft(body, "-"))
}

func readKeys(head string) frontMatter {
	matter := frontMatter{}
	last := &field{}
	for line := range strings.Lines(head) {
		trimmed := strings.TrimSpace(line)
		if trimmed == "" || trimmed[0] == '#' {
			continue
		}
		key, value, hasColon := strings.Cut(line, ":")
		isOneUnindentedWord := !strings.ContainsAny(strings.TrimRight(key, " "), " \t")
		if hasColon && isOneUnindentedWord {
			last = &field{text: strings.TrimSpace(value)}
			matter[strings.ToLower(strings.TrimSpace(key))] = last
		} else {
			last.below = append(last.below, trimmed)
		}
	}
	return matter
}

// text reads a value as one line, without quotes or the > and | of a block.
func (m frontMatter) text(key string) string {
	f := cmp.Or(m[key], &field{})
	return strings.Trim(strings.TrimLeft(f.text, ">|-")+" "+strings.Join(f.below, " "), ` "'`)
}

// list reads `a, b`, `[a, b]`, bullets, and the keys of a map that are not false.
func (m frontMatter) list(key string) (items []string) {
	f := cmp.Or(m[key], &field{})
	for _, item := range slices.Concat(inlineItems(f.text), f.below) {
		for _, bullet := range []string{"- ", "* ", "+ "} {
			item = strings.TrimPrefix(item, bullet)
		}
		name, value, _ := strings.Cut(item, ": ")
		name = strings.Trim(name, " \t\"'")
		if name != "" && strings.TrimSpace(value) != "false" {
			items = append(items, name)
		}
	}
	return items
}

// inlineItems splits "[a, *.{b,c}]" at the commas that are not in braces.
func inlineItems(text string) []string {
	text = strings.TrimSuffix(strings.TrimPrefix(text, "["), "]")
	depth := 0
	return strings.FieldsFunc(text, func(r rune) bool {
		switch r {
		case '{':
			depth++
		case '}':
			depth--
		}
		return r == ',' && depth == 0
	})
}

// unknown is the first key that is not one of the known ones, if any.
func (m frontMatter) unknown(known ...string) string {
	for _, key := range slices.Sorted(maps.Keys(m)) {
		if !slices.Contains(known, key) {
			return key
		}
	}
	return ""
}
