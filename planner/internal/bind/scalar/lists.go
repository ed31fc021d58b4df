package scalar

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

// listFunctions are those that reorder, compare or summarise the elements of lists.
func listFunctions() []*definition {
	one := build.BigInt(1)
	extreme := func(f *function.Function) lowering {
		return func(b *Builder, a operands) *expr.Expr {
			list := rankedElements(b, a[0])
			return b.Core(f, list.Type.Element(), list)
		}
	}
	return []*definition{
		define("list_sort array_sort", "The list in order, with 'ASC' or 'DESC' and 'NULLS FIRST' or 'NULLS LAST'").
			on("list | list varchar | list varchar varchar", listSort),
		define("list_reverse_sort array_reverse_sort", "The list in descending order").on("list | list varchar", func(b *Builder, a operands) *expr.Expr {
			return listSort(b, slices.Insert(a, 1, build.Text("DESC")))
		}),
		define("list_reverse array_reverse", "The list backwards").on("list", func(b *Builder, a operands) *expr.Expr {
			return calls(function.ListReverse, coerce.Settle(a[0].Type))(b, a)
		}),
		define("flatten", "The elements of a list of lists").on("list", func(b *Builder, a operands) *expr.Expr {
			lists := a[0]
			if lists.Type.Element().ID == types.NullID {
				lists = b.Cast(lists, types.List(types.List(types.Integer)))
			}
			if lists.Type.Element().ID != types.ListID {
				return b.Fail(sqlerr.Type, "flatten takes a list of lists, not %s", lists.Type)
			}
			return calls(function.Flatten, coerce.Settle(types.List(lists.Type.Element().Element())))(b, operands{lists})
		}),
		define("list_position list_indexof array_position array_indexof", "Where the element first occurs, from 1, or NULL").
			on("list any", search(function.ListPosition, types.BigInt)),
		define("list_intersect array_intersect", "The values that are in both lists, once each and without NULL").on("list list", listIntersect),
		define("list_distinct array_distinct", "The values once each, without NULL").on("list", func(b *Builder, a operands) *expr.Expr {
			return listIntersect(b, operands{a[0], a[0]})
		}),
		define("list_unique array_unique", "The number of different values").on("list", func(b *Builder, a operands) *expr.Expr {
			return b.Call("length", b.Call("list_distinct", a[0]))
		}),
		define("list_has_any array_has_any", "Whether the lists share a value").on("list list", func(b *Builder, a operands) *expr.Expr {
			return b.Compare(function.GreaterEqual, b.Call("length", listIntersect(b, a)), one)
		}),
		define("list_has_all array_has_all", "Whether the first list has each value of the second").on("list list", func(b *Builder, a operands) *expr.Expr {
			return b.Compare(function.Equal, b.Call("length", listIntersect(b, a)), b.Call("list_unique", a[1]))
		}),
		define("list_min", "The least element").on("list", extreme(function.ListMin)),
		define("list_max", "The greatest element").on("list", extreme(function.ListMax)),
		define("list_count", "The number of elements that are not NULL").on("list", func(b *Builder, a operands) *expr.Expr {
			return b.Call("length", b.WithoutNulls(a[0]))
		}),
		define("list_sum", "The sum of the elements; of floats, the exact sum rounded once").on("list", listSum),
		define("list_aggregate list_aggr array_aggregate array_aggr aggregate", "The aggregate of that name, of the elements. `list_median(l)` and the like are short for it").
			on("list varchar | list varchar any", nil).onCPU(),
	}
}

// NamesAggregate reports list_aggregate, which this package only lists.
func NamesAggregate(name string) bool { return byName[name] == byName["list_aggregate"] }

func listSort(b *Builder, a operands) *expr.Expr {
	descending, nullsFirst := sortOrder(b, a[1:])
	sorted := sortList(b, operands{a[0], build.Bool(descending), build.Bool(nullsFirst)})
	for _, word := range a[1:] {
		sorted = b.unlessNull(word, sorted)
	}
	return sorted
}

func sortOrder(b *Builder, given operands) (descending, nullsFirst bool) {
	var latter [2]bool
	for i, words := range [][]string{{"ASC", "DESC", "ASCENDING", "DESCENDING"}, {"NULLS LAST", "NULLS FIRST", "NULLS_LAST", "NULLS_FIRST"}}[:len(given)] {
		word := b.Constant(given[i], "the order of list_sort")
		chosen := slices.Index(words, strings.ToUpper(word.Str))
		if latter[i] = chosen%2 == 1; chosen < 0 && !word.Null {
			b.Fail(sqlerr.Data, "the order of list_sort must be '%s' or '%s'", words[0], words[1])
		}
	}
	return latter[0], latter[1]
}

func sortList(b *Builder, a operands) *expr.Expr {
	list := rankedElements(b, a[0])
	return b.Core(function.ListSort, list.Type, list, a[1], a[2])
}

// rankedElements is Ranked for each element of a list.
func rankedElements(b *Builder, list *expr.Expr) *expr.Expr {
	if list.Type.Element().IsNested() {
		return b.Key(list)
	}
	return coerce.Settled(list)
}

func listIntersect(b *Builder, a operands) *expr.Expr {
	a = build.Each(b.Unify("a comparison of lists", a...), b.Key)
	return calls(function.ListIntersect, coerce.Settle(a[0].Type))(b, a)
}

func listSum(b *Builder, a operands) *expr.Expr {
	total := types.HugeInt
	switch element := coerce.Settle(a[0].Type.Element()); {
	case element.IsFloat():
		total = types.Double
	case element.ID == types.DecimalID:
		total = types.Decimal(types.MaxPrecision, int(element.Scale))
	case !element.IsInteger() && element.ID != types.BooleanID:
		return b.Fail(sqlerr.Type, "cannot add up a list of %s", element)
	}
	return b.Core(function.ListSum, total, b.Cast(a[0], types.List(total)))
}
