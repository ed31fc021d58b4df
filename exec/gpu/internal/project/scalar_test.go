package project

import (
	"math"
	"slices"
	"strconv"
	"testing"
	"unicode"

	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/capability"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/pattern"
)

var comparisons = []*function.Function{function.Equal, function.NotEqual, function.Less, function.LessEqual, function.Greater, function.GreaterEqual, function.Same}

func TestDeclaredSignatures(t *testing.T) {
	f := newFixture(t, 1000)
	small := func(t types.Type) *expr.Expr {
		return f.column(integers(t, -50, -3, -1, 0, 1, 2, 3, 9, 12, 24, 29, 59))
	}
	for _, declared := range function.All() {
		if declared.Has(function.CPUOnly) || pattern.IsTakenBy(declared) || capability.TakesPath(declared) { // those need constants
			continue
		}
		for _, signature := range declared.Signatures {
			var extreme, moderate []*expr.Expr
			argTypes := signature.Args
			if signature.Variadic {
				argTypes = slices.Repeat(argTypes, 3)
			}
			for _, argType := range argTypes {
				arg := f.edges(argType)
				if extreme = append(extreme, arg); argType.IsInteger() {
					arg = small(argType)
				}
				moderate = append(moderate, arg)
			}
			f.call(declared, signature.Result, moderate...)
			if !slices.Equal(extreme, moderate) && !slices.Contains([]*function.Function{function.Repeat, function.LPad, function.RPad}, declared) {
				f.call(declared, signature.Result, extreme...)
			}
		}
	}
	f.call(function.Repeat, types.Varchar, str("ab"), f.column(integers(types.BigInt, 2, 1<<31, math.MaxInt64, math.MinInt64)))
	f.call(function.Chr, types.Varchar, f.column(integers(types.Integer, 0x7f, 0x80, 0x7ff, 0x800, 0xdfff, 0xffff, 0x10000, 0x10ffff, 0x110000)))
	f.call(function.Round, types.Double, f.edges(types.Double), number(types.Integer, -2))
	f.check()
}

func TestArithmetic(t *testing.T) {
	f := newFixture(t, 1000)
	for _, each := range slices.Concat(integerTypes, decimalTypes, floatTypes) {
		a, b := f.edges(each), f.edges(each)
		binary, unary := []*function.Function{function.Add, function.Subtract, function.Modulo}, []*function.Function{function.Negate, function.Abs}
		switch {
		case each.IsInteger():
			binary = append(binary, function.Multiply, function.Quotient, function.BitAnd, function.BitOr, function.Xor, function.ShiftLeft, function.ShiftRight)
		case each.IsFloat():
			binary, unary = append(binary, function.Multiply, function.Divide), append(unary, function.Floor, function.Ceil, function.Trunc)
		default:
			f.call(function.Multiply, types.Decimal(min(38, int(each.Precision)+9), int(each.Scale)+2), a, f.edges(types.Decimal(9, 2)))
			for _, name := range []*function.Function{function.Floor, function.Ceil, function.Trunc} {
				f.call(name, types.Decimal(int(each.Precision), 0), a)
			}
		}
		for _, name := range binary {
			f.call(name, each, a, b)
		}
		for _, name := range unary {
			f.call(name, each, a)
		}
		f.call(function.Sign, types.TinyInt, a)
	}
	a, b := f.edges(types.Interval), f.edges(types.Interval)
	f.call(function.Add, types.Interval, a, b)
	f.call(function.Subtract, types.Interval, a, b)
	f.call(function.Negate, types.Interval, a)
	f.call(function.Relabel, types.BigInt, f.edges(types.Date))
	f.check()
}

func TestDivisionByConstants(t *testing.T) {
	f := newFixture(t, 100)
	for _, each := range []types.Type{types.Integer, types.BigInt} {
		signed := f.edges(each)
		least, greatest := each.Limits()
		positive := expr.Apply(function.BitAnd, each, signed, number(each, greatest.Int64()))
		for _, divisor := range []int64{0, 1, -1, 2, 3, -3, 7, 10, 64, 1000003, greatest.Int64(), least.Int64(), greatest.Int64()/2 + 2} {
			for _, dividend := range []*expr.Expr{signed, positive} {
				f.call(function.Quotient, each, dividend, number(each, divisor))
				f.call(function.Modulo, each, dividend, number(each, divisor))
			}
		}
	}
	f.check()
}

func TestNarrowOperands(t *testing.T) {
	f := newFixture(t, 200)
	for _, each := range []types.Type{types.SmallInt, types.Integer, types.HugeInt} {
		a := f.narrowed(each, expr.Facts{}, math.MinInt16, -1, 0, 1, math.MaxInt16)
		b := f.narrowed(each, expr.Facts{Bounded: true, Min: int128.From(-1), Max: int128.From(100)}, -1, 0, 2, 100)
		square := expr.Apply(function.Multiply, each, a, a)
		cube := expr.Apply(function.Multiply, each, square, a)
		least := expr.Apply(function.Multiply, each, square, number(each, -2))
		f.add(cube, expr.Apply(function.Multiply, each, cube, cube), expr.Apply(function.Abs, each, least), expr.Apply(function.Negate, each, least))
		for _, name := range []*function.Function{function.Add, function.Subtract, function.Quotient, function.Modulo, function.BitAnd, function.BitOr, function.Xor, function.ShiftLeft, function.ShiftRight} {
			f.call(name, each, least, b)
			f.call(name, each, b, cube)
		}
	}
	f.check()
}

func TestComparisons(t *testing.T) {
	f := newFixture(t, 600)
	for _, each := range slices.Concat([]types.Type{types.TinyInt, types.BigInt, types.HugeInt}, floatTypes, otherTypes) {
		a, b, choices := f.edges(each), f.edges(each), edges(each)[1:]
		for _, name := range comparisons {
			f.add(test(name, a, b))
		}
		f.add(test(function.Equal, expr.Const(choices[len(choices)-1]), a), test(function.IsNull, a), in(a, choices[:2]), in(a, choices[1:]))
		f.call(function.Least, each, a, b, f.edges(each))
		f.call(function.Greatest, each, a, expr.Const(value.Null(each)), b)
		f.add(node(expr.Coalesce, each, a, b), node(expr.Case, each, test(function.Less, a, b), a, test(function.IsNull, a), expr.Const(value.Null(each)), b))
	}
	f.add(in(f.edges(types.HugeInt), integers(types.HugeInt, -150, -2, 0, 3, 12, 31, 32, 63, 5000)[1:]))
	f.check()
}

func TestNumericCasts(t *testing.T) {
	f := newFixture(t, 64)
	numbers := slices.Concat(integerTypes, decimalTypes, floatTypes, []types.Type{types.Boolean})
	for _, from := range numbers {
		column := f.edges(from)
		for _, to := range numbers {
			f.add(expr.Convert(column, to))
		}
		f.add(node(expr.TryCast, types.SmallInt, column), node(expr.TryCast, types.Float, column))
	}
	f.check()
}

func TestTimeCasts(t *testing.T) {
	f := newFixture(t, 64)
	moments := []types.Type{types.Date, types.Timestamp, types.TimestampTZ}
	for _, from := range moments {
		for _, to := range moments {
			f.add(expr.Convert(f.edges(from), to))
		}
	}
	f.add(expr.Convert(f.edges(types.Timestamp), types.Time), node(expr.TryCast, types.Timestamp, f.edges(types.Date)))
	f.check()
}

func TestTextCasts(t *testing.T) {
	f := newFixture(t, 200)
	column := f.column(texts(types.Varchar, slices.Concat(numerals, moments)))
	for _, each := range slices.Concat(integerTypes, decimalTypes, floatTypes, otherTypes, []types.Type{types.TimestampTZ}) {
		f.add(expr.Convert(f.edges(each), types.Varchar))
		if parsed := expr.Convert(column, each); !capability.HostOnly(parsed) {
			f.add(parsed)
		}
	}
	f.add(node(expr.TryCast, types.Integer, column), node(expr.TryCast, types.Blob, column))
	f.check()
}

func TestRandomFloatsAsText(t *testing.T) {
	f := newFixture(t, 600)
	var doubles, floats, written []value.Value
	for row := range f.rows {
		double, float := f.random.Uint64(), f.random.Uint32()
		if row%3 == 0 { // powers of two have unequal gaps to their neighbours
			double, float = double>>52<<52, float>>23<<23
		}
		doubles = append(doubles, value.Double(math.Float64frombits(double)))
		floats = append(floats, value.Value{Type: types.Float, Float: float64(math.Float32frombits(float))})
		written = append(written, value.Varchar(strconv.FormatFloat([]float64{doubles[row].Float, floats[row].Float}[row%2], 'e', row%25, 64)))
	}
	column := f.column(written)
	f.add(expr.Convert(f.column(doubles), types.Varchar), expr.Convert(f.column(floats), types.Varchar))
	f.add(expr.Convert(column, types.Double), expr.Convert(column, types.Float))
	f.check()
}

func TestCaseOfEveryLetter(t *testing.T) {
	var runs []string
	for _, letters := range unicode.CaseRanges {
		var run []rune
		for point := rune(letters.Lo) - 1; point <= rune(letters.Hi)+1; point++ {
			run = append(run, point)
		}
		runs = append(runs, string(run))
	}
	f := newFixture(t, len(runs)+1)
	column := f.column(texts(types.Varchar, runs))
	f.call(function.Upper, types.Varchar, column)
	f.call(function.Lower, types.Varchar, column)
	f.check()
}

// Short strings over two letters put matches and near misses at every alignment.
func TestSearchesAtEveryAlignment(t *testing.T) {
	f := newFixture(t, 2000)
	random := func(longest int) *expr.Expr {
		words := make([]string, f.rows-1)
		for i := range words {
			for range f.random.IntN(longest + 1) {
				words[i] += []string{"a", "a", "a", "a", "`", "é"}[f.random.IntN(6)]
			}
		}
		return f.column(texts(types.Varchar, words))
	}
	s, part := random(30), random(10)
	for _, name := range []*function.Function{function.Contains, function.StartsWith, function.EndsWith, function.Equal, function.Less} {
		f.add(test(name, s, part))
	}
	f.call(function.Strpos, types.BigInt, s, part)
	f.call(function.Replace, types.Varchar, s, part, str("-"))
	f.call(function.SplitPart, types.Varchar, s, part, number(types.BigInt, -2))
	f.check()
}

func TestConstantPatterns(t *testing.T) {
	f := newFixture(t, 300)
	column := f.edges(types.Varchar)
	for _, pattern := range []string{
		"", "%", "%%", "abc", "a%", "%c", "%b%", "a%a", "ab%bc", "%ab%ab%ab%", "%abcabcabc%", "%over the lazy%g", "%yabc", "%語%", "h_llo%", "%a%b%c%a%b%c%a%",
	} {
		f.add(test(function.Like, column, str(pattern)))
	}
	for _, pattern := range [][2]string{{`a\%`, `\`}, {`\_`, `\`}, {`%\\`, `\`}, {`a\`, `\`}, {`a%%`, `%`}, {`a%`, ``}, {`a`, `xy`}} {
		f.add(test(function.LikeEscape, column, str(pattern[0]), str(pattern[1])))
	}
	f.add(test(function.LikeEscape, column, f.edges(types.Varchar), f.column(texts(types.Varchar, []string{"", `\`, "%", "a"}))))
	f.check()
}

func TestOnlyNeededFailures(t *testing.T) {
	f := newFixture(t, 400)
	a, b := f.column(integers(types.Integer, 0, 1, 6)), f.column(integers(types.Integer, 0, 2, 3))
	p, q := f.edges(types.Boolean), f.edges(types.Boolean)
	ratio := expr.Apply(function.Quotient, types.Integer, a, b)
	risky := test(function.Greater, ratio, number(types.Integer, 1))
	raised := expr.Apply(function.Error, types.Integer, str("boom"))
	for _, op := range []expr.Op{expr.And, expr.Or} {
		f.add(node(op, types.Boolean, p, q), node(op, types.Boolean, risky, p), node(op, types.Boolean, p, risky, q))
	}
	f.add(
		node(expr.Case, types.Integer, p, ratio, risky, a, q, raised, b), node(expr.Coalesce, types.Integer, a, ratio, raised),
		node(expr.Coalesce, types.Integer, ratio, b), test(function.IsNull, ratio), node(expr.TryCast, types.TinyInt, ratio),
		expr.Apply(function.Add, types.Integer, expr.Const(value.Null(types.Integer)), ratio), expr.Apply(function.Least, types.Integer, a, ratio),
	)

	labels := node(expr.Case, types.Varchar, risky, str("high"), p, expr.Const(value.Null(types.Varchar)), q, str("high"), str("a"))
	f.add(labels, test(function.Less, labels, str("b")), str("label"))

	// A costly value that one branch skipped must not be reused outside it.
	s := f.edges(types.Varchar)
	upper := expr.Apply(function.Upper, types.Varchar, s)
	f.add(node(expr.Case, types.Varchar, p, expr.Apply(function.Left, types.Varchar, upper, number(types.BigInt, 2)), q, upper, s), upper)
	times := f.column(integers(types.BigInt, 3, 1<<30))
	f.add(node(expr.Case, types.Varchar, test(function.Less, times, number(types.BigInt, 9)), expr.Apply(function.Repeat, types.Varchar, str("ab"), times), s))
	f.check()
}

func TestDictionaries(t *testing.T) {
	for _, size := range []int{5, 100, 600, 5000} {
		t.Run(strconv.Itoa(size), func(t *testing.T) {
			f := newFixture(t, 700)
			entries := []string{"", "x", "~ never used"}
			for i := range size - len(entries) {
				entries = append(entries, strconv.Itoa(i*7))
			}
			slices.Sort(entries)
			sorted, repeating := f.dictionary(entries, true), f.dictionary(slices.Concat(entries[:3], entries), false)
			for _, column := range []*expr.Expr{sorted, repeating} {
				for _, name := range comparisons {
					f.add(test(name, column, str("7")), test(name, str("8"), column))
				}
				f.add(
					expr.Convert(column, types.SmallInt), node(expr.TryCast, types.Double, column), test(function.Like, column, str("%1%")),
					node(expr.Coalesce, types.Varchar, column, str("none")), expr.Apply(function.StripAccents, types.Varchar, column), test(function.IsNull, column),
					expr.Apply(function.Length, types.BigInt, node(expr.Coalesce, types.Varchar, column, expr.Apply(function.Error, types.Varchar, str("null")))),
					expr.Apply(function.StringSplit, types.List(types.Varchar), column, str("1")), expr.Convert(column, types.Interval),
					expr.Apply(function.Graphemes, types.List(types.Varchar), column),
				)
			}
			f.add(test(function.Less, sorted, repeating), expr.Apply(function.Concatenate, types.Varchar, sorted, f.edges(types.Varchar)))
			f.add(expr.Apply(function.StripAccents, types.Varchar, f.edges(types.Varchar)))
			f.check()
		})
	}
}
