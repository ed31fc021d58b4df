package command

import (
	"strings"

	"github.com/gsql/gsql/internal/sql/ast"
)

var transactionSynonyms = map[string]string{"start": "begin", "end": "commit", "abort": "rollback"}

func (r reader) transaction(at ast.At) ast.Statement {
	verb := r.Next().Key
	if usual, found := transactionSynonyms[verb]; found {
		verb = usual
	}
	if !r.Accept("transaction") {
		r.Accept("work")
	}
	if verb == "rollback" && r.Is("to") {
		r.Unsupported("SAVEPOINT")
	}
	readOnly := verb == "begin" && !r.Accept("read", "write") && r.Accept("read", "only")
	return &ast.Transaction{At: at, Verb: strings.ToUpper(verb), ReadOnly: readOnly}
}

func (r reader) attach(at ast.At) ast.Statement {
	r.Next()
	attach := &ast.Attach{At: at, OrReplace: r.Accept("or", "replace")}
	r.Accept("database")
	attach.IfNotExists = r.ifNotExists(attach.OrReplace)
	r.Accept("database")
	if attach.Path = r.String("a path"); r.Accept("as") {
		attach.Name = r.Label()
	}
	if r.Is("(") {
		attach.Options = r.copyOptions()
	}
	return attach
}

func (r reader) detach(at ast.At) ast.Statement {
	r.Next()
	r.Accept("database")
	return &ast.Detach{At: at, IfExists: r.Accept("if", "exists"), Name: r.Label()}
}

func (r reader) checkpoint(at ast.At) ast.Statement {
	r.Accept("force")
	if r.Expect("checkpoint"); r.AtEnd() {
		return &ast.Checkpoint{At: at}
	}
	return &ast.Checkpoint{At: at, Database: r.Ident()}
}

func (r reader) copyDatabase(at ast.At) ast.Statement {
	copied := &ast.CopyDatabase{At: at, From: r.Ident()}
	r.Expect("to")
	copied.To = r.Ident()
	copied.Schema = !r.Accept("(", "data", ")")
	copied.Data = !copied.Schema || !r.Accept("(", "schema", ")")
	return copied
}

func (r reader) export(at ast.At) ast.Statement {
	r.Expect("export", "database")
	export := &ast.Export{At: at}
	if r.Peek().IsName() {
		export.Database = r.Ident()
		r.Expect("to")
	}
	export.Path, export.Options = r.String("a folder's path"), r.copyOptions()
	return export
}

// pragma takes only those that list things, which are other spellings of queries.
func (r reader) pragma(at ast.At) ast.Statement {
	switch r.Next(); {
	case r.Accept("show_tables"):
		return &ast.Query{At: at, Body: &ast.Show{At: at, What: ast.Tables}}
	case r.Accept("table_info", "("):
		name := r.Label()
		r.Expect(")")
		call := &ast.Call{At: at, Name: "pragma_table_info", Args: []ast.Expr{&ast.Literal{At: name.At, Kind: ast.String, Text: name.Name}}}
		return selectFrom(at, &ast.TableFunction{At: at, Call: call}, nil)
	}
	r.Unsupported("PRAGMA " + r.Peek().Text)
	r.Hint("SET changes a setting.")
	return nil
}
