package bind

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/planner/internal/build"
)

// listing is a table of what the catalog holds. It has the columns of DuckDB's that mean something here.
type listing struct {
	columns string // names, each with :type unless it is a VARCHAR
	doc     string
	rows    func(b *binder, add addRow)
}

// addRow takes strings, booleans, integers and lists of strings. An empty string is NULL, as nil is.
type addRow func(cells ...any)

const relationPlace = "database_name schema_name table_name "

// listingFunctions may be called in FROM, or named there as tables.
var listingFunctions = map[string]listing{
	"duckdb_databases": {"database_name path internal:bool readonly:bool", "the attached databases", func(b *binder, add addRow) {
		for _, d := range b.context.Catalog.Databases() {
			add(d.Name, d.Path, d.Name == schema.TempDatabase, d.ReadOnly)
		}
	}},
	"duckdb_schemas": {"database_name schema_name internal:bool", "the schemas", func(b *binder, add addRow) {
		for _, s := range b.context.Catalog.Objects(schema.SchemaKind) {
			add(s.Name.Database, s.Name.Schema, s.Name.Schema == schema.MainSchema)
		}
	}},
	"duckdb_tables": {
		relationPlace + "comment internal:bool temporary:bool has_primary_key:bool estimated_size:bigint column_count:bigint " +
			"index_count:bigint check_constraint_count:bigint sql",
		"the tables, with their row counts and their SQL", func(b *binder, add addRow) {
			for _, r := range b.relations(schema.TableKind) {
				rows, _ := r.Table.Rows()
				keyed := slices.ContainsFunc(r.Keys, func(key schema.Key) bool { return key.Primary })
				add(r.Database, r.Schema, r.Name, r.Comment, false, isTemporary(r), keyed, rows, len(r.Columns), len(r.Keys)+len(r.Indexes), len(r.Checks), r.CreateSQL())
			}
		}},
	"duckdb_views": {"database_name schema_name view_name comment internal:bool temporary:bool column_count:bigint sql", "the views", func(b *binder, add addRow) {
		for _, r := range b.relations(schema.ViewKind) {
			add(r.Database, r.Schema, r.Name, r.Comment, false, isTemporary(r), len(r.Columns), r.CreateSQL())
		}
	}},
	"duckdb_columns": {
		relationPlace + "column_name column_index:int comment internal:bool column_default is_nullable:bool data_type is_generated:bool generation_expression",
		"the columns of tables and views", func(b *binder, add addRow) {
			for _, r := range b.context.Catalog.Relations() {
				for i, c := range r.Columns {
					add(r.Database, r.Schema, r.Name, c.Name, i+1, c.Comment, false, c.Default, !c.NotNull, c.Type.String(), c.Generated != "", c.Generated)
				}
			}
		}},
	"duckdb_constraints": {
		relationPlace + "constraint_type constraint_text expression constraint_column_names:list", "the keys, checks and NOT NULLs", listConstraints,
	},
	"duckdb_indexes": {"database_name schema_name index_name table_name is_unique:bool is_primary:bool sql", "the indexes", func(b *binder, add addRow) {
		for _, r := range b.relations(schema.TableKind) {
			for _, index := range r.AllIndexes() {
				add(r.Database, r.Schema, index.Name, r.Name, index.Unique, false, index.SQL)
			}
		}
	}},
	"duckdb_sequences": {
		"database_name schema_name sequence_name temporary:bool start_value:bigint min_value:bigint max_value:bigint " +
			"increment_by:bigint cycle:bool last_value:bigint sql",
		"the sequences", func(b *binder, add addRow) {
			for _, o := range b.context.Catalog.Objects(schema.SequenceKind) {
				var last any
				if drawn, found := o.Counter.Last(); found {
					last = drawn
				}
				n, s := o.Name, o.Sequence
				add(n.Database, n.Schema, n.Name, n.Database == schema.TempDatabase, s.Start, s.Min, s.Max, s.Increment, s.Cycle, last, s.CreateSQL(n))
			}
		}},
}

// standardListings are only named as tables.
var standardListings = map[string]listing{
	"information_schema.schemata": {columns: "catalog_name schema_name", rows: func(b *binder, add addRow) {
		for _, s := range b.context.Catalog.Objects(schema.SchemaKind) {
			add(s.Name.Database, s.Name.Schema)
		}
	}},
	"information_schema.tables": {columns: "table_catalog table_schema table_name table_type", rows: func(b *binder, add addRow) {
		for _, r := range b.context.Catalog.Relations() {
			kind := "BASE TABLE"
			if r.IsView() {
				kind = "VIEW"
			} else if isTemporary(r) {
				kind = "LOCAL TEMPORARY"
			}
			add(r.Database, r.Schema, r.Name, kind)
		}
	}},
	"information_schema.columns": {
		columns: "table_catalog table_schema table_name column_name ordinal_position:int column_default is_nullable data_type",
		rows: func(b *binder, add addRow) {
			for _, r := range b.context.Catalog.Relations() {
				for i, c := range r.Columns {
					add(r.Database, r.Schema, r.Name, c.Name, i+1, c.Default, nullability(c), c.Type.String())
				}
			}
		}},
	"sqlite_master": {columns: "type name tbl_name rootpage:int sql", rows: func(b *binder, add addRow) {
		for _, r := range b.context.Catalog.Relations() {
			add(string(r.Kind()), r.Name, r.Name, 0, r.CreateSQL())
			for _, index := range r.AllIndexes() {
				add("index", index.Name, r.Name, 0, index.SQL)
			}
		}
	}},
}

func listConstraints(b *binder, add addRow) {
	for _, r := range b.relations(schema.TableKind) {
		constraint := func(kind, text, condition string, ordinals []int) {
			add(r.Database, r.Schema, r.Name, kind, text, condition, build.Each(ordinals, func(i int) string { return r.Columns[i].Name }))
		}
		for _, key := range r.Keys {
			if key.Index == "" {
				constraint(key.Kind(), key.Kind()+r.ColumnList(key.Ordinals), "", key.Ordinals)
			}
		}
		for _, check := range r.Checks {
			constraint("CHECK", "CHECK("+check+")", check, b.reads(ast.At{}, &r.Definition, check))
		}
		for i, c := range r.Columns {
			if c.NotNull {
				constraint("NOT NULL", "NOT NULL", "", []int{i})
			}
		}
	}
}

func isTemporary(r *schema.Relation) bool { return r.Database == schema.TempDatabase }

func (b *binder) relations(kind schema.Kind) []*schema.Relation {
	return slices.DeleteFunc(slices.Clone(b.context.Catalog.Relations()), func(r *schema.Relation) bool { return r.Kind() != kind })
}

var listedTypes = map[string]types.Type{"": types.Varchar, "bool": types.Boolean, "int": types.Integer, "bigint": types.BigInt, "list": types.List(types.Varchar)}

// listed makes constant rows. Columns is spelled as a listing's is.
func (b *binder) listed(columns string, fill func(addRow)) relation {
	rows := &plan.Values{}
	for spelled := range strings.FieldsSeq(columns) {
		name, kind, _ := strings.Cut(spelled, ":")
		rows.Columns = append(rows.Columns, b.ids.New(name, listedTypes[kind]))
	}
	fill(func(cells ...any) {
		row := make([]*expr.Expr, len(cells))
		for i, cell := range cells {
			row[i] = listedCell(cell, rows.Columns[i].Type)
		}
		rows.Data = append(rows.Data, row)
	})
	return relationOf(rows)
}

func listedCell(cell any, t types.Type) *expr.Expr {
	switch cell := cell.(type) {
	case bool:
		return build.Bool(cell)
	case int:
		return build.Int(t, int64(cell))
	case int64:
		return build.Int(t, cell)
	case []string:
		return expr.Const(value.Value{Type: t, Children: build.Each(cell, value.Varchar)})
	case string:
		if cell != "" {
			return build.Text(cell)
		}
	}
	return build.Null(t)
}

func (b *binder) catalogListing(l listing) relation {
	return b.listed(l.columns, func(add addRow) { l.rows(b, add) })
}

// findListing takes a name with any qualifiers.
func findListing(dotted string) (listing, bool) {
	if found, ok := listingFunctions[strings.ToLower(dotted)]; ok {
		return found, true
	}
	found, ok := standardListings[strings.ToLower(dotted)]
	return found, ok
}
