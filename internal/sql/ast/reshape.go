package ast

import "github.com/gsql/gsql/internal/data/types"

// Columns is COLUMNS(selector), which repeats the expression around it for each column that it selects. The selector
// is a Star, a test of a Star against a pattern, a lambda over names, a regular expression or a list of names.
type Columns struct {
	At
	Selector Expr
}

// Unpack is UNPACK(x) or *COLUMNS(...): the repeats of x, side by side in a list of arguments.
type Unpack struct {
	At
	Operand Expr
}

// ColumnNumber is #n, a column of FROM counted from 1.
type ColumnNumber struct {
	At
	Number int
}

// Collate is x COLLATE name.
type Collate struct {
	At
	Operand   Expr
	Collation types.Collation
}

// Pivot makes a column of each combination of its keys' values and each item of Using. The statement PIVOT is given
// as SELECT * FROM one.
type Pivot struct {
	At
	Source  Table
	On      []PivotKey
	Using   []SelectItem
	GroupBy []Ident
	Alias   Alias
}

// PivotKey takes its values from In, from Query, or else from the data. The key and the values may be Rows.
type PivotKey struct {
	Key   Expr
	In    []SelectItem
	Query *Query
}

// Unpivot makes a row of each item of On, which is a Row where there are several Values.
type Unpivot struct {
	At
	Source       Table
	On           []SelectItem
	Name         Ident   // of the column that says which item a row is of
	Values       []Ident // of the columns that hold it
	IncludeNulls bool
	Alias        Alias
}

// Sample is some rows of a table, or with USING SAMPLE of all of FROM. Seed may be nil, and so may Source.
type Sample struct {
	At
	Source     Table
	Size, Seed Expr
	Percent    bool
	Reservoir  bool // it has exactly that size. Otherwise Percent is set, and each row has that chance
}

func (*Columns) expr()      {}
func (*Unpack) expr()       {}
func (*ColumnNumber) expr() {}
func (*Collate) expr()      {}

func (*Pivot) table()   {}
func (*Unpivot) table() {}
func (*Sample) table()  {}

func (p *printer) pivot(t *Pivot) {
	p.print(t.Source, " PIVOT (")
	printList(p, "", t.Using, "")
	printList(p, " FOR ", t.On, "")
	printList(p, " GROUP BY ", t.GroupBy, "")
	p.print(")", t.Alias)
}

func (p *printer) unpivot(t *Unpivot) {
	p.print(t.Source, " UNPIVOT ")
	p.printIf(t.IncludeNulls, "INCLUDE NULLS ")
	printList(p, "((", t.Values, ") FOR ")
	p.print(t.Name)
	printList(p, " IN (", t.On, "))")
	p.print(t.Alias)
}

func (p *printer) sample(t *Sample) {
	p.printIf(t.Source == nil, "(SELECT NULL)")
	p.print(t.Source, " TABLESAMPLE ")
	p.printIf(t.Reservoir, "reservoir(", t.Size)
	p.printIf(!t.Reservoir, "bernoulli(", t.Size)
	p.printIf(t.Percent, " PERCENT")
	p.print(")")
	p.printIf(t.Seed != nil, " REPEATABLE (", t.Seed, ")")
}
