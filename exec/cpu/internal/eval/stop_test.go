package eval

import (
	"context"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/mem"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/sqlerr"
	"github.com/gsql/gsql/internal/types"
	"github.com/gsql/gsql/internal/value"
)

func TestOneLongMatch(t *testing.T) {
	literal := func(s string) *expr.Expr { return expr.Const(value.Varchar(s)) }
	e := expr.Apply("regexp_matches", types.Boolean, literal(strings.Repeat("ab", longMatch/400)+"c"), literal("[ab]{200}c"), literal(""))
	if got, err := (Evaluator{}).Within(t.Context()).Constant(e); err != nil || value.Compare(got, value.Bool(true)) != 0 {
		t.Errorf("got %v and the error %v", got, err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
	defer cancel()
	if _, err := (Evaluator{}).Within(ctx).Constant(e); !sqlerr.Is(err, sqlerr.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
}

func TestSortOfOneLongListStops(t *testing.T) {
	items := make([]value.Value, stepsBetweenPolls/4)
	for i := range items {
		items[i] = value.Int(types.BigInt, int64(i*7919%len(items)))
	}
	list := value.Value{Type: types.List(types.BigInt), Children: items}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	c := &call{workspace: &workspace{ctx: ctx}}
	c.sortedItems(nil, c.adopt(batch.FromValues(list.Type, []value.Value{list})), 0)
	if !sqlerr.Is(c.err, sqlerr.Canceled) {
		t.Errorf("got %v, want a cancellation", c.err)
	}
}

// countdown is a context that ends when it has been polled that many times.
type countdown struct {
	context.Context
	cancel context.CancelFunc
	left   int
}

func newCountdown(t *testing.T, polls int) *countdown {
	ctx, cancel := context.WithCancel(t.Context())
	return &countdown{ctx, cancel, polls}
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		c.cancel()
	}
	return c.Context.Err()
}

// Counting polls, unlike timing them, does not depend on the machine.
func TestKernelsStopWithinALongValue(t *testing.T) {
	const pieces = 3
	numbers := types.List(types.BigInt)
	items := &batch.Vector{Type: types.BigInt, Storage: types.Int8, Len: pieces * pieceLength, Values: mem.Of(make([]int8, pieces*pieceLength))}
	in := &batch.Batch{Rows: 1, Columns: []*batch.Vector{
		varchars(strings.Repeat("aé,", pieces*pieceLength/4+1)),
		{Type: numbers, Storage: types.Items, Len: 1, Offsets: mem.Of([]int64{0, int64(items.Len)}), Children: []*batch.Vector{items}},
	}}
	columns := []plan.Column{{ID: 0, Type: types.Varchar}, {ID: 1, Type: numbers}}
	s, l, one := columns[0].Ref(), columns[1].Ref(), number(types.BigInt, 1)
	text := func(name string, args ...*expr.Expr) *expr.Expr { return expr.Apply(name, types.Varchar, args...) }
	for i, e := range []*expr.Expr{
		text("upper", s), text("reverse", s), text("hex", s), text("md5", s), text("printf", s), text("format", s),
		text("concatenate", s, s), text("substring", s, one), text("ltrim", s, literal("aé,")), text("rtrim", s, literal("aé,")),
		text("repeat", literal("ab"), number(types.BigInt, pieces*pieceLength)),
		text("replace", s, literal(","), literal("")), text("split_part", s, literal(","), number(types.BigInt, -1)),
		text("strftime", number(types.Timestamp, 0), s),
		expr.Apply("like", types.Boolean, literal(""), s),
		expr.Apply("string_split", types.List(types.Varchar), s, literal(",")),
		expr.Apply("list_range", numbers, one, one, number(types.BigInt, pieces*pieceLength)),
		expr.Apply("list_reverse", numbers, l), expr.Apply("list_concat", numbers, l, l), expr.Apply("list_value", types.List(numbers), l),
		expr.Apply("list_contains", types.Boolean, l, one), expr.Apply("eq", types.Boolean, l, l), expr.Apply("list_sum", types.BigInt, l),
		expr.Convert(l, types.Varchar), expr.Convert(l, types.List(types.Double)),
	} {
		run := func(polls int) (used int, err error) {
			ctx := newCountdown(t, math.MaxInt)
			program, err := Compile(ctx, []*expr.Expr{e}, columns)
			if ctx.left = polls; err == nil {
				_, err = program.Run(in, nil)
			}
			return polls - ctx.left, err
		}
		polls, err := run(math.MaxInt)
		if err != nil || polls < pieces {
			t.Errorf("case %d (%s) polled %d times, and gave the error %v", i, e.Func, polls, err)
		}
		for _, after := range []int{1, polls / 2, polls - 1} {
			if _, err := run(after); !sqlerr.Is(err, sqlerr.Canceled) {
				t.Errorf("case %d (%s) after %d polls: got %v, want a cancellation", i, e.Func, after, err)
			}
		}
	}
}
