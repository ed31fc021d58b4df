package schema

import (
	"fmt"
	"strings"

	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/lexer"
)

// Given lists the columns that statements give values to, which are those that are not generated.
func (d *Definition) Given() (ordinals []int) {
	for ordinal := range d.Columns {
		if d.Columns[ordinal].Generated == "" {
			ordinals = append(ordinals, ordinal)
		}
	}
	return ordinals
}

// ColumnList writes some columns' names, in parentheses.
func (d *Definition) ColumnList(ordinals []int) string {
	names := make([]string, len(ordinals))
	for i, ordinal := range ordinals {
		names[i] = lexer.QuoteName(d.Columns[ordinal].Name)
	}
	return "(" + strings.Join(names, ", ") + ")"
}

// WithColumnNames writes a query whose first columns have other names.
func WithColumnNames(query string, names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = lexer.QuoteName(name)
	}
	return fmt.Sprintf("SELECT * FROM (%s\n) AS v(%s)", query, strings.Join(quoted, ", "))
}

// SQL writes a name as it is known within its database.
func (n Name) SQL() string {
	if n.Schema == MainSchema || n.Schema == "" {
		return lexer.QuoteName(n.Name)
	}
	return lexer.QuotePath([]string{n.Schema, n.Name})
}

// CreateSQL writes the statement that makes a table or a view, without its indexes and comments.
func (d *Definition) CreateSQL() string {
	head := "CREATE "
	if d.Database == TempDatabase {
		head += "TEMP "
	}
	if d.IsView() {
		head += "VIEW " + d.FullName().SQL()
		if len(d.Columns) > 0 {
			head += " " + d.ColumnList(d.Given())
		}
		return head + " AS " + d.Query + ";"
	}
	var elements []string
	for _, column := range d.Columns {
		elements = append(elements, column.sql())
	}
	for _, key := range d.Keys {
		if key.Index == "" {
			elements = append(elements, key.Kind()+" "+d.ColumnList(key.Ordinals))
		}
	}
	for _, check := range d.Checks {
		elements = append(elements, "CHECK ("+check+")")
	}
	return head + "TABLE " + d.FullName().SQL() + " (" + strings.Join(elements, ", ") + ");"
}

func (c *Column) sql() string {
	sql := lexer.QuoteName(c.Name) + " " + ast.FormatType(c.Type)
	if c.Generated != "" {
		sql += " GENERATED ALWAYS AS (" + c.Generated + ")"
	}
	if c.NotNull {
		sql += " NOT NULL"
	}
	if c.Default != "" {
		sql += " DEFAULT " + c.Default
	}
	return sql
}

// Kind is PRIMARY KEY or UNIQUE.
func (k Key) Kind() string {
	if k.Primary {
		return "PRIMARY KEY"
	}
	return "UNIQUE"
}

// NamedIndex is an index of either kind, with the statement that makes it.
type NamedIndex struct {
	Index
	Unique bool
	SQL    string
}

// AllIndexes lists the unique indexes, and then the others.
func (d *Definition) AllIndexes() (all []NamedIndex) {
	add := func(index Index, unique bool, head string) {
		all = append(all, NamedIndex{index, unique, head + lexer.QuoteName(index.Name) + " ON " + d.FullName().SQL() + " " + d.ColumnList(index.Ordinals) + ";"})
	}
	for _, key := range d.Keys {
		if key.Index != "" {
			add(Index{Name: key.Index, Ordinals: key.Ordinals}, true, "CREATE UNIQUE INDEX ")
		}
	}
	for _, index := range d.Indexes {
		add(index, false, "CREATE INDEX ")
	}
	return all
}

// Script is CreateSQL and then Additions, each on its own line.
func (d *Definition) Script() string {
	return strings.Join(append([]string{d.CreateSQL()}, d.Additions()...), "\n")
}

// Additions lists the statements that add the indexes and comments.
func (d *Definition) Additions() (lines []string) {
	for _, index := range d.AllIndexes() {
		lines = append(lines, index.SQL)
	}
	comment := func(on, text string) {
		if text != "" {
			lines = append(lines, "COMMENT ON "+on+" IS "+lexer.QuoteString(text)+";")
		}
	}
	comment(strings.ToUpper(string(d.Kind()))+" "+d.FullName().SQL(), d.Comment)
	for _, column := range d.Columns {
		comment("COLUMN "+d.FullName().SQL()+"."+lexer.QuoteName(column.Name), column.Comment)
	}
	return lines
}

// CreateSQL writes the statement that makes a sequence.
func (s Sequence) CreateSQL(name Name) string {
	cycle := "NO CYCLE"
	if s.Cycle {
		cycle = "CYCLE"
	}
	return fmt.Sprintf("CREATE SEQUENCE %s INCREMENT BY %d MINVALUE %d MAXVALUE %d START %d %s;", name.SQL(), s.Increment, s.Min, s.Max, s.Start, cycle)
}
