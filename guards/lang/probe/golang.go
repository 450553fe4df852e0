package probe

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
)

// Go probes with go/parser. Results get names, so that a deferred call can change them whatever their types.
func Go() *Prober {
	return &Prober{Parse: parseGo, helper: goHelper, helperFile: "oac_probe.go"}
}

type goFile struct {
	positions *token.File
	outline   Outline
}

func parseGo(source []byte) (Outline, error) {
	if bytes.Contains(source, []byte("//go:build ignore")) {
		return Outline{}, errors.New("the file is in no package")
	}
	files := token.NewFileSet()
	tree, err := parser.ParseFile(files, "", source, parser.SkipObjectResolution)
	if err != nil {
		return Outline{}, err
	}
	f := goFile{positions: files.File(tree.Pos()), outline: Outline{Package: tree.Name.Name}}
	ast.Inspect(tree, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			f.addFunction(node.Name.Name, node.Type, node.Body)
			return false
		case *ast.FuncLit:
			f.addFunction("", node.Type, node.Body)
			return false
		}
		return true
	})
	return f.outline, nil
}

func (f *goFile) insert(at token.Pos, text string) Edit {
	return Edit{At: f.positions.Offset(at), Text: text}
}

func (f *goFile) add(kind Kind, name string, from, to token.Pos, edits ...Edit) {
	line := func(at token.Pos) int { return f.positions.PositionFor(at, false).Line }
	f.outline.Sites = append(f.outline.Sites, Site{Kind: kind, Name: name, First: line(from), Last: line(to), Edits: edits})
}

func (f *goFile) addFunction(name string, signature *ast.FuncType, body *ast.BlockStmt) {
	if body == nil {
		return
	}
	results, edits := f.nameResults(signature.Results)
	start := body.Lbrace + 1
	f.add(Entry, name, signature.Pos(), body.Rbrace, append(edits, f.insert(start, " if oacRan(@ID@) { return };"))...)
	if len(results) > 0 {
		deferred := " defer oacResult(@ID@, &" + strings.Join(results, ", &") + ");"
		f.add(Result, name, signature.Pos(), body.Rbrace, f.insert(start, deferred))
	}
	ast.Inspect(body, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.BlockStmt:
			f.addStatements(node.List)
		case *ast.CaseClause:
			f.addStatements(node.Body)
		case *ast.CommClause:
			f.addStatements(node.Body)
		}
		return true
	})
}

// nameResults gives each result a name that is not the blank one.
func (f *goFile) nameResults(results *ast.FieldList) (names []string, edits []Edit) {
	if results == nil {
		return nil, nil
	}
	newName := func() string {
		names = append(names, fmt.Sprint("oacResult", len(names)))
		return names[len(names)-1]
	}
	bare := !results.Opening.IsValid()
	if bare {
		edits = append(edits, f.insert(results.Pos(), "("))
	}
	for _, field := range results.List {
		if len(field.Names) == 0 {
			edits = append(edits, f.insert(field.Pos(), newName()+" "))
		}
		for _, name := range field.Names {
			if name.Name != "_" {
				names = append(names, name.Name)
				continue
			}
			edits = append(edits, Edit{At: f.positions.Offset(name.Pos()), Remove: 1, Text: newName()})
		}
	}
	if bare {
		edits = append(edits, f.insert(results.End(), ")"))
	}
	return names, edits
}

func (f *goFile) addStatements(statements []ast.Stmt) {
	for _, statement := range statements {
		switch statement.(type) {
		case *ast.CaseClause, *ast.CommClause, *ast.LabeledStmt, *ast.EmptyStmt:
		default:
			f.add(Statement, "", statement.Pos(), statement.Pos(), f.insert(statement.Pos(), "oacRan(@ID@); "))
		}
	}
}
