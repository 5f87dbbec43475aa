package decision

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestPackageDoesNoIOAndReadsNoClock(t *testing.T) {
	allowedImports := []string{
		"cmp", "context", "fmt", "maps", "slices", "strconv", "strings", "time",
		"api", "gate/internal/rowid", "internal/redact", "kernel", "match", "toolcall/need",
	}
	// Of these packages, only the listed names are free of I/O and of the clock.
	allowedNames := map[string][]string{
		"time": {"Time"}, "fmt": {"Errorf"}, "context": {"Context"}, "match": {"Matcher", "Query", "Suggestion"},
	}
	paths, err := filepath.Glob("*.go")
	if err != nil || len(paths) < 2 {
		t.Fatalf("found %d files: %v", len(paths), err)
	}
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range file.Imports {
			name := strings.TrimPrefix(strings.Trim(spec.Path.Value, `"`), "github.com/precedent/precedent/")
			if spec.Name != nil || !slices.Contains(allowedImports, name) {
				t.Errorf("%s imports %s", path, spec.Path.Value)
			}
		}
		for node := range ast.Preorder(file) {
			selector, ok := node.(*ast.SelectorExpr)
			if !ok {
				continue
			}
			qualifier, ok := selector.X.(*ast.Ident)
			if ok && allowedNames[qualifier.Name] != nil && !slices.Contains(allowedNames[qualifier.Name], selector.Sel.Name) {
				t.Errorf("%s uses %s.%s", path, qualifier.Name, selector.Sel.Name)
			}
		}
	}
}
