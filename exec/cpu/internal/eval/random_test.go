package eval

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/batch/batchtest"
	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

var testTypes = slices.Concat(batchtest.Types, []types.Type{
	types.TinyInt, types.Decimal(4, 1), types.Decimal(18, 6), types.Date, types.Time, types.Timestamp, types.List(types.Varchar),
})

// generator makes random well-typed expressions over a column of each test type.
type generator struct {
	*rand.Rand
	made []*expr.Expr
}

func choose[T any](g *generator, among ...T) T { return among[g.IntN(len(among))] }

func (g *generator) values(t types.Type, count int) []value.Value {
	drawn := batchtest.Values(g.Rand, t, count)
	tame := g.IntN(2) == 0
	for i := range drawn {
		switch v := &drawn[i]; {
		case v.Null:
		case t.ID == types.VarcharID:
			v.Str = ""
			for range g.IntN(5) {
				v.Str += choose(g, "a", "a", "b", "%", "%", "_", "é", "1", "7", "Abcdefgh")
			}
		case t.ID == types.JSONID:
			v.Str = choose(g, `{"a":[1,7],"b":{"a":null}}`, `[1,"a"]`, `"b"`, `null`)
		case t.ID == types.TimeID:
			v.Int = int128.From(g.Int64N(civil.Day))
		case t.ID == types.DateID || t.ID == types.TimestampID || t.IsExact() && tame:
			v.Int = int128.From(g.Int64N(21) - 8)
		}
	}
	return drawn
}

func (g *generator) several(t types.Type, depth, count int) (args []*expr.Expr) {
	for range count {
		args = append(args, g.expression(t, depth))
	}
	return args
}

func (g *generator) expression(t types.Type, depth int) *expr.Expr {
	if len(g.made) > 0 && g.IntN(3) == 0 {
		if again := choose(g, g.made...); again.Type.Equal(t) {
			return again
		}
	}
	for depth > 0 && g.IntN(6) > 0 {
		if e := g.operation(t, depth-1); e != nil {
			g.made = append(g.made, e)
			return e
		}
	}
	if at := slices.IndexFunc(testTypes, t.Equal); at >= 0 && g.IntN(3) > 0 {
		return expr.Ref(expr.ColumnID(at), t)
	}
	return expr.Const(g.values(t, 1)[0])
}

// operation is nil if the kind that it drew cannot give that type.
func (g *generator) operation(t types.Type, depth int) *expr.Expr {
	other := choose(g, testTypes...)
	switch g.IntN(9) {
	case 0:
		e := &expr.Expr{Op: expr.Case, Type: t}
		for range 1 + g.IntN(2) {
			e.Args = append(e.Args, g.expression(types.Boolean, depth), g.expression(t, depth))
		}
		e.Args = append(e.Args, g.expression(t, depth))
		return e
	case 1:
		return choose(g, &expr.Expr{Op: expr.Coalesce, Type: t, Args: g.several(t, depth, 3)}, expr.Apply(choose(g, function.Least, function.Greatest), t, g.several(t, depth, 2)...))
	case 2:
		if castKernel(other, t) != nil {
			return &expr.Expr{Op: choose(g, expr.Cast, expr.TryCast), Type: t, Args: g.several(other, depth, 1)}
		}
	case 3:
		pair := types.Struct(types.Field{Name: "a", Type: other}, types.Field{Name: "b", Type: t})
		return choose(g,
			expr.Apply(function.ListExtract, t, g.expression(types.List(t), depth), g.expression(types.BigInt, 0)),
			expr.Apply(function.StructExtract, t, g.expression(pair, depth), expr.Const(value.Int(types.Integer, 1))))
	case 4, 5:
		return g.declared(t, depth)
	default:
		return g.generic(t, other, depth)
	}
	return nil
}

func (g *generator) declared(t types.Type, depth int) *expr.Expr {
	for range 30 {
		f := choose(g, function.All()...)
		if len(f.Signatures) == 0 || f.Has(function.Volatile) || slices.Contains([]*function.Function{function.Repeat, function.LPad, function.RPad, function.ListRange}, f) {
			continue // the last four would fill memory
		}
		if signature := choose(g, f.Signatures...); signature.Result.Equal(t) {
			e := expr.Apply(f, t)
			for _, arg := range signature.Args {
				e.Args = append(e.Args, g.expression(arg, depth))
			}
			return e
		}
	}
	return nil
}

func (g *generator) generic(t, other types.Type, depth int) *expr.Expr {
	switch {
	case t.ID == types.BooleanID:
		return g.predicate(other, depth)
	case t.ID == types.ListID:
		return choose(g,
			expr.Apply(function.ListValue, t, g.several(t.Element(), depth, g.IntN(3))...),
			expr.Apply(function.ListConcat, t, g.several(t, depth, 2)...),
			expr.Apply(function.ListSlice, t, append(g.several(t, depth, 1), g.several(types.BigInt, 0, 2)...)...))
	case t.ID == types.StructID:
		return expr.Apply(function.StructPack, t, g.expression(t.Fields[0].Type, depth), g.expression(t.Fields[1].Type, depth))
	case t.IsInteger() && g.IntN(2) == 0:
		return expr.Apply(choose(g, function.Multiply, function.Quotient, function.BitAnd, function.Xor, function.ShiftLeft, function.ShiftRight), t, g.several(t, depth, 2)...)
	case t.IsNumeric() && g.IntN(4) == 0:
		return expr.Apply(choose(g, function.Abs, function.Negate), t, g.expression(t, depth))
	case t.IsNumeric():
		return expr.Apply(choose(g, function.Add, function.Subtract, function.Modulo), t, g.several(t, depth, 2)...)
	}
	return nil
}

func (g *generator) predicate(of types.Type, depth int) *expr.Expr {
	compare := func(a, b *expr.Expr) *expr.Expr {
		return expr.Apply(choose(g, function.Equal, function.NotEqual, function.Less, function.LessEqual, function.Greater, function.GreaterEqual, function.Same), types.Boolean, a, b)
	}
	operand := g.expression(of, depth)
	switch g.IntN(7) {
	case 0, 1:
		return &expr.Expr{Op: choose(g, expr.And, expr.Or), Type: types.Boolean, Args: g.several(types.Boolean, depth, 2+g.IntN(2))}
	case 2:
		in := &expr.Expr{Op: expr.In, Type: types.Boolean, Args: []*expr.Expr{operand}}
		for _, member := range g.values(of, 6) {
			if !member.Null {
				in.Args = append(in.Args, expr.Const(member))
			}
		}
		return in
	case 3:
		bounds := g.values(of, 2)
		return expr.All(compare(operand, expr.Const(bounds[0])), compare(expr.Const(bounds[1]), operand))
	case 4:
		return choose(g, expr.Apply(function.IsNull, types.Boolean, operand), expr.Apply(function.Like, types.Boolean, g.several(types.Varchar, depth, 2)...))
	}
	return compare(operand, g.expression(of, depth))
}

// table is a batch in random encodings, the same values by row, and some of its positions.
func (g *generator) table() (in *batch.Batch, rows [][]value.Value, sel []int32) {
	in = &batch.Batch{Rows: choose(g, 0, 1, 7, 70)}
	rows = make([][]value.Value, in.Rows)
	for _, t := range testTypes {
		drawn := g.values(t, in.Rows)
		in.Columns = append(in.Columns, batchtest.Vector(g.Rand, t, drawn))
		for row, v := range drawn {
			rows[row] = append(rows[row], v)
		}
	}
	sel = []int32{}
	for row, all := 0, g.IntN(2) == 0; row < in.Rows; row++ {
		if all || g.IntN(3) > 0 {
			sel = append(sel, int32(row))
		}
	}
	return in, rows, sel
}

func testColumns() (columns []plan.Column) {
	for i, t := range testTypes {
		columns = append(columns, plan.Column{ID: expr.ColumnID(i), Type: t})
	}
	return columns
}

// survivors checks that run fails at the first row that the model fails, then does the same without
// that row, and at last gives the rows that succeed.
func survivors(t *testing.T, in *batch.Batch, sel []int32, fails func(row int32) bool, run func(sel []int32) error) []int32 {
	t.Helper()
	for attempt := 0; ; attempt++ {
		given := sel
		if len(sel) == in.Rows {
			given = nil
		}
		err, first := run(given), slices.IndexFunc(sel, fails)
		if first < 0 && err == nil {
			return sel
		}
		failure, _ := errors.AsType[*RowError](err)
		if first < 0 || failure == nil || failure.Row != int(sel[first]) || !sqlerr.Is(err, sqlerr.Data) {
			t.Fatalf("got %v (%+v), but the first failure is at %d of %v", err, failure, first, sel)
		}
		if sel = slices.Delete(sel, first, first+1); attempt == 2 {
			sel = slices.DeleteFunc(sel, fails)
		}
	}
}

func TestProgramMatchesModel(t *testing.T) {
	for seed := range uint64(1500) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
			e := g.expression(choose(g, testTypes...), 1+g.IntN(3))
			program, err := Compile(t.Context(), []*expr.Expr{e}, testColumns())
			if err != nil {
				t.Fatal(err)
			}
			for range 2 {
				in, rows, sel := g.table()
				wants, errs := make([]value.Value, in.Rows), make([]error, in.Rows)
				for _, row := range sel {
					wants[row], errs[row] = model(e, rows[row])
				}
				var results []*batch.Vector
				sel = survivors(t, in, sel, func(row int32) bool { return errs[row] != nil }, func(sel []int32) (err error) {
					results, err = program.Run(in, sel)
					return err
				})
				if got := results[0]; got.Len != len(sel) || !got.Type.Equal(e.Type) || got.Dict == nil && got.Storage > e.Type.Physical() {
					t.Fatalf("%d rows of %s stored as %d, want %d of %s", got.Len, got.Type, got.Storage, len(sel), e.Type)
				}
				for i, row := range sel {
					if got, want := text.Format(results[0].Value(i)), text.Format(wants[row]); got != want {
						t.Fatalf("row %d of %s (op %d) is %s, want %s", row, e.Func, e.Op, got, want)
					}
				}
			}
		})
	}
}

func TestFilterMatchesModel(t *testing.T) {
	for seed := range uint64(1000) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := &generator{Rand: rand.New(rand.NewPCG(seed, 2))}
			predicate := g.predicate(choose(g, testTypes...), g.IntN(3))
			if g.IntN(2) == 0 {
				predicate = expr.All(predicate, g.predicate(choose(g, testTypes...), g.IntN(2)))
			}
			filter, err := CompileFilter(t.Context(), predicate, testColumns())
			if err != nil {
				t.Fatal(err)
			}
			for range 2 {
				in, rows, sel := g.table()
				rejected, failed := make([]bool, in.Rows), make([]bool, in.Rows)
				for _, row := range sel {
					for _, term := range expr.Conjuncts(predicate) {
						v, err := model(term, rows[row])
						rejected[row], failed[row] = rejected[row] || err == nil && !v.IsTrue(), failed[row] || err != nil
					}
				}
				var got []int32
				sel = survivors(t, in, sel, func(row int32) bool { return failed[row] && !rejected[row] }, func(sel []int32) (err error) {
					got, err = filter.Select(in, sel)
					return err
				})
				if want := slices.DeleteFunc(sel, func(row int32) bool { return rejected[row] }); got == nil || !slices.Equal(got, want) {
					t.Fatalf("kept %v, want %v", got, want)
				}
			}
		})
	}
}
