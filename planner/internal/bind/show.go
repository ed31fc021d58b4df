package bind

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/planner/internal/build"
)

func (b *binder) show(node *ast.Show) relation {
	catalog := b.context.Catalog
	switch node.What {
	case ast.Databases:
		return b.listed("database_name", func(add addRow) {
			names := build.Each(catalog.Databases(), func(d schema.Database) string { return d.Name })
			for _, name := range slices.Sorted(slices.Values(names)) {
				if name != schema.TempDatabase {
					add(name)
				}
			}
		})
	case ast.Schemas:
		return b.listed("database_name schema_name current:bool", func(add addRow) {
			for _, s := range catalog.Objects(schema.SchemaKind) {
				if s.Name.Database != schema.TempDatabase {
					add(s.Name.Database, s.Name.Schema, s.Name == catalog.SearchPath()[0])
				}
			}
		})
	case ast.AllTables:
		return b.listed("database schema name column_names:list column_types:list temporary:bool", func(add addRow) {
			for _, r := range catalog.Relations() {
				spelled := build.Each(r.Columns, func(c schema.Column) string { return c.Type.String() })
				add(r.Database, r.Schema, r.Name, columnNames(&r.Definition), spelled, isTemporary(r))
			}
		})
	}
	return b.showTables(node.From)
}

// showTables lists those that need no qualifier, or those of one schema or database.
func (b *binder) showTables(from ast.Name) relation {
	catalog := b.context.Catalog
	shown := func(r *schema.Relation) bool { return catalog.Lookup(r.Name) == r }
	if from.Name != "" {
		place := b.place(ast.Name{At: from.At, Qualifiers: from.Path()}, false)
		whole := !sameName(place.Schema, from.Name)
		shown = func(r *schema.Relation) bool {
			return r.Database == place.Database && (whole || r.Schema == place.Schema)
		}
	}
	relations := slices.DeleteFunc(slices.Clone(catalog.Relations()), func(r *schema.Relation) bool { return !shown(r) })
	slices.SortStableFunc(relations, func(x, y *schema.Relation) int {
		return strings.Compare(strings.ToLower(x.Name), strings.ToLower(y.Name))
	})
	return b.listed("name", func(add addRow) {
		for _, r := range relations {
			add(r.Name)
		}
	})
}

func (e *env) tableInfo(named ast.Expr) relation {
	path := splitPath(e.constant(named, "a table's name", types.Varchar).Str)
	found := e.lookup(ast.Name{At: ast.At{Pos: named.Position()}, Qualifiers: path[:len(path)-1], Name: path[len(path)-1]})
	if found == nil {
		return standIn()
	}
	return e.listed("cid:int name type notnull:bool dflt_value pk:bool", func(add addRow) {
		for i, c := range found.Columns {
			add(i, c.Name, c.Type.String(), c.NotNull, c.Default, inPrimaryKey(&found.Definition, i))
		}
	})
}
