package engine

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/lexer"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// The scripts of an exported database, which DuckDB reads and writes too.
const schemaScript, loadScript = "schema.sql", "load.sql"

func objectSQL(object *schema.Object) string {
	switch object.Kind {
	case schema.SchemaKind:
		return "CREATE SCHEMA " + lexer.QuoteName(object.Name.Schema) + ";"
	case schema.TypeKind:
		return "CREATE TYPE " + object.Name.SQL() + " AS " + ast.FormatType(object.Type) + ";"
	case schema.SequenceKind:
		sequence, usedUp := resumed(object)
		if usedUp {
			return sequence.CreateSQL(object.Name) + "\nSELECT nextval(" + lexer.QuoteString(object.Name.SQL()) + ");"
		}
		return sequence.CreateSQL(object.Name)
	}
	return object.SQL + ";"
}

func relationSQL(relation *schema.Relation) string {
	bare := relation.Definition
	if bare.IsView() {
		bare.Columns = nil // its query names them, and may by now give others
	}
	return strings.Join(append([]string{bare.CreateSQL()}, relation.Additions()...), "\n")
}

func (c *Cursor) export(s *statement.Export) error {
	return c.task.snapshot.WriteTogether(s.Folder, func() error { return c.writeExport(s) })
}

// writeExport writes the schema last, since without it nothing can be imported.
func (c *Cursor) writeExport(s *statement.Export) error {
	t := c.task
	var definitions, loads strings.Builder
	taken := map[string]bool{}
	for _, each := range t.contents(s.Database) {
		if each.object != nil {
			fmt.Fprintln(&definitions, objectSQL(each.object))
			continue
		}
		relation := each.relation
		if fmt.Fprintln(&definitions, relationSQL(relation)); relation.IsView() {
			continue
		}
		path := vfs.Join(s.Folder, fileStem(relation.FullName(), taken)+s.Extension)
		if err := c.step(&ast.CopyTo{Query: givenColumns(relation, s.Columnar), Path: &ast.Literal{Kind: ast.String, Text: path}, Options: s.Options}); err != nil {
			return err
		}
		fmt.Fprintf(&loads, "COPY %s FROM %s (%s);\n", relation.FullName().SQL(), lexer.QuoteString(path), s.LoadOptions)
	}
	if err := t.snapshot.WriteText(vfs.Join(s.Folder, loadScript), loads.String()); err != nil {
		return err
	}
	return t.snapshot.WriteText(vfs.Join(s.Folder, schemaScript), definitions.String())
}

// fileStem names a table's file in letters and digits alone, so that no table's name can lead out of the folder.
func fileStem(name schema.Name, taken map[string]bool) string {
	const longest = 100
	plain := strings.Map(func(char rune) rune {
		if char >= 'a' && char <= 'z' || char >= '0' && char <= '9' {
			return char
		}
		return '_'
	}, strings.ToLower(strings.TrimPrefix(name.Schema+"."+name.Name, schema.MainSchema+".")))
	plain = plain[:min(len(plain), longest)]
	stem := plain
	for n := 1; taken[stem]; n++ {
		stem = plain + "_" + strconv.Itoa(n)
	}
	taken[stem] = true
	return stem
}
