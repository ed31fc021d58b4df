package command

import (
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/parser/internal/query"
	"github.com/gsql/gsql/parser/internal/typename"
)

func (r reader) alter(at ast.At) ast.Statement {
	if r.Next(); !r.IsAny("table", "view") {
		r.refuseObject("ALTER")
	}
	alter := &ast.Alter{At: at, Kind: r.objectKind("ALTER"), IfExists: r.Accept("if", "exists"), Name: r.Name()}
	switch {
	case r.Accept("rename", "to"):
		alter.Action, alter.NewName = ast.Rename, r.Ident()
	case alter.Kind == ast.ViewObject:
		r.Unexpected("RENAME TO")
	case r.Accept("rename"):
		r.Accept("column")
		alter.Action, alter.Column, alter.Field = ast.RenameColumn, r.Ident(), r.fieldPath()
		r.Expect("to")
		alter.NewName = r.Ident()
	case r.Accept("add"):
		r.Accept("column")
		if alter.Action, alter.Optional = ast.AddElement, r.ifNotExists(false); r.Ahead(1).Key == "." {
			r.addedField(alter)
		} else {
			r.tableElement(&alter.Added)
		}
	case r.Is("drop", "constraint"):
		r.Unsupported("DROP CONSTRAINT")
	case r.Accept("drop"):
		r.Accept("column")
		alter.Action, alter.Optional = ast.DropColumn, r.Accept("if", "exists")
		alter.Column, alter.Field, alter.Cascade = r.Ident(), r.fieldPath(), r.cascade()
	case r.Accept("alter"):
		r.Accept("column")
		alter.Column = r.Ident()
		r.columnChange(alter)
	default:
		r.Unexpected("ADD, DROP, ALTER or RENAME")
	}
	if r.Is(",") {
		r.Unsupported("more than one change in an ALTER")
	}
	return alter
}

func (r reader) fieldPath() (path []string) {
	for r.Accept(".") {
		path = append(path, r.Label().Name)
	}
	return path
}

func (r reader) addedField(alter *ast.Alter) {
	if alter.Column, alter.Field = r.Ident(), r.fieldPath(); alter.Field == nil {
		return
	}
	name := ast.Ident{At: alter.Column.At, Name: alter.Field[len(alter.Field)-1]}
	alter.Added.Columns = []ast.ColumnDefinition{{Name: name, Type: typename.Read(r.Cursor), Default: r.exprAfter("default")}}
}

func (r reader) columnChange(alter *ast.Alter) {
	switch {
	case r.Accept("set", "default"):
		alter.Action, alter.Value = ast.SetDefault, query.Expr(r.Cursor)
	case r.Accept("drop", "default"):
		alter.Action = ast.SetDefault
	case r.Accept("set", "not", "null"):
		alter.Action = ast.SetNotNull
	case r.Accept("drop", "not", "null"):
		alter.Action = ast.DropNotNull
	case r.Accept("type") || r.Accept("set", "type") || r.Accept("set", "data", "type"):
		if alter.Action, alter.Untyped = ast.SetType, r.Is("using"); !alter.Untyped {
			alter.Type = typename.Read(r.Cursor)
		}
		alter.Value = r.exprAfter("using")
	default:
		r.Unexpected("TYPE, SET or DROP")
	}
}
