package aggregate

import (
	"math"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/bind/window"
	"github.com/gsql/gsql/planner/internal/build"
)

type operands = []*expr.Expr

type lowering func(u *use, a operands) *expr.Expr

type trait uint16

const (
	ignoresRepeats trait = 1 << iota // DISTINCT changes nothing
	alwaysDistinct                   // DISTINCT is implied
	seesOrder                        // ORDER BY matters
	ranksRows                        // needs a Window below the Aggregate
	orderedSet                       // WITHIN GROUP gives its first argument
	needsWhole                       // as a window function, it takes no moving frame
	counts                           // its value is the number of its arguments
	keepsLeast                       // given a number n, it lists the n least
	keepsGreatest                    // or the n greatest
	onCPU                            // it is made of a function that has no CUDA form
)

type definition struct {
	scalar.Entry
	values int // how many arguments are aggregated; any after them are constants
	traits trait
	lower  lowering
}

func define(names, signatures string, values int, traits trait, lower lowering, doc string) *definition {
	entry := scalar.Describe("Aggregates", names, signatures, doc)
	entry.CPUOnly = traits&onCPU != 0
	return &definition{entry, values, traits, lower}
}

func ofOne(method func(*use, *expr.Expr) *expr.Expr) lowering {
	return func(u *use, a operands) *expr.Expr { return method(u, a[0]) }
}

func ofRanked(method func(*use, *expr.Expr) *expr.Expr) lowering {
	return func(u *use, a operands) *expr.Expr {
		if a[0].Type.IsCollated() {
			return build.Field(method(u, u.ByCollation(a[0])), 1)
		}
		return method(u, u.Ranked(a[0]))
	}
}

const (
	pair     = "double double"
	fraction = "any number | any list"
	picks    = seesOrder | ranksRows
)

var definitions = []*definition{
	define("count", " | any", 1, counts, count, "The number of rows, or of values that are not NULL"),
	define("count_star", "", 0, 0, count, "The number of rows"),
	define("count_if countif", "boolean", 1, 0, ofOne((*use).sum), "The number of TRUE values"),
	define("approx_count_distinct", "any", 1, alwaysDistinct|counts, count, "The number of different values, which gsql counts exactly"),
	define("sum fsum kahan_sum sumkahan", "number | boolean", 1, 0, ofOne((*use).sum), "The sum; of floats, the exact sum rounded once"),
	define("avg mean favg", "number | interval | timestamp | timestamptz | time | timestamp_ns | timestamptz_ns | time_ns", 1, 0, ofOne((*use).average), "The mean"),
	define("decimal_average", "number", 1, 0, decimalAverage, "The mean of decimals in their own type, with halves rounded to even"),
	define("min", "any | any bigint", 1, ignoresRepeats|keepsLeast, ofRanked((*use).min), "The least value, or a list of the n least"),
	define("max", "any | any bigint", 1, ignoresRepeats|keepsGreatest, ofRanked((*use).max), "The greatest value, or a list of the n greatest"),
	define("bool_and every", "boolean", 1, ignoresRepeats, ofOne((*use).min), "Whether every value is TRUE"),
	define("bool_or", "boolean", 1, ignoresRepeats, ofOne((*use).max), "Whether any value is TRUE"),
	define("bit_and", "integral", 1, ignoresRepeats, bitwise((*use).min), "The bits that are set in every value"),
	define("bit_or", "integral", 1, ignoresRepeats, bitwise((*use).max), "The bits that are set in any value"),
	define("bit_xor", "integral", 1, 0, bitwise((*use).parity), "The bits that are set in an odd number of values"),
	define("product", "double", 1, 0, product, "The product, rounded once"),
	define("geomean geometric_mean", "double", 1, 0, geometricMean, "The geometric mean"),
	define("weighted_avg wavg", "number number", 2, 0, weightedAverage, "The mean of values, by their weights"),

	define("first arbitrary", "any", 1, picks|needsWhole|ignoresRepeats, end(plan.FirstValue), "The value in the first row"),
	define("last", "any", 1, picks|needsWhole, end(plan.LastValue), "The value in the last row"),
	define("any_value", "any", 1, picks|ignoresRepeats, anyValue, "The first value that is not NULL"),
	define("arg_min argmin min_by", "any any | any any bigint", 2, picks|ignoresRepeats|keepsLeast, extreme(false, true), "The first argument, where it is not NULL and the second is least"),
	define("arg_max argmax max_by", "any any | any any bigint", 2, picks|ignoresRepeats|keepsGreatest, extreme(true, true), "The first argument, where it is not NULL and the second is greatest"),
	define("arg_min_null", "any any", 2, picks|ignoresRepeats, extreme(false, false), "The first argument, even if NULL, where the second is least"),
	define("arg_max_null", "any any", 2, picks|ignoresRepeats, extreme(true, false), "The first argument, even if NULL, where the second is greatest"),
	define("arg_min_nulls_last", "any any", 2, picks|needsWhole|ignoresRepeats, firstBy(false), "Likewise for the least, where NULL counts as the last choice"),
	define("arg_max_nulls_last", "any any", 2, picks|needsWhole|ignoresRepeats, firstBy(true), "Likewise for the greatest"),
	define("approx_top_k", "any bigint", 1, picks, mostFrequent, "A list of the k most frequent values, which gsql finds exactly"),
	define("mode", "any", 1, picks|needsWhole|orderedSet, mode, "The most frequent value; the first of several"),
	define("median", "any", 1, ranksRows, median, "The middle value, or the mean of the middle two"),
	define("quantile_cont percentile_cont", fraction, 1, ranksRows|orderedSet, quantiles(true), "The quantile, interpolated; a list of fractions gives a list"),
	define("quantile_disc quantile percentile_disc approx_quantile", fraction, 1, ranksRows|orderedSet, quantiles(false), "The first value that reaches the quantile"),
	define("reservoir_quantile", fraction+" | any number integer | any list integer", 1, ranksRows, quantiles(false), "Likewise; gsql reads every row, whatever size of sample is given"),

	define("string_agg group_concat listagg", "any | any varchar", 1, seesOrder, stringAgg, "The values joined by a constant separator, or by commas"),
	define("list array_agg", "any", 1, seesOrder, list, "The values as a list, NULLs included"),
	define("histogram", "any | any list", 1, ranksRows|onCPU, histogram, "A map from each value to its count; or from each of some upper bounds to the count in its bin"),
	define("histogram_exact", "any list", 1, onCPU, binned(function.Equal), "A map from each of those values to its count"),
	define("json_group_array", "any", 1, seesOrder|onCPU, jsonArray, "The values as a JSON array"),
	define("json_group_object", "any any", 2, seesOrder|onCPU, jsonObject, "The keys and values as a JSON object"),
	define("json_group_structure", "json", 1, seesOrder|onCPU, jsonStructure, "The json_structure that all the documents share"),

	define("var_samp variance", "double", 1, 0, statistic(moments.sample), "The sample variance"),
	define("var_pop", "double", 1, 0, statistic(moments.population), "The population variance"),
	define("stddev_samp stddev", "double", 1, 0, root(statistic(moments.sample)), "The sample standard deviation"),
	define("stddev_pop", "double", 1, 0, root(statistic(moments.population)), "The population standard deviation"),
	define("sem", "double", 1, 0, statistic(moments.standardError), "The standard error of the mean"),
	define("skewness", "double", 1, ranksRows|needsWhole, skewness, "The sample skewness"),
	define("kurtosis", "double", 1, ranksRows|needsWhole, kurtosis, "The sample excess kurtosis"),
	define("kurtosis_pop", "double", 1, ranksRows|needsWhole, populationKurtosis, "The population excess kurtosis"),
	define("mad", "number", 1, ranksRows|needsWhole, medianDeviation, "The median absolute deviation"),
	define("entropy", "any", 1, ranksRows|needsWhole, entropy, "The entropy of the values, in bits"),
	define("covar_samp", pair, 2, 0, statistic(moments.sample), "The sample covariance"),
	define("covar_pop", pair, 2, 0, statistic(moments.population), "The population covariance"),
	define("corr", pair, 2, 0, statistic(moments.correlation), "The correlation coefficient"),
	define("regr_count", pair, 2, 0, statistic(moments.pairs), "The number of pairs (y, x) with no NULL"),
	define("regr_avgx", pair, 2, 0, statistic(func(m moments) *expr.Expr { return m.average(m.x) }), "The mean of x"),
	define("regr_avgy", pair, 2, 0, statistic(func(m moments) *expr.Expr { return m.average(m.y) }), "The mean of y"),
	define("regr_sxx", pair, 2, 0, statistic(func(m moments) *expr.Expr { return m.deviations(m.x, m.x) }), "The sum of squared deviations of x"),
	define("regr_syy", pair, 2, 0, statistic(func(m moments) *expr.Expr { return m.deviations(m.y, m.y) }), "The sum of squared deviations of y"),
	define("regr_sxy", pair, 2, 0, statistic(func(m moments) *expr.Expr { return m.deviations(m.x, m.y) }), "The sum of products of deviations"),
	define("regr_slope", pair, 2, 0, statistic(moments.slope), "The slope of the least-squares line of y on x"),
	define("regr_intercept", pair, 2, 0, statistic(moments.intercept), "The intercept of that line"),
	define("regr_r2", pair, 2, 0, statistic(moments.determination), "The coefficient of determination"),
}

var byName = scalar.Index(definitions)

// Exists reports whether there is an aggregate function of that name.
func Exists(name string) bool { return byName[name] != nil }

// Entries lists the aggregate functions.
func Entries() []scalar.Entry {
	return build.Each(definitions, func(d *definition) scalar.Entry { return d.Entry })
}

func count(u *use, a operands) *expr.Expr {
	switch {
	case len(a) > 0:
		return u.count(a[0])
	case u.filter != nil:
		return u.count(build.When(u.filter, build.Bool(true)))
	}
	return u.core(plan.CountRows, types.BigInt)
}

func (u *use) average(x *expr.Expr) *expr.Expr {
	n := u.count(x)
	switch t := x.Type; {
	case t.ID == types.DecimalID:
		// Dividing the digits rounds once, where converting the sum first would round twice.
		return u.Call("/", build.Relabel(u.sum(x), types.HugeInt), u.Call("*", n, build.Double(math.Pow10(int(t.Scale)))))
	case t.IsNumeric():
		return u.Call("/", u.sum(x), n)
	case t.ID == types.IntervalID:
		months, days, micros := u.IntervalParts(x)
		return u.IntervalOver(u.sum(months), u.sum(days), u.sum(micros), n)
	}
	total := u.sum(u.Ticks(x))
	half := u.Call("*", u.Call("sign", total), u.Call("//", n, build.Integer(2)))
	return build.Relabel(u.Cast(u.Call("//", u.Call("+", total, half), n), types.BigInt), x.Type)
}

func geometricMean(u *use, a operands) *expr.Expr {
	return u.Call("exp", u.average(u.Call("ln", a[0])))
}

// product sums logarithms, so that it does not depend on the order of rows, and a row can be taken out of a moving
// frame again. The rounding errors of the logarithms and of their sum are added up too, to keep the result's last
// digits.
func product(u *use, a operands) *expr.Expr {
	size := u.Call("abs", a[0])
	logarithm := u.Call("log2", size)
	rest := u.Call("+", u.core(plan.SumError, types.Double, logarithm), u.sum(u.Core(function.Log2Error, types.Double, size, logarithm)))
	magnitude := u.Core(function.Exp2Sum, types.Double, u.sum(logarithm), rest)
	negative := u.Compare(function.Equal, u.parity(u.Call("signbit", a[0])), build.Integer(1))
	return build.Case(negative, u.Call("-", magnitude), magnitude)
}

func weightedAverage(u *use, a operands) *expr.Expr {
	return u.Call("/", u.sum(u.Call("*", a...)), u.sum(build.When(build.NotNull(a[0]), a[1])))
}

func stringAgg(u *use, a operands) *expr.Expr {
	separator := value.Varchar(",")
	if len(a) > 1 {
		separator = u.Constant(a[1], "the separator of "+u.name)
	}
	text := u.Cast(a[0], types.Varchar)
	if separator.Null {
		text, separator = build.Null(types.Varchar), value.Varchar("")
	}
	if u.over != nil {
		return u.over.Add(window.Call{Spec: u.over.Spec, Func: plan.StringAgg, Args: operands{text}, Separator: separator.Str}, types.Varchar)
	}
	return u.group.add(call{AggregateCall: plan.AggregateCall{Func: plan.StringAgg, Args: operands{text, expr.Const(separator)}}, order: u.order}, types.Varchar)
}

func list(u *use, a operands) *expr.Expr {
	result := types.List(a[0].Type)
	switch {
	case u.over == nil:
		return u.group.add(call{AggregateCall: plan.AggregateCall{Func: plan.List, Args: a, Filter: u.filter}, order: u.order}, result)
	case u.filter != nil:
		// Each value goes in a list of its own, which is NULL for a row that does not count.
		wrapped := build.When(u.filter, u.Call("list_value", a[0]))
		lists := u.core(plan.List, types.List(result), wrapped)
		return build.When(u.Compare(function.Greater, u.count(wrapped), build.BigInt(0)), u.Call("flatten", lists))
	}
	return u.core(plan.List, result, a[0])
}
