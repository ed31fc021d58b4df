package engine

import (
	"strings"

	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/parser"
)

// control runs a statement about transactions or whole databases, which needs no binding. For any other it returns no verb.
func (t *task) control(parsed ast.Statement) (verb string, err error) {
	switch s := parsed.(type) {
	case *ast.Transaction:
		if s.Verb == "BEGIN" {
			return s.Verb, t.call.beginTransaction(s.ReadOnly)
		}
		return s.Verb, t.call.endTransaction(t, s.Verb == "COMMIT")
	case *ast.Attach:
		return "ATTACH", t.attach(s)
	case *ast.Detach:
		return "DETACH", locate(t.snapshot.Detach(s.Name.Name, s.IfExists), s.Name.Pos)
	case *ast.Use:
		return "USE", locate(t.snapshot.Use(s.Name.Path()...), s.Name.Pos)
	case *ast.Checkpoint:
		return "CHECKPOINT", locateName(t.snapshot.Checkpoint(s.Database.Name), s.Database.Pos)
	}
	return "", nil
}

func (t *task) attach(s *ast.Attach) error {
	readOnly, onConflict := false, schema.Fail
	for _, option := range s.Options {
		name, value := strings.ToUpper(option.Name.Name), strings.ToLower(strings.Trim(ast.Format(option.Value), "'"))
		on := value == "true" || value == "1"
		switch {
		case name != "READ_ONLY" && name != "READONLY" && name != "READ_WRITE":
			return sqlerr.At(option.Name.Pos, sqlerr.Unsupported, "ATTACH has no option %s, only READ_ONLY and READ_WRITE", name)
		case !on && value != "false" && value != "0":
			return sqlerr.At(option.Name.Pos, sqlerr.Usage, "%s is true or false", name)
		}
		readOnly = on != (name == "READ_WRITE")
	}
	if s.IfNotExists {
		onConflict = schema.Keep
	} else if s.OrReplace {
		onConflict = schema.Replace
	}
	return t.snapshot.Attach(s.Path, s.Name.Name, readOnly, onConflict)
}

// isSearchPath reports whether a setting is the connection's search path, by either of its names.
func isSearchPath(setting string) bool { return setting == "search_path" || setting == "schema" }

// setSearchPath takes schemas separated by commas.
func (t *task) setSearchPath(s *statement.Set) error {
	var paths [][]string
	for name := range strings.SplitSeq(s.Value, ",") {
		if strings.TrimSpace(name) != "" {
			paths = append(paths, parsePath(name))
		}
	}
	return locate(t.snapshot.SetSearchPath(paths), s.Pos)
}

// parsePath reads a name with any qualifiers. Text that is no such thing is taken for one name.
func parsePath(text string) []string {
	if statements, err := parser.Parse("USE " + text); err == nil && len(statements) == 1 {
		return statements[0].(*ast.Use).Name.Path()
	}
	return []string{text}
}
