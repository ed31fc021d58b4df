package scalar

import (
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

// Compare applies a comparison, or Same, to operands of any types that compare.
func (b *Builder) Compare(compare *function.Function, x, y *expr.Expr) *expr.Expr {
	equality := compare == function.Equal || compare == function.NotEqual || compare == function.Same
	if equality && IsRow(x) && IsRow(y) && len(x.Args) == len(y.Args) {
		// Rows compare as structs do, with NULL fields equal. Field by field, they can be join keys.
		terms := make([]*expr.Expr, len(x.Args))
		for i := range terms {
			terms[i] = b.Compare(function.Same, x.Args[i], y.Args[i])
		}
		if compare == function.NotEqual {
			return build.Not(build.And(terms...))
		}
		return build.And(terms...)
	}
	keys := b.Comparable(equality, x, y)
	return b.Core(compare, types.Boolean, keys...)
}

// IsRow reports (a, b) or row(a, b).
func IsRow(e *expr.Expr) bool { return e.Is(function.StructPack) && e.Type.Fields[0].Name == "" }

// Comparable converts operands to the keys by which they compare. A text column beside another type is cast to that
// type only in a test for equality; a string literal always is.
func (b *Builder) Comparable(equality bool, exprs ...*expr.Expr) []*expr.Expr {
	exprs = b.besideJSON(b.besideText(b.withFieldKeys(equality, exprs)))
	deciding := exprs
	untyped := func(e *expr.Expr) bool { return e.Type.ID == types.VarcharID || e.Type.ID == types.NullID }
	if equality && slices.ContainsFunc(exprs, untyped) {
		if typed := slices.DeleteFunc(slices.Clone(exprs), untyped); len(typed) > 0 {
			deciding = typed
		}
	}
	common, misfit := coerce.Unify(deciding...)
	if misfit != nil {
		b.FailHint("Add a CAST.", sqlerr.Type, "cannot compare %s with %s", common, misfit.Type)
		return slices.Repeat(operands{build.Null(types.Integer)}, len(exprs))
	}
	if common.ID == types.EnumID && slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return !isLabel(e, common) }) {
		common = types.Varchar
	}
	if common.ID == types.DecimalID {
		common = comparisonDecimal(deciding)
	} else if common.IsNanos() && slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return !b.fitsNanos(e, common) }) {
		return build.Each(exprs, func(e *expr.Expr) *expr.Expr { return b.wideNanos(e, common) })
	}
	collation := b.collationOf(exprs)
	return b.convertEach(exprs, common, func(e *expr.Expr) *expr.Expr { return b.Key(build.Collated(b.Cast(e, common), collation)) })
}

// besideJSON converts JSON to the type of what it is compared with, so that 10 is above 9.
func (b *Builder) besideJSON(exprs []*expr.Expr) []*expr.Expr {
	isJSON := func(e *expr.Expr) bool { return e.Type.ID == types.JSONID }
	if !slices.ContainsFunc(exprs, isJSON) {
		return exprs
	}
	other, _ := coerce.Unify(slices.DeleteFunc(slices.Clone(exprs), isJSON)...)
	if other.IsExact() {
		other = types.Decimal(types.MaxPrecision, types.MaxPrecision/2-1) // or 1.2 would be rounded, and equal 1
	}
	return build.Each(exprs, func(e *expr.Expr) *expr.Expr {
		if isJSON(e) && other.ID != types.NullID {
			return b.Cast(e, coerce.Settle(other))
		}
		return e
	})
}

// comparisonDecimal keeps every decimal place, and widens for an integer literal only if it must.
func comparisonDecimal(exprs []*expr.Expr) types.Type {
	common := types.Decimal(0, 0)
	for _, decimals := range []bool{true, false} {
		for _, e := range exprs {
			if (e.Type.ID == types.DecimalID) == decimals && e.Type.IsNumeric() && !coerce.Fits(e, common) {
				whole, scale := coerce.Digits(common, e.Type)
				common = types.Decimal(min(whole+scale, types.MaxPrecision), scale)
			}
		}
	}
	return common
}

// In is x IN (items).
func (b *Builder) In(x *expr.Expr, items []*expr.Expr) *expr.Expr {
	if IsRow(x) {
		return b.inRows(x, items)
	}
	keys := b.Comparable(true, slices.Concat(operands{x}, items)...)
	if b.Failed() {
		return build.Null(types.Boolean)
	}
	set := &expr.Expr{Op: expr.In, Type: types.Boolean, Args: operands{keys[0]}, Pos: b.pos}
	var terms []*expr.Expr
	for _, item := range keys[1:] {
		if item = b.folded(item); item.Op == expr.Constant && !item.Value.Null && !item.Type.IsNested() {
			set.Args = append(set.Args, item)
		} else {
			terms = append(terms, b.Core(function.Equal, types.Boolean, keys[0], item))
		}
	}
	switch {
	case len(set.Args) == 2:
		terms = slices.Insert(terms, 0, b.Core(function.Equal, types.Boolean, set.Args...))
	case len(set.Args) > 2:
		terms = slices.Insert(terms, 0, set)
	}
	return build.Or(terms...)
}

// folded computes an item that reads no column. One that fails is left for the rows that need it.
func (b *Builder) folded(item *expr.Expr) *expr.Expr {
	if item.Op != expr.Constant && build.IsConstant(item) {
		if computed, err := b.Evaluator.Constant(item); err == nil {
			return expr.Const(computed)
		}
	}
	return item
}

// inRows is (x, y) IN ((1, 2), ...). Many constant rows make one look-up, and any others are compared one by one.
func (b *Builder) inRows(x *expr.Expr, items []*expr.Expr) *expr.Expr {
	var listed, terms []*expr.Expr
	for _, item := range items {
		if len(items) >= build.ManyRows && IsRow(item) && len(item.Args) == len(x.Args) && build.IsConstant(item) && !slices.ContainsFunc(item.Args, IsRow) {
			listed = append(listed, item)
		} else {
			terms = append(terms, b.Compare(function.Equal, x, item))
		}
	}
	if len(listed) == 0 {
		return build.Or(terms...)
	}
	fields, rows := make(operands, len(x.Args)), make([][]*expr.Expr, len(listed))
	for i, field := range x.Args {
		keys := b.Comparable(true, slices.Concat(operands{field}, build.Each(listed, func(item *expr.Expr) *expr.Expr { return item.Args[i] }))...)
		fields[i] = keys[0]
		for row, key := range keys[1:] {
			rows[row] = append(rows[row], b.folded(key))
		}
	}
	var constant [][]*expr.Expr
	for i, row := range rows {
		if slices.ContainsFunc(row, func(key *expr.Expr) bool { return key.Op != expr.Constant }) {
			terms = append(terms, b.Compare(function.Equal, x, listed[i]))
		} else {
			constant = append(constant, row)
		}
	}
	if len(constant) > 0 {
		terms = slices.Insert(terms, 0, build.InRows(fields, constant))
	}
	return build.Or(terms...)
}
