package engine

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/ast"
)

// content is one thing that a database holds. One of its fields is nil.
type content struct {
	object   *schema.Object
	relation *schema.Relation
}

// contents lists what a database holds, each thing after those that it names.
func (t *task) contents(database string) []content {
	l := &lister{task: t, database: database, macros: map[string][]*schema.Object{}, seen: map[content]bool{}}
	for _, kind := range []schema.Kind{schema.SchemaKind, schema.TypeKind, schema.SequenceKind} {
		for _, object := range t.snapshot.Objects(kind) {
			if kind != schema.SchemaKind || object.Name.Schema != schema.MainSchema {
				l.addObject(object)
			}
		}
	}
	macros := t.snapshot.Objects(schema.MacroKind)
	for _, macro := range macros {
		name := strings.ToLower(macro.Name.Name)
		l.macros[name] = append(l.macros[name], macro)
	}
	for _, relation := range t.snapshot.Relations() {
		l.addRelation(relation)
	}
	for _, macro := range macros {
		l.addObject(macro)
	}
	return l.listed
}

type lister struct {
	*task
	database string
	macros   map[string][]*schema.Object // by bare name, since where a call leads can depend on who makes it
	seen     map[content]bool
	listed   []content
}

func (l *lister) addObject(object *schema.Object) {
	l.add(content{object: object}, object.Name, object.SQL, nil)
}

func (l *lister) addRelation(relation *schema.Relation) {
	if relation != nil {
		l.add(content{relation: relation}, relation.FullName(), relation.Query, relation.Needs)
	}
}

func (l *lister) add(each content, name schema.Name, sql string, needs []schema.Need) {
	if name.Database != l.database || l.seen[each] {
		return
	}
	l.seen[each] = true
	for _, need := range needs {
		if object := l.snapshot.LookupObject(need.Kind, need.Name.Path()...); object != nil {
			l.addObject(object)
		}
	}
	statements, _ := parse(l.ctx, sql) // none, unless it is a view or a macro
	for _, parsed := range statements {
		l.addNamed(parsed, name)
	}
	l.listed = append(l.listed, each)
}

// addNamed adds the tables, views and macros that the text of a definition names.
func (l *lister) addNamed(text ast.Node, home schema.Name) {
	ast.Inspect(text, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CreateMacro:
			for _, form := range node.Overloads {
				l.addNamed(form.Body, home)
				for _, parameter := range form.Parameters {
					if parameter.Default != nil {
						l.addNamed(parameter.Default, home)
					}
				}
			}
		case *ast.TableName:
			l.addRelation(l.snapshot.Within(home).Lookup(node.Path()...))
		case *ast.Call:
			for _, macro := range l.macros[strings.ToLower(node.Name)] {
				l.addObject(macro)
			}
		}
		return true
	})
}

// resumed is a sequence that starts where another has got to. If that is used up, the start must be drawn and dropped.
func resumed(object *schema.Object) (sequence schema.Sequence, usedUp bool) {
	sequence = object.Sequence
	next, found := object.Counter.Upcoming()
	switch {
	case found:
		sequence.Start = next
	case sequence.Increment > 0:
		sequence.Start = sequence.Max
	default:
		sequence.Start = sequence.Min
	}
	return sequence, !found
}

// outgrowsColumnarFiles reports a type of which Parquet and Arrow hold only some values.
func outgrowsColumnarFiles(t types.Type) bool {
	return t.ID == types.IntervalID || t.ID == types.HugeIntID ||
		slices.ContainsFunc(t.Fields, func(field types.Field) bool { return outgrowsColumnarFiles(field.Type) })
}

// givenColumns selects the columns of a table that are not generated. For a columnar file, it makes text of those that
// might not fit.
func givenColumns(table *schema.Relation, columnar bool) *ast.Query {
	body := &ast.Select{From: &ast.TableName{Name: astName(table.FullName())}}
	for _, ordinal := range table.Given() {
		column := table.Columns[ordinal]
		item := ast.SelectItem{Expr: &ast.Column{Parts: []string{column.Name}}, Alias: ast.Ident{Name: column.Name}}
		if columnar && outgrowsColumnarFiles(column.Type) {
			item.Expr = &ast.Cast{Operand: item.Expr, Type: types.Varchar}
		}
		body.Items = append(body.Items, item)
	}
	return &ast.Query{Body: body}
}

func astName(name schema.Name) ast.Name {
	return ast.Name{Qualifiers: []string{name.Database, name.Schema}, Name: name.Name}
}
