package command

import (
	"strconv"
	"strings"

	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/lexer"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/parser/internal/query"
)

func (r reader) create(at ast.At) ast.Statement {
	r.Next()
	orReplace := r.Accept("or", "replace")
	temporary := r.Accept("temp") || r.Accept("temporary") || r.Accept("local", "temp") || r.Accept("local", "temporary")
	r.refusePersistentSecret()
	switch {
	case r.Accept("table"):
		table := &ast.CreateTable{At: at, OrReplace: orReplace, Temporary: temporary}
		table.IfNotExists, table.Name = r.ifNotExists(orReplace), r.Name()
		r.tableContents(table)
		return table
	case r.Accept("view"):
		view := &ast.CreateView{At: at, OrReplace: orReplace, Temporary: temporary}
		view.IfNotExists, view.Name, view.ColumnNames = r.ifNotExists(orReplace), r.Name(), r.Idents()
		r.Expect("as")
		start := r.Index()
		view.Query = query.Query(r.Cursor)
		view.Text = r.Source(start)
		return view
	case r.Accept("macro"), r.Accept("function"):
		return r.createMacro(&ast.CreateMacro{At: at, OrReplace: orReplace, Temporary: temporary})
	case r.Accept("sequence"):
		sequence := &ast.CreateSequence{At: at, OrReplace: orReplace, Temporary: temporary}
		sequence.IfNotExists, sequence.Name = r.ifNotExists(orReplace), r.Name()
		r.sequenceOptions(sequence)
		return sequence
	case r.Accept("secret"):
		return r.createSecret(&ast.CreateSecret{At: at, OrReplace: orReplace})
	case r.Accept("type"):
		return r.createType(&ast.CreateType{At: at, OrReplace: orReplace, Temporary: temporary})
	case !temporary && r.Accept("schema"):
		return &ast.CreateSchema{At: at, OrReplace: orReplace, IfNotExists: r.ifNotExists(orReplace), Name: r.Name()}
	case !orReplace && !temporary && (r.Is("index") || r.Is("unique", "index")):
		return r.createIndex(at)
	}
	r.refuseObject("CREATE")
	return nil
}

func (r reader) refuseObject(verb string) {
	if r.IsAny("schema", "sequence", "macro", "function", "type", "index", "database", "secret", "trigger", "materialized", "recursive") {
		r.Unsupported(verb + " " + strings.ToUpper(r.Peek().Key))
	}
	r.Unexpected("TABLE, VIEW or another kind of object")
}

var objectKinds = map[string]ast.ObjectKind{
	"table": ast.TableObject, "view": ast.ViewObject, "index": ast.IndexObject, "sequence": ast.SequenceObject,
	"schema": ast.SchemaObject, "macro": ast.MacroObject, "function": ast.MacroObject, "type": ast.TypeObject,
}

func (r reader) objectKind(verb string) ast.ObjectKind {
	kind, known := objectKinds[r.Peek().Key]
	if !known {
		r.refuseObject(verb)
	}
	if r.Next(); kind == ast.MacroObject {
		r.Accept("table")
	}
	return kind
}

func (r reader) ifNotExists(orReplace bool) bool {
	pos := r.Peek().Pos
	found := r.Accept("if", "not", "exists")
	if found && orReplace {
		r.Fail(pos, sqlerr.Syntax, "syntax error: OR REPLACE and IF NOT EXISTS cannot be used together")
	}
	return found
}

func (r reader) createIndex(at ast.At) ast.Statement {
	index := &ast.CreateIndex{At: at, Unique: r.Accept("unique")}
	r.Expect("index")
	index.IfNotExists, index.Name = r.ifNotExists(false), r.Ident()
	r.Expect("on")
	if index.Table = r.Name(); r.Accept("using") {
		r.Expect("art")
	}
	r.Parenthesized(func() {
		if index.Keys = append(index.Keys, query.Expr(r.Cursor)); !r.Accept("asc") {
			r.Accept("desc")
		}
	})
	if r.Is("where") {
		r.Unsupported("a partial index")
	}
	return index
}

func (r reader) sequenceOptions(sequence *ast.CreateSequence) {
	given := map[string]bool{}
	for !r.AtEnd() {
		no, option := r.Accept("no"), r.Peek()
		switch {
		case given[option.Key]:
			r.Fail(option.Pos, sqlerr.Syntax, "syntax error: %s is given twice", strings.ToUpper(option.Key))
		case r.Accept("cycle"):
			sequence.Cycle = !no
		case no && r.IsAny("minvalue", "maxvalue"):
			r.Next()
		case !no && (r.Accept("start", "with") || r.Accept("start")):
			sequence.Start = r.wholeNumber()
		case !no && (r.Accept("increment", "by") || r.Accept("increment")):
			sequence.Increment = r.wholeNumber()
		case r.Accept("minvalue"):
			sequence.Min = r.wholeNumber()
		case r.Accept("maxvalue"):
			sequence.Max = r.wholeNumber()
		default:
			r.Unexpected("START, INCREMENT, MINVALUE, MAXVALUE or CYCLE")
		}
		given[option.Key] = true
	}
}

func (r reader) wholeNumber() *int64 {
	sign := ""
	if r.IsAny("-", "+") {
		sign = r.Next().Text
	}
	number, err := strconv.ParseInt(sign+r.Peek().Text, 10, 64)
	if r.Peek().Kind != lexer.Number || err != nil {
		r.Unexpected("a whole number that fits BIGINT")
	}
	r.Next()
	return &number
}

func (r reader) drop(at ast.At) ast.Statement {
	r.Next()
	if r.refusePersistentSecret(); r.Accept("secret") || r.Accept("temporary", "secret") {
		return &ast.DropSecret{At: at, IfExists: r.Accept("if", "exists"), Name: r.Ident()}
	}
	drop := &ast.Drop{At: at, Kind: r.objectKind("DROP"), IfExists: r.Accept("if", "exists"), Name: r.Name()}
	if r.Is(",") {
		r.Unsupported("dropping several objects at once")
	}
	drop.Cascade = r.cascade()
	return drop
}

func (r reader) cascade() bool { return !r.Accept("restrict") && r.Accept("cascade") }

func (r reader) comment(at ast.At) ast.Statement {
	r.Expect("comment", "on")
	comment := &ast.Comment{At: at, Kind: ast.TableObject}
	if !r.Accept("column") {
		comment.Kind, comment.Name = r.objectKind("COMMENT ON"), r.Name()
	} else if name := r.Name(); len(name.Qualifiers) == 0 {
		r.Fail(name.Pos, sqlerr.Syntax, "syntax error: name the column with its table, as in trips.fare")
	} else {
		last := len(name.Qualifiers) - 1
		comment.Name = ast.Name{At: name.At, Qualifiers: name.Qualifiers[:last], Name: name.Qualifiers[last]}
		comment.Column = ast.Ident{At: name.At, Name: name.Name}
	}
	if r.Expect("is"); !r.Accept("null") {
		comment.Text = r.String("a comment")
	}
	return comment
}

func (r reader) analyze(at ast.At) ast.Statement {
	if r.Next().Key == "vacuum" {
		r.Refuse("full")
		r.Accept("analyze")
	}
	if r.AtEnd() {
		return &ast.Analyze{At: at}
	}
	return &ast.Analyze{At: at, Table: r.Name(), Columns: r.Idents()}
}
