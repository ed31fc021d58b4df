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
	case schema.SequenceKind:
		sequence, usedUp := resumed(object)
		if usedUp {
			return sequence.CreateSQL(object.Name) + "\nSELECT nextval(" + lexer.QuoteString(object.Name.SQL()) + ");"
		}
		return sequence.CreateSQL(object.Name)
	}
	return strings.TrimSuffix(object.SQL, ";") + ";"
}

// givenColumns selects the columns of a table that are not generated.
func givenColumns(table *schema.Relation) *ast.Query {
	body := &ast.Select{From: &ast.TableName{Name: astName(table.FullName())}}
	for _, ordinal := range table.Given() {
		body.Items = append(body.Items, ast.SelectItem{Expr: &ast.Column{Parts: []string{table.Columns[ordinal].Name}}})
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

// export writes the scripts last, so that a first export which fails leaves nothing that could be imported.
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
		if fmt.Fprintln(&definitions, relation.Script()); relation.IsView() {
			continue
		}
		path := filepath.Join(s.Folder, fileStem(relation.FullName(), taken)+s.Extension)
		if err := c.step(&ast.CopyTo{Query: givenColumns(relation), Path: &ast.Literal{Kind: ast.String, Text: path}, Options: s.Options}); err != nil {
			return err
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

func (c *Cursor) importDatabase(s *statement.Import) error {
	for _, script := range []string{schemaScript, loadScript} {
		path := filepath.Join(s.Folder, script)
		text, err := c.task.snapshot.ReadText(path)
		if err != nil {
			return err
		}
		statements, err := parse(c.task.ctx, text)
		if err != nil {
			return sqlerr.New(sqlerr.File, "cannot import %s: %w", path, err)
		}
		for _, parsed := range statements {
			if err := c.importStatement(s.Folder, parsed); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Cursor) importStatement(folder string, parsed ast.Statement) error {
	switch node := parsed.(type) {
	case *ast.CopyFrom: // the folder may have moved since
		if path, ok := node.Path.(*ast.Literal); ok {
			path.Text = filepath.Join(folder, filepath.Base(path.Text))
			return c.step(node)
		}
	case *ast.CreateView:
		err := c.step(node)
		if node.ColumnNames == nil || !sqlerr.Is(err, sqlerr.Name) && !sqlerr.Is(err, sqlerr.File) && !sqlerr.Is(err, sqlerr.Type) {
			return err
		}
		return c.task.keepBrokenView(node)
	case *ast.Query, *ast.Comment:
	default:
		if verb(parsed) != "CREATE" {
			return sqlerr.New(sqlerr.Unsupported, "cannot import %s: its scripts may only create and load things", folder)
		}
	}
	return c.step(parsed)
}

// keepBrokenView makes a view whose tables or files are gone, which must not stop a backup from being restored.
func (t *task) keepBrokenView(node *ast.CreateView) error {
	name, err := t.snapshot.Place(node.Temporary, node.Name.Path()...)
	if err != nil {
		return err
	}
	view := schema.Definition{Database: name.Database, Schema: name.Schema, Name: name.Name, Query: node.Text}
	for _, column := range node.ColumnNames {
		view.Columns = append(view.Columns, schema.Column{Name: column.Name, Type: types.Varchar})
	}
	_, err = t.snapshot.Create(view, schema.Fail, nil)
	return err
}

func (c *Cursor) copyDatabase(s *statement.CopyDatabase) error {
	held := c.task.contents(s.From)
	if s.Schema {
		if err := c.task.copyDefinitions(held, s.To); err != nil {
			return err
		}
	}
	for _, table := range held.relations {
		if !s.Data || table.IsView() {
			continue
		}
		into := astName(schema.Name{Database: s.To, Schema: table.Schema, Name: table.Name})
		if err := c.step(&ast.Insert{Table: into, Query: givenColumns(table)}); err != nil {
			return err
		}
	}
	return nil
}

func (t *task) copyDefinitions(held contents, to string) error {
	for _, object := range held.objects {
		if err := t.copyObject(*object, to); err != nil {
			return err
		}
	}
	for _, relation := range held.relations {
		copied := relation.Clone()
		copied.Database = to
		for i, column := range copied.Columns {
			copied.Columns[i].Sequences = slices.Clone(column.Sequences)
			for j := range column.Sequences {
				copied.Columns[i].Sequences[j].Database = to
			}
		}
		if _, err := t.snapshot.Create(copied, schema.Fail, nil); err != nil {
			return err
		}
	}
	return nil
}

func (t *task) copyObject(object schema.Object, to string) error {
	onConflict, usedUp := schema.Fail, false
	switch object.Kind {
	case schema.SchemaKind:
		onConflict = schema.Keep
	case schema.SequenceKind:
		object.Sequence, usedUp = resumed(&object)
	}
	object.Name.Database, object.Counter = to, nil
	if err := t.snapshot.Define(object, onConflict); err != nil || !usedUp {
		return err
	}
	return t.snapshot.LookupObject(schema.SequenceKind, object.Name.Path()...).Counter.Next(make([]int64, 1))
}
