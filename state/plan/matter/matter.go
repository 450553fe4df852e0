// Package matter owns a plan's front matter: where it ends, and its keys with the place of each value.
// It goes by indents and is no YAML parser, because agents write these files and often leave colons and quotes unescaped.
package matter

import (
	"strconv"
	"strings"
)

// Node is a key or a list item, with what is indented below it. A nil Node is one that is missing.
type Node struct {
	Key      string // empty for a list item
	Children []*Node
	Line     int // from 1
	// Start and End are the byte offsets of the value on the node's own line.
	Start, End int

	value  []string
	indent int
}

// Get finds a child by its key.
func (n *Node) Get(key string) *Node {
	for _, child := range n.Items() {
		if strings.EqualFold(child.Key, key) {
			return child
		}
	}
	return nil
}

// Items gives the children.
func (n *Node) Items() []*Node {
	if n == nil {
		return nil
	}
	return n.Children
}

// Text is the value on one line, without its quotes.
func (n *Node) Text() string {
	if n == nil || len(n.value) == 0 {
		return ""
	}
	lines := n.value
	if startsBlock(lines[0]) {
		lines = lines[1:]
	}
	return unquote(strings.TrimSpace(strings.Join(lines, " ")))
}

// List reads `[a, b]`, bullets, or a single value.
func (n *Node) List() (values []string) {
	for _, item := range n.Items() {
		values = append(values, item.Text())
	}
	for value := range strings.SplitSeq(strings.Trim(n.Text(), "[]"), ",") {
		if value = unquote(strings.TrimSpace(value)); value != "" {
			values = append(values, value)
		}
	}
	return values
}

func startsBlock(value string) bool {
	mark := strings.TrimRight(value, "-+")
	return mark == "|" || mark == ">"
}

func unquote(value string) string {
	if len(value) < 2 || value[0] != value[len(value)-1] {
		return value
	}
	inner := value[1 : len(value)-1]
	switch value[0] {
	case '\'':
		return strings.ReplaceAll(inner, "''", "'")
	case '"':
		if plain, err := strconv.Unquote(value); err == nil {
			return plain
		}
		return inner
	}
	return value
}

// Parse reads the front matter of a text whose lines end in line feeds, and gives the offset at which its body starts.
// Text that merely stands between two rules is body.
func Parse(text string) (root *Node, body int) {
	start := len(text) - len(strings.TrimLeft(text, "\ufeff\r\n"))
	first, _, _ := strings.Cut(text[start:], "\n")
	fence := strings.TrimSpace(first)
	if fence != "---" && fence != "+++" {
		return nil, 0
	}
	root = &Node{indent: -1}
	b := builder{open: []*Node{root}, line: strings.Count(text[:start], "\n") + 1}
	at := min(start+len(first)+1, len(text))
	for line := range strings.Lines(text[at:]) {
		b.line++
		if strings.TrimRight(line, " \t\r\n") == fence {
			return root, at + len(line)
		}
		if fence == "---" && b.isMarkdown(line) {
			return nil, 0
		}
		b.add(line, at)
		at += len(line)
	}
	return nil, 0
}

// builder makes the tree. open holds the nodes that a further line could belong to, outermost first.
type builder struct {
	open []*Node
	line int
}

func (b *builder) last() *Node { return b.open[len(b.open)-1] }

// isMarkdown reports whether a line at the margin cannot be front matter.
func (b *builder) isMarkdown(line string) bool {
	if strings.TrimSpace(line) == "" || line[0] == ' ' || line[0] == '\t' {
		return false
	}
	keys := b.open[0].Children
	if strings.HasPrefix(line, "- ") {
		isBox := len(line) > 4 && line[2] == '[' && line[4] == ']'
		return isBox || len(keys) == 0 || len(keys[len(keys)-1].value) > 0
	}
	if line[0] == '#' {
		return strings.HasPrefix(line, "##")
	}
	if _, _, isKey := cutKey(strings.TrimSpace(line)); isKey {
		return false
	}
	// A value may run on without an indent, but only tools write keys in lower case.
	startsList := strings.ContainsAny(line[:1], "*+0123456789")
	return startsList || len(keys) == 0 || keys[0].Key != strings.ToLower(keys[0].Key)
}

func (b *builder) add(line string, at int) {
	text := strings.TrimSpace(line)
	indent := len(line) - len(strings.TrimLeft(line, " \t"))
	last := b.last()
	if text == "" {
		return
	}
	if len(last.value) > 0 && indent > last.indent {
		last.value = append(last.value, text)
		return
	}
	if text[0] == '#' {
		return
	}
	if rest, isItem := strings.CutPrefix(text+" ", "- "); isItem {
		b.push(&Node{indent: indent})
		rest = strings.TrimSpace(rest)
		indent += len(text) - len(rest)
		text = rest
	}
	key, value, isKey := cutKey(text)
	if isKey {
		b.push(&Node{Key: key, indent: indent})
	}
	node := b.last()
	if len(node.value) == 0 {
		node.End = at + indent + len(text)
		node.Start = node.End - len(value)
	}
	if value != "" {
		node.value = append(node.value, value)
	}
}

func (b *builder) push(node *Node) {
	for !b.last().holds(node) {
		b.open = b.open[:len(b.open)-1]
	}
	node.Line = b.line
	b.last().Children = append(b.last().Children, node)
	b.open = append(b.open, node)
}

// holds allows for a list whose bullets stand right under their key.
func (n *Node) holds(child *Node) bool {
	if child.indent == n.indent {
		return child.Key == "" && n.Key != ""
	}
	return child.indent > n.indent
}

// cutKey reads `key: value`. If there is no key, the value is the whole text.
func cutKey(text string) (key, value string, found bool) {
	key, value, found = strings.Cut(text+" ", ": ")
	if !found || key == "" || strings.ContainsAny(key, " \"'`[{") {
		return "", text, false
	}
	return key, strings.TrimSpace(value), true
}
