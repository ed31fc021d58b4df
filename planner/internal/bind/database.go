package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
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
