package project

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/device/devicetest"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sys/mem"
)

func TestErrorIsTheCPUsForTheLeastRow(t *testing.T) {
	f := newFixture(t, 3000)
	long := expr.Apply(function.Concatenate, types.Varchar, f.edges(types.Varchar), str(strings.Repeat("9", 300)))
	overflow := expr.Apply(function.Multiply, types.HugeInt, f.edges(types.HugeInt), f.edges(types.HugeInt))
	for _, e := range []*expr.Expr{
		overflow,
		expr.Convert(long, types.Integer),
		expr.Convert(f.edges(types.Float), types.TinyInt),
		expr.Convert(f.dictionary([]string{"1", "two", "3", "four"}, false), types.Integer),
		expr.Apply(function.Negate, types.Interval, f.edges(types.Interval)),
		expr.Apply(function.ListValue, types.List(types.HugeInt), overflow),
	} {
		var want codegen.RowError
		for want.Row = -1; want.Err == nil; {
			want.Row++
			_, want.Err = f.env.Evaluator.Constant(f.atRow(e, int(want.Row)))
		}
		_, err := Run(f.env, f.rows, f.inputs, []*expr.Expr{e})
		var got *codegen.RowError
		if !errors.As(err, &got) || got.Row != want.Row || got.Error() != want.Error() {
			t.Errorf("got %#v (%v), want %q in row %d", got, err, want.Error(), want.Row)
		}
	}
}

func TestPositionsAndStorage(t *testing.T) {
	f := newFixture(t, 4)
	q := f.env.Queue
	numbers := columns.UploadVector(q, batch.FromValues(types.BigInt, integers(types.BigInt, 10, 20, 30, 40)[1:]))
	names := columns.UploadVector(q, batch.FromValues(types.Varchar, texts(types.Varchar, []string{"a", "bb"})))
	inputs := map[expr.ColumnID]Input{
		1: {Vector: numbers},
		2: {Vector: names, Rows: devicetest.Put(q, []int32{2, -1, 0, 1}), MayMiss: true},
	}
	plain, gathered := expr.Ref(1, types.BigInt), expr.Ref(2, types.Varchar)
	exprs := []*expr.Expr{
		plain, gathered, expr.Apply(function.Upper, types.Varchar, gathered), expr.Apply(function.Modulo, types.BigInt, plain, number(types.BigInt, 7)),
	}
	results, err := Run(f.env, 4, inputs, exprs)
	if err != nil {
		t.Fatal(err)
	}
	if results[0] != numbers || results[3].Storage != types.Int8 || results[3].Nullable() {
		t.Errorf("a column was copied, or a remainder is wide or nullable: %+v", results[3])
	}
	host := devicetest.Download(t, q, &batch.Batch{Rows: 4, Columns: results})
	for i, want := range []string{"10 20 30 40", "bb NULL NULL a", "BB NULL NULL A", "3 6 2 5"} {
		var got []string
		for row := range host.Rows {
			got = append(got, text.Format(host.Columns[i].Value(row)))
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("column %d is %v, want %s", i, got, want)
		}
	}
	if empty, err := Run(f.env, 0, inputs, exprs); err != nil || empty[2].Len != 0 || !empty[2].Type.Equal(types.Varchar) {
		t.Errorf("no rows gave %v, %v", empty, err)
	}
}

func TestEqualValuesHashAlike(t *testing.T) {
	f := newFixture(t, 300)
	entries := []string{"", "a", "abcdefgh", "abcdefghi", "a\x00", "unused"}
	pairs := [][2]*expr.Expr{
		{f.narrowed(types.HugeInt, expr.Facts{}, -1, 0, 7), f.edges(types.HugeInt)},
		{f.dictionary(entries, false), f.column(texts(types.Varchar, entries))},
		{f.edges(types.Double), f.edges(types.Double)},
		{f.edges(types.Interval), f.edges(types.Interval)},
	}
	k := codegen.New(f.env)
	k.Line("if (const i64 row = global_thread(); row < %d) {", f.rows)
	hash := func(e *expr.Expr) string {
		return k.Hash(k.Load(f.inputs[e.Column].Vector, "row", "false", expr.Facts{}))
	}
	agree := make([]mem.Span, len(pairs))
	for i, pair := range pairs {
		agree[i] = f.env.Queue.Alloc(f.rows)
		k.Line("%s[row] = %s == %s;", k.Pointer("i8", agree[i]), hash(pair[0]), hash(pair[1]))
	}
	k.Line("}")
	if err := k.Run(device.Grid{Blocks: 1, Threads: 320}, nil); err != nil {
		t.Fatal(err)
	}
	for i, pair := range pairs {
		for row, same := range devicetest.Read[bool](t, f.env.Queue, agree[i], f.rows) {
			a, b := f.host[pair[0].Column].Value(row), f.host[pair[1].Column].Value(row)
			if !a.Null && !b.Null && same != (value.Compare(a, b) == 0) {
				t.Errorf("%q and %q: equal hashes is %v", text.Format(a), text.Format(b), same)
			}
		}
	}
}
