package engine

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/lexer"
	"github.com/gsql/gsql/internal/sql/settings"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// The scripts of an exported database, which DuckDB reads and writes too.
const schemaScript, loadScript = "schema.sql", "load.sql"

// contents is what one database holds, each thing after those that it may need.
type contents struct {
	objects   []*schema.Object
	relations []*schema.Relation
}

func (t *task) contents(database string) (held contents) {
	for _, kind := range []schema.Kind{schema.SchemaKind, schema.TypeKind, schema.SequenceKind, schema.MacroKind} {
		for _, object := range t.snapshot.Objects(kind) {
			if object.Name.Database == database && (kind != schema.SchemaKind || object.Name.Schema != schema.MainSchema) {
				held.objects = append(held.objects, object)
			}
		}
	}
	listed := map[schema.Name]bool{}
	var list func(*schema.Relation)
	list = func(relation *schema.Relation) {
		if relation == nil || relation.Database != database || listed[relation.FullName()] {
			return
		}
		listed[relation.FullName()] = true
		parsed, _ := parse(t.ctx, relation.Query) // nothing, for a table
		for _, query := range parsed {
			ast.Inspect(query, func(node ast.Node) bool {
				if name, ok := node.(*ast.TableName); ok {
					list(t.snapshot.Within(relation.FullName()).Lookup(name.Path()...))
				}
				return true
			})
		}
		held.relations = append(held.relations, relation)
	}
	for _, relation := range t.snapshot.Relations() {
		list(relation)
	}
	return held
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
	head := "CREATE " + strings.ToUpper(string(object.Kind)) + " "
	return strings.Replace(strings.TrimSuffix(object.SQL, ";"), head+lexer.QuoteName(object.Name.Name), head+object.Name.SQL(), 1) + ";"
}

func relationSQL(relation *schema.Relation) string {
	bare := relation.Definition
	if bare.IsView() {
		bare.Columns = nil // its query names them, and may by now give others
	}
	return strings.Join(append([]string{bare.CreateSQL()}, relation.Additions()...), "\n")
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

// step runs a statement as a part of the cursor's own.
func (c *Cursor) step(parsed ast.Statement) error {
	c.task.config.settings.Device = settings.CPU // to start again after the GPU failed would undo the earlier steps
	part := &Cursor{task: c.task, started: c.started, parsed: parsed}
	err := part.execute()
	if err == nil && part.stream != nil {
		_, err = count(part.stream)
	}
	if part.running != nil {
		part.running.Close()
	}
	c.stats.Rows += part.stats.Rows
	if failed, ok := errors.AsType[*sqlerr.Error](err); ok { // a place within the step is not one in the user's text
		moved := *failed
		moved.Pos = c.parsed.Position()
		return &moved
	}
	return err
}

// unfinished stands in for the schema while files are being replaced, so that no mixture of two exports can be imported.
const unfinished = "SELECT error('this export was not finished');\n"

func (c *Cursor) export(s *statement.Export) error {
	t := c.task
	if err := t.snapshot.MakeFolder(s.Folder); err != nil {
		return err
	}
	held := t.contents(s.Database)
	var definitions, loads strings.Builder
	for _, object := range held.objects {
		fmt.Fprintln(&definitions, objectSQL(object))
	}
	taken := map[string]bool{}
	for _, relation := range held.relations {
		if fmt.Fprintln(&definitions, relationSQL(relation)); relation.IsView() {
			continue
		}
		path := filepath.Join(s.Folder, fileStem(relation.FullName(), taken)+s.Extension)
		if err := c.step(&ast.CopyTo{Query: givenColumns(relation, s.Columnar), Path: &ast.Literal{Kind: ast.String, Text: path}, Options: s.Options}); err != nil {
			return err
		}
		if loads.Len() == 0 { // not sooner, or a bad option would spoil an earlier export
			if err := t.snapshot.WriteText(filepath.Join(s.Folder, schemaScript), unfinished); err != nil {
				return err
			}
		}
		fmt.Fprintf(&loads, "COPY %s FROM %s (%s);\n", relation.FullName().SQL(), lexer.QuoteString(path), s.LoadOptions)
	}
	if err := t.snapshot.WriteText(filepath.Join(s.Folder, loadScript), loads.String()); err != nil {
		return err
	}
	return t.snapshot.WriteText(filepath.Join(s.Folder, schemaScript), definitions.String())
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
