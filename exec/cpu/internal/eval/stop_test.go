package eval

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/expr"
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
