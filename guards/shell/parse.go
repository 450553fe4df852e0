package shell

import (
	"errors"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// unknownVariable is never set. The parser drops NUL bytes, so an Unknown part of a nested script travels as this.
const unknownVariable = "${__unknown}"

// maxFrames is more than the parser's stack needs at maxNesting.
const maxFrames = 40 * maxNesting

// parse reads a script as bash, or failing that as zsh.
func parse(script string) ([]*syntax.Stmt, error) {
	if len(script) > maxBytes {
		return nil, ErrTooBig
	}
	script = strings.ReplaceAll(script, Unknown, unknownVariable)
	stmts, err := parseAs(syntax.LangBash, script)
	if err == nil || errors.Is(err, ErrTooBig) {
		return stmts, err
	}
	if asZsh, zshErr := parseAs(syntax.LangZsh, script); zshErr == nil {
		return asZsh, nil
	}
	return stmts, err
}

// parseAs keeps the statements before a syntax error, because a shell runs those.
func parseAs(language syntax.LangVariant, script string) ([]*syntax.Stmt, error) {
	parser := syntax.NewParser(syntax.Variant(language))
	file, err := parser.Parse(shallowReader{strings.NewReader(script)}, "")
	if file == nil || errors.Is(err, ErrTooBig) {
		return nil, err
	}
	if err == nil {
		return file.Stmts, nil
	}
	// The last statement may be cut short, with holes in its tree.
	whole := max(0, len(file.Stmts)-1)
	return slices.Clip(file.Stmts[:whole]), err
}

// shallowReader stops the parser, which has no limit of its own, once it has recursed too deep.
type shallowReader struct{ *strings.Reader }

func (r shallowReader) Read(buffer []byte) (int, error) {
	var frame [1]uintptr
	midway := r.Len() > 0 && int64(r.Len()) < r.Size()
	if midway && runtime.Callers(maxFrames, frame[:]) > 0 {
		return 0, ErrTooBig
	}
	return r.Reader.Read(buffer)
}
