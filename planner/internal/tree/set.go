package tree

import (
	"iter"
	"math/bits"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/plan"
)

// Set is a set of columns. The zero value is empty.
type Set []uint64

// Add puts a column in the set.
func (s *Set) Add(id expr.ColumnID) {
	for int(id>>6) >= len(*s) {
		*s = append(*s, 0)
	}
	(*s)[id>>6] |= 1 << (id & 63)
}

// AddReads puts in every column that e, which may be nil, reads.
func (s *Set) AddReads(e *expr.Expr) {
	if e == nil {
		return
	}
	if e.Op == expr.Column {
		s.Add(e.Column)
	}
	for _, arg := range e.Args {
		s.AddReads(arg)
	}
}

// Has reports whether the column is in the set.
func (s Set) Has(id expr.ColumnID) bool { return int(id>>6) < len(s) && s[id>>6]>>(id&63)&1 != 0 }

// Covers reports whether e reads no column outside the set.
func (s Set) Covers(e *expr.Expr) bool {
	return !e.Any(func(node *expr.Expr) bool { return node.Op == expr.Column && !s.Has(node.Column) })
}

// Touches reports whether e reads a column of the set.
func (s Set) Touches(e *expr.Expr) bool {
	return e.Any(func(node *expr.Expr) bool { return node.Op == expr.Column && s.Has(node.Column) })
}

// All yields the columns in ascending order.
func (s Set) All() iter.Seq[expr.ColumnID] {
	return func(yield func(expr.ColumnID) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(expr.ColumnID(i<<6 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// SetOf collects columns.
func SetOf(columns []plan.Column) Set {
	var s Set
	for i := range columns {
		s.Add(columns[i].ID)
	}
	return s
}

// Outputs is the set of a node's output columns.
func Outputs(node plan.Node) Set {
	var s Set
	s.addOutputs(node)
	return s
}

// addOutputs spares a chain of joins the copy of its columns that Output makes at each level.
func (s *Set) addOutputs(node plan.Node) {
	switch n := node.(type) {
	case *plan.Filter:
		s.addOutputs(n.Input)
	case *plan.Join:
		if GivesLeft(n.Kind) {
			s.addOutputs(n.Left)
		}
		if GivesRight(n.Kind) {
			s.addOutputs(n.Right)
		}
		if n.Kind == plan.MarkJoin {
			s.Add(n.Mark.ID)
		}
	case *plan.Aggregate:
		Listed(n, func(column *plan.Column) { s.Add(column.ID) })
	default:
		for _, column := range node.Output() {
			s.Add(column.ID)
		}
	}
}
