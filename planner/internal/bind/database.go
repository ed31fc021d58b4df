package bind

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/build"
)

// database spells a database's name as it was attached. No name means the current one.
func (b *binder) database(name ast.Ident) string {
	if name.Name == "" {
		return b.context.Catalog.SearchPath()[0].Database
	}
	return b.placeSchema(ast.Name{At: name.At, Qualifiers: []string{name.Name}, Name: schema.MainSchema}).Database
}

func (b *binder) copyDatabase(node *ast.CopyDatabase) statement.Statement {
	copied := &statement.CopyDatabase{From: b.database(node.From), To: b.database(node.To), Schema: node.Schema, Data: node.Data}
	if copied.From == copied.To {
		b.at(node.To).Fail(sqlerr.Usage, "a database cannot be copied into itself")
	}
	return copied
}

// readBackOptions are those of COPY TO that COPY FROM must be told too.
var readBackOptions = strings.Fields("header delimiter delim sep quote escape null nullstr dateformat date_format timestampformat timestamp_format")

func (e *env) export(node *ast.Export) statement.Statement {
	export := &statement.Export{Database: e.database(node.Database), Folder: node.Path, Options: node.Options}
	options := e.options(node.Options)
	format := strings.ToLower(cmp.Or(options["format"].Str, "csv"))
	if !slices.Contains([]string{"csv", "parquet", "json", "arrow"}, format) {
		e.at(node).Fail(sqlerr.Usage, "EXPORT DATABASE writes csv, parquet, json or arrow, not %q", format)
	}
	if _, given := options["partition_by"]; given {
		e.at(node).Fail(sqlerr.Usage, "EXPORT DATABASE writes one file for each table, and takes no PARTITION_BY")
	}
	export.Extension, export.LoadOptions = "."+format, "FORMAT "+format
	if export.Columnar = format == "parquet" || format == "arrow"; !export.Columnar {
		export.Extension += map[string]string{"gzip": ".gz", "zstd": ".zst"}[strings.ToLower(options["compression"].Str)]
	}
	written := slices.Clone(node.Options)
	if format == "csv" { // so that nothing is guessed from the contents
		export.LoadOptions += ", allow_quoted_nulls false"
		for _, usual := range [][2]string{{"header", "true"}, {"delimiter delim sep", ","}, {"quote", `"`}} {
			names := strings.Fields(usual[0])
			if !slices.ContainsFunc(written, func(option ast.NamedExpr) bool { return slices.Contains(names, option.Name.Name) }) {
				written = append(written, ast.NamedExpr{Name: ast.Ident{Name: names[0]}, Value: &ast.Literal{Kind: ast.String, Text: usual[1]}})
			}
		}
	}
	for _, option := range written {
		if slices.Contains(readBackOptions, option.Name.Name) {
			export.LoadOptions += ", " + option.Name.Name + " " + ast.Format(option.Value)
		}
	}
	return export
}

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

// catalogCalls are the scalar functions that read the catalog.
var catalogCalls = map[string]string{
	"nextval":          "Takes the next value of the sequence that is named",
	"currval":          "The value that the sequence last gave",
	"current_database": "The database in use",
	"current_catalog":  "The database in use",
	"current_schema":   "The schema in use",
}

func (e *env) catalogCall(node *ast.Call) *expr.Expr {
	switch {
	case node.Name == "nextval" || node.Name == "currval":
		return e.sequenceCall(node)
	case len(node.Args) > 0:
		return e.at(node).Fail(sqlerr.Type, "%s takes no arguments", node.Name)
	case node.Name == "current_schema":
		return coerce.Fixed(build.Text(e.context.Catalog.SearchPath()[0].Schema))
	}
	return coerce.Fixed(build.Text(e.context.Catalog.SearchPath()[0].Database))
}

func catalogEntries() (entries []scalar.Entry) {
	const category = "The catalog"
	for _, name := range slices.Sorted(maps.Keys(catalogCalls)) {
		entry := scalar.Describe(category, name, "", catalogCalls[name])
		if strings.HasSuffix(name, "val") {
			entry.Signatures, entry.CPUOnly = []scalar.Signature{"varchar"}, true
		}
		entries = append(entries, entry)
	}
	for _, name := range slices.Sorted(maps.Keys(listingFunctions)) {
		entries = append(entries, scalar.Describe(category, name, "", "In FROM: "+listingFunctions[name].doc))
	}
	return append(entries, scalar.Describe(category, "pragma_table_info", "varchar", "In FROM: the columns of one table or view"))
}
