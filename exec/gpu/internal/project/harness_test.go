package project

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gsql/gsql/exec/cpu"
	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device/devicetest"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/settings"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// fixture is a table on which the device's answers are compared with the CPU's.
type fixture struct {
	t      *testing.T
	env    codegen.Env
	random *rand.Rand
	rows   int
	host   map[expr.ColumnID]*batch.Vector
	inputs map[expr.ColumnID]Input
	exprs  []*expr.Expr
}

func newFixture(t *testing.T, rows int) *fixture {
	return &fixture{
		t: t, env: codegen.Env{Queue: devicetest.Open(t), Evaluator: cpu.Evaluator(nil)}, random: rand.New(rand.NewPCG(1, 2)), rows: rows,
		host: map[expr.ColumnID]*batch.Vector{}, inputs: map[expr.ColumnID]Input{},
	}
}

func (f *fixture) define(v *batch.Vector, facts expr.Facts) *expr.Expr {
	id := expr.ColumnID(len(f.host) + 1)
	f.host[id], f.inputs[id] = v, Input{Vector: columns.UploadVector(f.env.Queue, v), Facts: facts}
	return expr.Ref(id, v.Type)
}

// draw gives each of the choices a row, as far as the rows go, in a random order.
func (f *fixture) draw(choices []value.Value) []value.Value {
	values := make([]value.Value, f.rows)
	for row, place := range f.random.Perm(f.rows) {
		values[row] = choices[place%len(choices)]
	}
	return values
}

func (f *fixture) column(choices []value.Value) *expr.Expr {
	return f.define(batch.FromValues(choices[0].Type, f.draw(choices)), expr.Facts{})
}

func (f *fixture) edges(t types.Type) *expr.Expr { return f.column(edges(t)) }

// narrowed is a column stored in 16 bits, with arbitrary values under its NULLs.
func (f *fixture) narrowed(t types.Type, facts expr.Facts, choices ...int64) *expr.Expr {
	v := batch.FromValues(types.SmallInt, f.draw(integers(types.SmallInt, choices...)))
	for row := range f.rows {
		if v.IsNull(row) {
			batch.Values[int16](v)[row] = int16(f.random.Int32())
		}
	}
	v.Type = t
	return f.define(v, facts)
}

// dictionary is a column that never uses the last entry, and has wild codes under its NULLs.
func (f *fixture) dictionary(entries []string, ascending bool) *expr.Expr {
	codes := make([]int64, len(entries)-1)
	for i := range codes {
		codes[i] = int64(i)
	}
	v := *f.host[f.narrowed(types.BigInt, expr.Facts{}, codes...).Column]
	v.Type, v.Dict = types.Varchar, batch.FromValues(types.Varchar, texts(types.Varchar, entries)[1:])
	v.Dict.Ascending = ascending
	return f.define(&v, expr.Facts{Dictionary: true})
}

func (f *fixture) add(exprs ...*expr.Expr) { f.exprs = append(f.exprs, exprs...) }

func (f *fixture) call(name *function.Function, result types.Type, args ...*expr.Expr) {
	f.add(expr.Apply(name, result, args...))
}

func (f *fixture) atRow(e *expr.Expr, row int) *expr.Expr {
	return e.Rewrite(func(node *expr.Expr) *expr.Expr {
		if node.Op == expr.Column {
			return expr.Const(f.host[node.Column].Value(row))
		}
		return node
	})
}

// check compares each expression's value with the CPU's, and the rows for which it fails, on both tiers.
func (f *fixture) check() {
	f.t.Helper()
	for _, tier := range []settings.Tier{settings.ReadyTier, settings.FusedTier} {
		f.env.Queue.UseTier(tier)
		f.checkTier()
	}
}

func (f *fixture) checkTier() {
	f.t.Helper()
	p := newProjection(f.env, f.rows, f.inputs)
	results, _, err := p.evaluate(f.exprs, flagFailures)
	if err != nil {
		f.t.Fatal(err)
	}
	got := devicetest.Download(f.t, f.env.Queue, &batch.Batch{Rows: f.rows, Columns: results})
	for i, failed := range f.failures(p) {
		for row := range f.rows {
			constant := f.atRow(f.exprs[i], row)
			want, err := f.env.Evaluator.Constant(constant)
			if err != nil && !sqlerr.Is(err, sqlerr.Data) {
				f.t.Fatalf("%s: %v", describe(constant), err)
			}
			if (err != nil) != (failed[row] != 0) {
				f.t.Errorf("%s: failed is %d, but the CPU gives %s, %v", describe(constant), failed[row], text.Format(want), err)
				break
			}
			if err == nil && !matches(got.Columns[i].Value(row), want, f.exprs[i].Any(isApproximate)) {
				f.t.Errorf("%s = %q, want %q", describe(constant), text.Format(got.Columns[i].Value(row)), text.Format(want))
				break
			}
		}
	}
}

// failures gives a flag for each expression and row.
func (f *fixture) failures(p *projection) [][]int8 {
	lowered := slices.Clone(f.exprs)
	for i, e := range lowered {
		var err error
		if lowered[i], err = p.lower(e); err != nil {
			f.t.Fatal(err)
		}
	}
	k := p.newKernel("flag_each")
	var stored []*batch.Vector
	for _, v := range k.Results(lowered) {
		stored = append(stored, k.StoreFailures(nil, v))
	}
	if err := k.Run(); err != nil {
		f.t.Fatal(err)
	}
	flags := make([][]int8, len(stored))
	for i, failed := range stored {
		if flags[i] = make([]int8, f.rows); failed != nil {
			flags[i] = devicetest.Read[int8](f.t, f.env.Queue, failed.Values, f.rows)
		}
	}
	return flags
}

func isApproximate(e *expr.Expr) bool {
	return e.Func.Has(function.Approximate)
}

func matches(got, want value.Value, approximate bool) bool {
	return expr.Equal(expr.Const(got), expr.Const(want)) ||
		approximate && got.Null == want.Null && math.Abs(got.Float-want.Float) <= 1e-12*math.Abs(want.Float)
}

func describe(e *expr.Expr) string {
	if e.Op == expr.Constant {
		return fmt.Sprintf("%.60q::%s", text.Format(e.Value), e.Type)
	}
	args := make([]string, len(e.Args))
	for i, arg := range e.Args {
		args[i] = describe(arg)
	}
	name := [...]string{expr.Call: fmt.Sprint(e.Func), "cast", "try_cast", "and", "or", "case", "coalesce", "in"}[e.Op]
	return fmt.Sprintf("%s(%s)::%s", name, strings.Join(args, ", "), e.Type)
}

func node(op expr.Op, t types.Type, args ...*expr.Expr) *expr.Expr {
	return &expr.Expr{Op: op, Type: t, Args: args}
}

func test(name *function.Function, args ...*expr.Expr) *expr.Expr {
	return expr.Apply(name, types.Boolean, args...)
}

func number(t types.Type, x int64) *expr.Expr { return expr.Const(value.Int(t, x)) }

func str(s string) *expr.Expr { return expr.Const(value.Varchar(s)) }

func in(e *expr.Expr, choices []value.Value) *expr.Expr {
	list := node(expr.In, types.Boolean, e)
	for _, choice := range choices {
		list.Args = append(list.Args, expr.Const(choice))
	}
	return list
}
