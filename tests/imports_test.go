package tests

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/gsql/gsql"

// mayImport gives, for each part of the project, the other parts that its code may import. Every
// part may import internal. The root package is ".".
var mayImport = map[string][]string{
	"cmd":          {".", "engine", "remote"},
	"remote":       {".", "engine"},
	"integrations": {".", "engine", "remote"},
	"tests":        {".", "engine", "exec", "exec/cpu", "exec/gpu", "exec/gpu/hal", "kernels", "planner", "parser", "catalog"},
	".":            {"engine"},
	"engine":       {"exec", "exec/cpu", "exec/gpu", "exec/gpu/hal", "planner", "parser", "catalog"},
	"exec/cpu":     {},
	"exec/gpu":     {"exec/gpu/hal", "kernels"},
	"exec/gpu/hal": {},
	"kernels":      {},
	"exec":         {},
	"planner":      {},
	"parser":       {},
	"catalog":      {},
	"internal":     {},
}

// onlyImporter gives the one part that may import each of these libraries.
var onlyImporter = map[string]string{
	"vitess.io/":                   "parser",
	"github.com/ebitengine/purego": "exec/gpu",
	"github.com/chzyer/readline":   "cmd",
	"github.com/minio/":            "remote",
}

func partOf(folder string) string {
	for ; folder != "."; folder = path.Dir(folder) {
		if _, found := mayImport[folder]; found {
			return folder
		}
		if path.Dir(folder) == "." {
			return folder
		}
	}
	return folder
}

func TestImportsPointDown(t *testing.T) {
	root, checked := os.DirFS(".."), 0
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && (entry.Name()[0] == '.' || entry.Name() == "testdata") {
			return fs.SkipDir
		}
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join("..", name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			checkImport(t, name, strings.Trim(spec.Path.Value, `"`))
			checked++
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}

func checkImport(t *testing.T, file, imported string) {
	t.Helper()
	from := partOf(path.Dir(file))
	allowed, known := mayImport[from]
	if !known {
		t.Errorf("%s is in no part of the layout", file)
	}
	if imported == "C" && from != "tests" && from != "integrations" {
		t.Errorf("%s uses cgo", file)
	}
	for library, owner := range onlyImporter {
		if strings.HasPrefix(imported, library) && from != owner {
			t.Errorf("%s imports %s, which only %s may", file, imported, owner)
		}
	}
	if rest, ours := strings.CutPrefix(imported, module); ours {
		if to := partOf(path.Clean("." + rest)); to != from && to != "internal" && !slices.Contains(allowed, to) {
			t.Errorf("%s imports %s, but %s may not import %s", file, imported, from, to)
		}
	}
}
