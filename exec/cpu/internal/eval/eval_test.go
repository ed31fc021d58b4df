package eval

import (
	"bytes"
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

var _ plan.Evaluator = Evaluator{}

func TestEveryFunctionHasOneKernel(t *testing.T) {
	for _, declared := range function.All() {
		if kernelFor(declared) == nil && lambdaKernels[declared] == nil {
			t.Errorf("%s has no kernel", declared.Name)
		}
	}
	if count := len(kernels) + len(cachingKernels) + len(lambdaKernels); count != len(function.All()) {
		t.Errorf("%d kernels for %d functions", count, len(function.All()))
	}
}

func number(t types.Type, v int64) *expr.Expr { return expr.Const(value.Int(t, v)) }

func literal(s string) *expr.Expr { return expr.Const(value.Varchar(s)) }

func TestErrorsNameOperationTypeAndOperands(t *testing.T) {
	for want, e := range map[string]*expr.Expr{
		"overflow in 127 + 1 (TINYINT)":                          expr.Apply(function.Add, types.TinyInt, number(types.TinyInt, 127), number(types.TinyInt, 1)),
		"division by zero in 1.5 % 0.0 (DECIMAL(4,1))":           expr.Apply(function.Modulo, types.Decimal(4, 1), number(types.Decimal(4, 1), 15), number(types.Decimal(4, 1), 0)),
		"could not convert string 'x' to DATE":                   expr.Convert(literal("x"), types.Date),
		"could not convert INTEGER 300 to TINYINT: out of range": expr.Convert(number(types.Integer, 300), types.TinyInt),
		"invalid code point in chr(-1) (VARCHAR)":                expr.Apply(function.Chr, types.Varchar, number(types.Integer, -1)),
		"100% wrong": expr.Apply(function.Error, types.List(types.Date), literal("100% wrong")),
	} {
		if _, err := (Evaluator{}).Constant(e); !sqlerr.Is(err, sqlerr.Data) || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestHugeStringsAreRefused(t *testing.T) {
	for count, kind := range map[int64]sqlerr.Kind{1 << 40: sqlerr.Data, 1<<31 + 1: sqlerr.Resource} {
		if _, err := (Evaluator{}).Constant(expr.Apply(function.Repeat, types.Varchar, literal("a"), number(types.BigInt, count))); !sqlerr.Is(err, kind) {
			t.Errorf("%d copies give %v, want a %s error", count, err, kind)
		}
	}
}

func varchars(items ...string) *batch.Vector {
	var held []value.Value
	for _, s := range items {
		held = append(held, value.Varchar(s))
	}
	return batch.FromValues(types.Varchar, held)
}

func coded(dict *batch.Vector, codes ...int32) *batch.Batch {
	return &batch.Batch{Rows: len(codes), Columns: []*batch.Vector{{Type: types.Varchar, Storage: types.Int32, Len: len(codes), Values: mem.Of(codes), Dict: dict}}}
}

func TestDictionaryEntriesAreComputedOnceAndFailOnlyWhenUsed(t *testing.T) {
	column := plan.Column{ID: 3, Type: types.Varchar}
	padded := expr.Convert(expr.Convert(column.Ref(), types.Integer), types.Varchar)
	program, err := Compile(t.Context(), []*expr.Expr{padded}, []plan.Column{column})
	if err != nil {
		t.Fatal(err)
	}
	dict := varchars("007", "bad", "1e2")
	var dicts []*batch.Vector
	for range 2 {
		results, err := program.Run(coded(dict, 2, 0, 2), nil)
		if err != nil || results[0].Value(0).Str != "100" || results[0].Value(1).Str != "7" {
			t.Fatalf("got %v, %v", results, err)
		}
		dicts = append(dicts, results[0].Dict)
	}
	if dicts[0] == nil || dicts[0] != dicts[1] {
		t.Errorf("the batches have dictionaries %p and %p, want one", dicts[0], dicts[1])
	}
	_, err = program.Run(coded(dict, 1, 0, 1), []int32{1, 2})
	if failure, ok := errors.AsType[*RowError](err); !ok || failure.Row != 2 {
		t.Errorf("got %v, want a failure at row 2", err)
	}
	if results, err := program.Run(coded(varchars("4", "5"), 1, 0), nil); err != nil || results[0].Value(0).Str != "5" {
		t.Errorf("another dictionary gives %v, %v", results, err)
	}
}

func TestEachListsFailedRows(t *testing.T) {
	input := varchars(append(slices.Repeat([]string{"1"}, 5000), "x", "2")...)
	result, failed, err := Evaluator{}.Each(expr.Convert(expr.Ref(9, types.Varchar), types.BigInt), input)
	if err != nil || !slices.Equal(failed, []int32{5000}) || !result.IsPlain() || result.NullCount() != 1 || result.Int(5001) != 2 {
		t.Errorf("got %+v, %v, %v", result, failed, err)
	}
}

func TestFactsKeepWideDecimalsIn64Bits(t *testing.T) {
	column := plan.Column{Type: types.Decimal(30, 2)}
	operand := column.Ref()
	operand.Facts = expr.Facts{Bounded: true, Min: int128.From(-300), Max: int128.From(200)}
	program, err := Compile(t.Context(), []*expr.Expr{expr.Apply(function.Multiply, types.Decimal(38, 4), operand, operand)}, []plan.Column{column})
	if err != nil {
		t.Fatal(err)
	}
	stored := batch.FromValues(column.Type, []value.Value{value.Int(column.Type, -300)})
	results, err := program.Run(&batch.Batch{Rows: 1, Columns: []*batch.Vector{stored}}, nil)
	if err != nil || results[0].Storage != types.Int64 || results[0].Int(0) != 90_000 {
		t.Errorf("got %+v, %v", results, err)
	}
}

func TestDivisionByMultiplication(t *testing.T) {
	source := rand.New(rand.NewPCG(1, 2))
	for shift := range 62 {
		for _, by := range []int64{2 << shift, 2<<shift + 1, 4<<shift - 1, max(source.Int64()>>shift, 2)} {
			top := math.MaxInt64 / by * by
			for _, v := range []int64{0, by, by - 1, -by, 1 - by, top, top - 1, -top, math.MaxInt64, math.MinInt64, source.Int64()} {
				if got := newDivisor(uint64(by)).quotient(v); got != v/by {
					t.Fatalf("%d / %d gives %d", v, by, got)
				}
			}
		}
	}
}

func TestComomentSurvivesCancellation(t *testing.T) {
	n, sum, squares, lost := 0.0, new(big.Float).SetPrec(500), new(big.Float).SetPrec(500), 0.0
	for _, x := range []float64{1e9 + 1, 1e9 + 2, 1e9 + 6} {
		n, lost = n+1, lost+productError(x, x)
		sum.Add(sum, big.NewFloat(x))
		squares.Add(squares, big.NewFloat(x*x))
	}
	pair := func(exact *big.Float) []float64 {
		rounded, _ := exact.Float64()
		rest, _ := new(big.Float).Sub(exact, big.NewFloat(rounded)).Float64()
		return []float64{rounded, rest}
	}
	e := expr.Apply(function.Comoment, types.Double)
	for _, arg := range slices.Concat([]float64{n}, pair(sum), pair(sum), pair(squares), []float64{lost}) {
		e.Args = append(e.Args, expr.Const(value.Double(arg)))
	}
	if got, err := (Evaluator{}).Constant(e); err != nil || got.Float != 3*41-9*9 {
		t.Errorf("got %v, %v", got.Float, err)
	}
}

func TestIndexMatchesBytesIndex(t *testing.T) {
	source := rand.New(rand.NewPCG(1, 2))
	draw := func(size, letters int) []byte {
		drawn := make([]byte, size)
		for i := range drawn {
			drawn[i] = "a`b\x80\x00"[source.IntN(letters)]
		}
		return drawn
	}
	for range 20_000 {
		letters := 2 + source.IntN(4)
		s, needle := draw(source.IntN(200), letters), draw(source.IntN(9), letters)
		if got, want := index(s, needle), bytes.Index(s, needle); got != want {
			t.Fatalf("%q is at %d of %q, not %d", needle, want, s, got)
		}
	}
}

func TestRangesAndJoins(t *testing.T) {
	list := func(start, step, count int64) *expr.Expr {
		return expr.Apply(function.ListRange, types.List(types.BigInt), number(types.BigInt, start), number(types.BigInt, step), number(types.BigInt, count))
	}
	join := func(e *expr.Expr) *expr.Expr {
		return expr.Apply(function.ListJoin, types.Varchar, expr.Convert(e, types.List(types.Varchar)), literal("; "))
	}
	for want, e := range map[string]*expr.Expr{
		"[5, 3, 1]": list(5, -2, 3), "[]": list(5, 1, -1), "1; 2": join(list(1, 1, 2)), "a; ; b": join(literal("[NULL, a, '', NULL, b]")),
		"NULL": join(literal("[NULL]")), "": join(literal("[]")),
	} {
		if got, err := (Evaluator{}).Constant(e); err != nil || text.Format(got) != want {
			t.Errorf("got %s, %v; want %s", text.Format(got), err, want)
		}
	}
	for _, e := range []*expr.Expr{list(0, 1, 1<<40), list(math.MaxInt64, 1, 2)} {
		if _, err := (Evaluator{}).Constant(e); !sqlerr.Is(err, sqlerr.Data) {
			t.Errorf("got %v, want a data error", err)
		}
	}
}
