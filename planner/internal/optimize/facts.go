package optimize

import (
	"slices"

	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/planner/internal/build"
	"github.com/gsql/gsql/planner/internal/facts"
	"github.com/gsql/gsql/planner/internal/tree"
)

// useFacts replaces by TRUE or FALSE the tests that a column's proven range, or its lack of NULLs, decides. It also
// makes count(*) of the count of a column that is never NULL, and computes equal aggregates once.
//
//	before: SELECT count(*), count(units) FROM sales WHERE units >= 0
//	after:  SELECT n, n FROM (SELECT count(*) AS n FROM sales)
//
// Over 'sales.parquet' the filter must stay, since a file's statistics are only claims.
func useFacts(o *optimizer) {
	o.analyse()
	o.rewrite(func(node plan.Node) plan.Node {
		if !is[*plan.Join](node) && !is[*plan.Filter](node) && !is[*plan.Project](node) && !is[*plan.Aggregate](node) {
			return node
		}
		scope := o.scope(node)
		tree.Exprs(node, func(e **expr.Expr) {
			if (*e).Any(decidable) {
				*e = o.decide(*e, o.analysis.Of(*e, scope))
			}
		})
		switch n := node.(type) {
		case *plan.Aggregate:
			return o.shareCalls(n, scope)
		case *plan.Join:
			if n.Residual = o.withoutNullsEqual(n.Residual, scope); n.Residual != nil && isBool(n.Residual, true) {
				n.Residual = nil
			}
		case *plan.Filter:
			if isBool(n.Predicate, true) {
				return n.Input
			}
		}
		return node
	})
}

func gainsFromFacts(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Aggregate:
		return len(n.Calls) > 1
	case *plan.Window: // arg_min and its kin test their key for NULL
		return slices.ContainsFunc(n.Calls, func(call plan.WindowCall) bool { return call.Func == plan.FirstValue })
	}
	return is[*plan.Join](node)
}

// joinsOneRow finds a join whose right side has at most one row. NOT IN is bound with such a join, to counts of the
// subquery's rows and of its values that are not NULL. Once the first useFacts has made the two counts one column,
// a second can settle the test that compares them.
func joinsOneRow(node plan.Node) bool {
	join, ok := node.(*plan.Join)
	return ok && tree.IsKey(join.Right, tree.Set{})
}

// decidable reports the operations that facts can settle.
func decidable(e *expr.Expr) bool { return e.Op == expr.Coalesce || facts.Decidable(e) }

// decide simplifies e by the facts in its analysed copy. The result is built from e and not from the copy, since
// those facts hold only at this node, and the expression may yet move.
func (o *optimizer) decide(e, analysed *expr.Expr) *expr.Expr {
	if outcome, decided := facts.Decided(analysed); decided && !analysed.CanFail() {
		return build.Bool(outcome)
	}
	if e.Op == expr.Coalesce && analysed.Args[0].Facts.NotNull {
		return o.decide(e.Args[0], analysed.Args[0])
	}
	if decided := e.WithEach(func(i int, arg *expr.Expr) *expr.Expr { return o.decide(arg, analysed.Args[i]) }); decided != e {
		return o.simplifyNode(decided)
	}
	return e
}

// withoutNullsEqual makes = of IS NOT DISTINCT FROM where one side is never NULL, since to a join NULL is as good as FALSE.
func (o *optimizer) withoutNullsEqual(condition *expr.Expr, scope facts.Known) *expr.Expr {
	if !condition.Any(func(e *expr.Expr) bool { return e.Is(function.Same) }) {
		return condition
	}
	terms := expr.Conjuncts(condition)
	for i, term := range terms {
		if term.Is(function.Same) && (o.analyse().Of(term.Args[0], scope).Facts.NotNull || o.analyse().Of(term.Args[1], scope).Facts.NotNull) {
			terms[i] = build.Test(function.Equal, term.Args...)
		}
	}
	return expr.All(terms...)
}

// countingRows makes count(*) of count(x), where x is never NULL and cannot fail.
func (o *optimizer) countingRows(call plan.AggregateCall, scope facts.Known) plan.AggregateCall {
	if call.Func == plan.Count {
		if counted := o.analyse().Of(call.Args[0], scope); counted.Facts.NotNull && !counted.CanFail() {
			call.Func, call.Args = plan.CountRows, nil
		}
	}
	return call
}

// shareCalls computes identical calls once, and copies the result in a Project above.
func (o *optimizer) shareCalls(n *plan.Aggregate, scope facts.Known) plan.Node {
	calls := n.Calls[:0]
	var repeats []plan.Column
	var originals []*expr.Expr
	var finder expr.Finder[plan.AggregateCall]
	for _, call := range n.Calls {
		call = o.countingRows(call, scope)
		twin := finder.Find(calls, call, func(c plan.AggregateCall) uint64 { return expr.Hash(c.Args...) }, func(a, b plan.AggregateCall) bool {
			return a.Func == b.Func && slices.EqualFunc(a.Args, b.Args, expr.Equal)
		})
		if twin < 0 || call.Func.SeesOrder || slices.ContainsFunc(call.Args, (*expr.Expr).Volatile) {
			calls = append(calls, call)
		} else {
			repeats, originals = append(repeats, call.Result), append(originals, calls[twin].Result.Ref())
		}
	}
	if n.Calls = calls; len(repeats) == 0 {
		return n
	}
	project := tree.Extend(n, repeats, originals)
	o.analysis.Inherit(project, n)
	return project
}
