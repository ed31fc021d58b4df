package scalar

import (
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/build"
)

// Collate is e COLLATE c.
func (b *Builder) Collate(e *expr.Expr, c types.Collation) *expr.Expr {
	if e.Type.ID != types.VarcharID && e.Type.ID != types.NullID {
		return b.Fail(sqlerr.Type, "COLLATE applies only to VARCHAR, not %s", e.Type)
	}
	return build.Collated(b.Cast(e, types.Varchar), c)
}

func isCollated(e *expr.Expr) bool { return e.Type.IsCollated() }

// FirstCollation is that of a column whose values come from several arms or branches.
func FirstCollation(exprs []*expr.Expr) types.Collation {
	if at := slices.IndexFunc(exprs, isCollated); at >= 0 {
		return exprs[at].Type.Collation()
	}
	return types.Collation{}
}

// collationOf is the one that any of some operands has. They may not have two.
func (b *Builder) collationOf(exprs operands) (found types.Collation) {
	for _, e := range exprs {
		if own := e.Type.Collation(); e.Type.IsCollated() && found != own {
			if found != (types.Collation{}) {
				b.Fail(sqlerr.Type, "text under COLLATE %s cannot mix with text under COLLATE %s", found, own)
			}
			found = own
		}
	}
	return found
}

// withoutDistinctions removes what a collation ignores, and the collation.
func (b *Builder) withoutDistinctions(e *expr.Expr, c types.Collation) *expr.Expr {
	e = build.Collated(e, types.Collation{})
	if c.NoCase {
		e = b.Core(function.Lower, types.Varchar, e)
	}
	if c.NoAccent {
		return b.Core(function.StripAccents, types.Varchar, e)
	}
	if c.Normalized {
		return b.Core(function.Normalize, types.Varchar, e)
	}
	return e
}

// collationKey is text whose bytes compare as e does under its collation.
func (b *Builder) collationKey(e *expr.Expr) *expr.Expr {
	c := e.Type.Collation()
	if e = b.withoutDistinctions(e, c); c.Language != "" {
		return b.Core(function.SortKey, types.Varchar, e, build.Text(c.Language))
	}
	return e
}

// withFieldKeys puts keys in place of the fields of rows or structs that are written out, if some have a collation.
func (b *Builder) withFieldKeys(equality bool, records operands) operands {
	names := func(e *expr.Expr) []string {
		return build.Each(e.Type.Fields, func(f types.Field) string { return f.Name })
	}
	unlike := func(e *expr.Expr) bool {
		return !e.Is(function.StructPack) || !slices.Equal(names(e), names(records[0]))
	}
	if slices.ContainsFunc(records, unlike) || !slices.ContainsFunc(records, func(e *expr.Expr) bool { return e.Any(isCollated) }) {
		return records
	}
	fields := make([]operands, len(records))
	for i := range records[0].Args {
		for j, key := range b.Comparable(equality, build.Each(records, func(e *expr.Expr) *expr.Expr { return e.Args[i] })...) {
			fields[j] = append(fields[j], key)
		}
	}
	return build.Each(fields, func(keys operands) *expr.Expr { return b.Struct(names(records[0]), keys) })
}

// ByCollation pairs collated text with its key, so that a least or greatest pair holds the text in field 1.
func (b *Builder) ByCollation(e *expr.Expr) *expr.Expr {
	return build.When(build.NotNull(e), b.Struct([]string{"key", "text"}, operands{b.collationKey(e), e}))
}

// searches are the functions that find one text in another.
var searches = []string{"contains", "starts_with", "ends_with", "strpos", "like", "like_escape"}

// listSearches are those that find a value in a list.
var listSearches = []string{"contains", "list_contains", "list_position"}

// callCollated lowers a function with collated arguments. Text that it makes has their collation.
func (b *Builder) callCollated(d *definition, lower lowering, a operands) *expr.Expr {
	name := d.Names[0]
	if name == "row" { // each field keeps its own
		return lower(b, a)
	}
	c := b.collationOf(a)
	switch {
	case slices.Contains(listSearches, name) && a[0].Type.ID == types.ListID && a[0].Type.Element().ID == types.VarcharID:
		keys := b.Transform(a[0], func(element, _ *expr.Expr) *expr.Expr { return b.collationKey(build.Collated(element, c)) })
		a = operands{keys, b.collationKey(a[1])}
	case slices.Contains(searches, name) && a[0].Type.ID == types.VarcharID:
		a = build.Each(a, func(e *expr.Expr) *expr.Expr { return b.withoutDistinctions(e, c) })
	case name == "least" || name == "greatest":
		return build.Field(lower(b, build.Each(a, func(e *expr.Expr) *expr.Expr { return b.ByCollation(b.Collate(e, c)) })), 1)
	case name != "nullif":
		a = build.Each(a, func(e *expr.Expr) *expr.Expr { return build.Collated(e, types.Collation{}) })
	}
	return build.Collated(lower(b, a), c)
}
