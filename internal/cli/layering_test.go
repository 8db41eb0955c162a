package cli_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"testing"
)

func TestCommandsDoNotAccessStorage(t *testing.T) {
	paths, err := filepath.Glob("*.go")
	requireNoError(t, err)

	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}

		fileSet := token.NewFileSet()
		file, err := parser.ParseFile(fileSet, path, nil, parser.SkipObjectResolution)
		requireNoError(t, err)

		for _, spec := range file.Imports {
			if strings.Contains(spec.Path.Value, "/internal/storage") {
				t.Errorf("%s imports %s, expected it to call a service", path, spec.Path.Value)
			}
		}

		for _, selector := range findStoreFieldAccesses(file) {
			t.Errorf("%s accesses a Store field, expected it to call a service", fileSet.Position(selector.Pos()))
		}
	}
}

// findStoreFieldAccesses returns each expression x.Store that is not a method call, such as atomic.Value's.
func findStoreFieldAccesses(file *ast.File) []*ast.SelectorExpr {
	var accesses []*ast.SelectorExpr
	isCalled := map[ast.Expr]bool{}

	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.CallExpr:
			isCalled[node.Fun] = true
		case *ast.SelectorExpr:
			if node.Sel.Name == "Store" && !isCalled[node] {
				accesses = append(accesses, node)
			}
		}
	}

	return accesses
}
