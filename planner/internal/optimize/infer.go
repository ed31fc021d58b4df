package optimize

import (
	"slices"

	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/planner/internal/build"
	"github.com/gsql/gsql/planner/internal/tree"
)

// inferred lists the transitive predicates that a join's equalities carry from one side to the other: from
// product = product_id and product_id < 100 follows product < 100. It leaves out those that the other side has already.
func inferred(condition []*expr.Expr, from, to plan.Node, onFrom, onTo tree.Set) (terms []*expr.Expr) {
	for _, term := range condition {
		key, ok := tree.AsKey(term, onFrom, onTo)
		if !ok || key.Left.Op != expr.Column || key.Right.Op != expr.Column {
			continue
		}
		tests := testsOf(from, key.Left.Column)
		if isInTableKey(to, key.Right.Column) {
			tests = append(tests, amongConstants(key.Left, constantsOf(from, key.Left.Column))...)
		}
		if len(tests) == 0 {
			continue
		}
		onKey := func(test *expr.Expr) *expr.Expr {
			return withArgs(test, slices.Concat([]*expr.Expr{key.Right}, test.Args[1:]))
		}
		known := build.Each(testsOf(to, key.Right.Column), onKey)
		terms = append(terms, addNew(known, build.Each(tests, onKey)...)[len(known):]...)
	}
	return addNew(nil, terms...)
}

// testsOf lists comparisons with constants that each value of an output column has passed.
func testsOf(node plan.Node, id expr.ColumnID) []*expr.Expr {
	through := func(input plan.Node, columns []plan.Column, exprs []*expr.Expr) []*expr.Expr {
		if at := plan.Position(columns, id); at >= 0 && exprs[at].Op == expr.Column {
			return testsOf(input, exprs[at].Column)
		}
		return nil
	}
	switch n := node.(type) {
	case *plan.Filter:
		tests := testsOf(n.Input, id)
		if !tree.Reads(n.Predicate).Has(id) {
			return tests
		}
		for _, term := range expr.Conjuncts(n.Predicate) {
			if (term.Op == expr.In || tree.ComparesToConstant(term) && !term.Is(function.NotEqual)) && term.Args[0].Op == expr.Column && term.Args[0].Column == id {
				tests = append(tests, term)
			}
		}
		return tests
	case *plan.Project:
		return through(n.Input, n.Columns, n.Exprs)
	case *plan.Aggregate:
		return through(n.Input, n.Groups, n.Keys)
	case *plan.Sort, *plan.Limit, *plan.Window, *plan.Unnest:
		return testsOf(tree.Input(n), id)
	case *plan.Join:
		var tests []*expr.Expr
		if tree.GivesLeft(n.Kind) && !tree.PadsLeft(n.Kind) {
			tests = testsOf(n.Left, id)
		}
		if tree.GivesRight(n.Kind) && !tree.PadsRight(n.Kind) {
			tests = append(tests, testsOf(n.Right, id)...)
		}
		return tests
	}
	return nil
}
