package expr

import (
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/function"
)

// Any reports whether e, or any expression under it, matches. A nil e matches nothing.
func (e *Expr) Any(matches func(*Expr) bool) bool {
	if e == nil {
		return false
	}
	if matches(e) {
		return true
	}
	for _, arg := range e.Args {
		if arg.Any(matches) {
			return true
		}
	}
	return false
}

// Columns lists the columns that the expressions read, once each, in order of first use.
func Columns(exprs ...*Expr) []ColumnID {
	var ids []ColumnID
	var finder Finder[ColumnID]
	hash, equal := func(id ColumnID) uint64 { return uint64(id) }, func(a, b ColumnID) bool { return a == b }
	for _, e := range exprs {
		e.Any(func(node *Expr) bool {
			if node.Op == Column && finder.Find(ids, node.Column, hash, equal) < 0 {
				ids = append(ids, node.Column)
			}
			return false
		})
	}
	return ids
}

// Rewrite rebuilds e from the leaves up, copying only what changes. A nil e stays nil.
func (e *Expr) Rewrite(replace func(*Expr) *Expr) *Expr {
	if e == nil {
		return nil
	}
	if len(e.Args) > 0 {
		e = e.WithEach(func(_ int, arg *Expr) *Expr { return arg.Rewrite(replace) })
	}
	return replace(e)
}

// WithEach is e with each operand replaced. It is a copy only if one changes.
func (e *Expr) WithEach(replace func(position int, arg *Expr) *Expr) *Expr {
	rebuilt := e
	for i, arg := range e.Args {
		if changed := replace(i, arg); changed != arg {
			if rebuilt == e {
				clone := *e
				clone.Args = slices.Clone(e.Args)
				rebuilt = &clone
			}
			rebuilt.Args[i] = changed
		}
	}
	return rebuilt
}

// Equal reports whether two expressions have the same structure.
func Equal(a, b *Expr) bool {
	if a == nil || b == nil || a == b {
		return a == b
	}
	return a.Op == b.Op && a.Column == b.Column && a.Func == b.Func && a.Type.Equal(b.Type) &&
		(a.Op != Constant || identical(a.Value, b.Value)) && slices.EqualFunc(a.Args, b.Args, Equal) && Equal(a.Body, b.Body)
}

// One month and 30 days compare equal, but do not add alike.
func identical(a, b value.Value) bool {
	return value.Compare(a, b) == 0 && a.Interval == b.Interval && slices.EqualFunc(a.Children, b.Children, identical)
}

// Volatile reports whether evaluating e twice may give two values.
func (e *Expr) Volatile() bool { return e.Any((*Expr).Varies) }

// Varies reports whether this operation itself, apart from its operands, may give two values.
func (e *Expr) Varies() bool {
	return e.Func.Has(function.Volatile) || e.Body != nil && e.Body.Volatile()
}

// Draws reports whether e reads a sequence or calls a volatile Go function, which only the rows that need it may do.
func (e *Expr) Draws() bool {
	return e.Any(func(node *Expr) bool {
		return node.Func.Has(function.Volatile) && (node.Func.Draw != nil || node.Func.Go != nil)
	})
}

// CanFail reports whether some row might make e raise an error.
func (e *Expr) CanFail() bool { return e.Any((*Expr).Checked) }

// Checked reports whether this operation itself, apart from its operands, might raise an error.
func (e *Expr) Checked() bool {
	switch {
	case e.Safe:
		return false
	case e.Body != nil:
		return e.Body.CanFail()
	case e.Op == Cast:
		return !alwaysConverts(e.Args[0].Type, e.Type)
	}
	return e.Func.Has(function.Fails) || e.Func.Has(function.Overflows) && !e.Type.IsFloat()
}

func alwaysConverts(from, to types.Type) bool {
	switch {
	case to.ID == types.VarcharID:
		return true
	case to.IsFloat():
		return from.IsNumeric() && (from.ID != types.DoubleID || to.ID == types.DoubleID)
	case from.IsInteger() && to.IsInteger():
		return to.Holds(from)
	case from.IsInteger() && to.ID == types.DecimalID:
		return int(to.Precision-to.Scale) >= from.Digits()
	case from.ID == types.DecimalID && to.ID == types.DecimalID:
		return to.Scale >= from.Scale && to.Precision-to.Scale >= from.Precision-from.Scale
	}
	return from.ID == types.BooleanID && to.IsInteger()
}
