package tree

import (
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
)

// Cost is the rough work of evaluating e for one row, where comparing two integers is 1.
func Cost(e *expr.Expr) float64 {
	if len(e.Args) == 0 {
		return 0
	}
	cost, text := 1.0, e.Type.Physical() == types.Bytes
	for _, arg := range e.Args {
		cost += Cost(arg)
		text = text || arg.Type.Physical() == types.Bytes && arg.Op != expr.Constant && (!arg.Facts.Dictionary || arg.Facts.ManyEntries)
	}
	switch {
	case text && e.Func.Has(function.Slow), e.Op == expr.Call && e.Func.Go != nil:
		cost += 200
	case text && e.Func.Has(function.Searches):
		cost += 30
	case text:
		cost += 8
	case e.Func.Has(function.Approximate | function.Fails):
		cost += 6
	case e.Op == expr.In:
		cost += float64(min(len(e.Args), 8)) / 2
	}
	return cost
}
