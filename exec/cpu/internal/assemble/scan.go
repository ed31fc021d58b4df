package assemble

import (
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/exec/cpu/internal/join"
	"github.com/gsql/gsql/exec/cpu/internal/operator"
	"github.com/gsql/gsql/exec/cpu/internal/window"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
)

func (a *Assembler) scan(n *plan.Scan, d demand) *flow.Flow {
	return operator.Scan(a.Env, n, d.among(n.Columns), d.hints(n))
}

// lateScan applies the semi-join filters too.
func (a *Assembler) lateScan(n *plan.Scan, d demand, conditions []operator.Condition) *flow.Flow {
	for _, filter := range d.joinFilters {
		conditions = append(conditions, filter.Condition(n))
	}
	return operator.LateScan(a.Env, n, d.among(n.Columns), d.hints(n), conditions)
}

// hints gives what the semi-join filters know, once their joins have filled them.
func (d demand) hints(n *plan.Scan) func() []plan.Hint {
	return func() (hints []plan.Hint) {
		for _, filter := range d.joinFilters {
			hints = append(hints, filter.Hints(n)...)
		}
		return hints
	}
}

func (a *Assembler) filter(n *plan.Filter, d demand) (input *flow.Flow, left []*join.SemiJoinFilter, err error) {
	below := demand{columns: d.and(n.Predicate)}
	if left = d.joinFilters; !n.Predicate.CanFail() {
		below.joinFilters, left = d.joinFilters, nil
	}
	if ranked, ok := n.Input.(*plan.Window); ok {
		below.ranksRead = window.RanksRead(ranked, n.Predicate)
	}
	scan, overScan := n.Input.(*plan.Scan)
	if overScan && operator.ReadsLate(scan) {
		conditions, rest := operator.SplitPredicate(a.Env, scan, n.Predicate)
		if len(conditions) > 0 {
			a.Env.Note(n, "tested in the scan")
		}
		below.columns = d.and(rest)
		if input = a.lateScan(scan, below, conditions); rest != nil {
			input = operator.Filter(a.Env, input, n, rest)
		}
		return input, left, nil
	}
	// Comparing a scanned column with constants costs less than a semi-join filter, and anything else more.
	if overScan && scan.Device == plan.CPU && !n.Predicate.Any(costly) {
		input, left = a.Env.Counted(a.scan(scan, below), scan), d.joinFilters
	} else if input, err = a.flow(n.Input, below); err != nil {
		return nil, nil, err
	}
	return operator.Filter(a.Env, input, n, n.Predicate), left, nil
}

func costly(e *expr.Expr) bool {
	if e.Op == expr.Call {
		return len(expr.Columns(e)) > 1
	}
	return e.Op == expr.Column && e.Type.Physical() == types.Bytes && !e.Facts.Dictionary
}
