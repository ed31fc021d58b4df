package bind

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/build"
)

// mostLabels keeps an ENUM small enough to be spelled out in each table's definition, and handed to each kernel.
const mostLabels = 1 << 20

// createType names a type. Tables keep the type itself, so they outlive the name.
func (e *env) createType(node *ast.CreateType) statement.Statement {
	if _, taken := types.Named(strings.ToLower(node.Name.Name)); taken {
		e.at(node.Name).Fail(sqlerr.Name, "type %q is built in", node.Name.Name)
	}
	object := schema.Object{Kind: schema.TypeKind, Name: e.place(node.Name, node.Temporary)}
	if node.Labels != nil {
		object.Type = e.selectedEnum(node.Labels)
	} else {
		object.Type = e.resolved(node.Name, node.Type)
	}
	return &statement.Define{Object: object, OnConflict: onConflict(node.OrReplace, node.IfNotExists), Pos: node.Name.Pos}
}

// selectedEnum has the values of a query as its labels, in the order in which they first appear, and without NULL.
func (e *env) selectedEnum(query *ast.Query) types.Type {
	rows := e.query(query)
	if len(rows.columns) != 1 {
		e.at(query).Fail(sqlerr.Type, "the query of an ENUM must have one column")
		return types.Null
	}
	rows.columns[0].value = e.Cast(rows.columns[0].read(), types.Varchar)
	selected := e.compute(query, "an ENUM", rows, mostLabels+1)
	if len(selected) > mostLabels {
		e.at(query).FailHint("SELECT DISTINCT may give fewer.", sqlerr.Resource, "the query of an ENUM can have at most %d rows", mostLabels)
	}
	var labels []string
	seen := map[string]bool{}
	for _, row := range selected {
		if label := row[0].Str; !row[0].Null && !seen[label] {
			labels, seen[label] = append(labels, label), true
		}
	}
	enum, _ := types.Enum(labels) // none repeats
	return enum
}

// resolved is a type as it was written, with the names of users' types looked up.
func (b *binder) resolved(site ast.Node, written types.Type) types.Type {
	t, err := b.lookUpType(written)
	if err != nil {
		b.at(site).Adopt(err)
		return types.Integer
	}
	return t
}

func (b *binder) parseType(name string) (types.Type, error) {
	written, err := b.context.ParseType(name)
	if err != nil {
		return written, err
	}
	return b.lookUpType(written)
}

func (b *binder) lookUpType(t types.Type) (_ types.Type, err error) {
	if t.ID == types.NamedID {
		if found := b.context.Catalog.LookupObject(schema.TypeKind, t.Path()...); found != nil {
			b.use(found)
			return found.Type, nil
		}
		missing := sqlerr.New(sqlerr.Name, "type %q does not exist", t)
		own := build.Each(b.context.Catalog.Objects(schema.TypeKind), func(o *schema.Object) string { return o.Name.Name })
		missing.Hint = scalar.Near(t.String(), append(own, types.Names()...))
		return t, missing
	}
	t.Fields = slices.Clone(t.Fields)
	for i := 0; i < len(t.Fields) && err == nil; i++ {
		t.Fields[i].Type, err = b.lookUpType(t.Fields[i].Type)
	}
	return t, err
}
