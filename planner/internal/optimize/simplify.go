package optimize

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/build"
	"github.com/gsql/gsql/planner/internal/tree"
)

// simplify folds constants, and puts expressions into the canonical forms that other rules and executors look for.
//
//	before: WHERE units < 2 * 3 AND NOT (store > 5) AND note LIKE 'a%' AND year(sold) = 2022
//	after:  WHERE units < 6 AND store <= 5 AND starts_with(note, 'a') AND sold >= '2022-01-01' AND sold < '2023-01-01'
//
// A very long list is not folded, since an executor holds it in far less memory than a constant takes. A constant
// expression that fails must stay too, since no row may reach it:
//
//	SELECT CASE WHEN units > 60 THEN 1 // 0 END FROM sales
func simplify(o *optimizer) {
	o.walk(func(node plan.Node) {
		tree.Exprs(node, func(e **expr.Expr) { *e = o.simplified(*e) })
	})
}

func (o *optimizer) simplified(e *expr.Expr) *expr.Expr {
	if e == nil {
		return nil
	}
	simpler, foldable := o.simplifiedAround(e)
	if foldable {
		return o.folded(simpler)
	}
	return simpler
}

// simplifiedAround simplifies e, unless e reads no column: then it only reports e as foldable, for the caller to fold.
// Each largest constant expression is thus evaluated once, and its intermediate values, which may be long, are not
// kept.
func (o *optimizer) simplifiedAround(e *expr.Expr) (_ *expr.Expr, foldable bool) {
	if e.Op == expr.Column || e.Op == expr.Constant || o.canceled() {
		return e, e.Op == expr.Constant
	}
	if e.Body != nil {
		e = withArgs(e, e.Args)
		e.Body = o.simplified(e.Body)
	}
	foldable = !e.Varies()
	var unfolded []int
	e = unchained(e)
	e = e.WithEach(func(position int, arg *expr.Expr) *expr.Expr {
		arg, argFoldable := o.simplifiedAround(arg)
		if foldable = foldable && argFoldable; argFoldable && !isConstant(arg) {
			unfolded = append(unfolded, position)
		}
		return arg
	})
	if foldable {
		return e, true
	}
	if len(unfolded) > 0 {
		e = withArgs(e, slices.Clone(e.Args))
		for _, position := range unfolded {
			e.Args[position] = o.folded(e.Args[position])
		}
	}
	return o.simplifyNode(e), false
}

// unchained flattens nested ANDs, ORs or concatenations into one operation: (a || b) || c becomes concatenate(a, b, c).
// Otherwise each link of a long chain would be simplified, or its text copied, again at every link above it.
func unchained(e *expr.Expr) *expr.Expr {
	links := func(arg *expr.Expr) bool { return arg.Op == e.Op && arg.Func == e.Func }
	if e.Op != expr.And && e.Op != expr.Or && !e.Is(function.Concatenate) || !slices.ContainsFunc(e.Args, links) {
		return e
	}
	var args []*expr.Expr
	var collect func(*expr.Expr)
	collect = func(link *expr.Expr) {
		for _, arg := range link.Args {
			if links(arg) {
				collect(arg)
			} else {
				args = append(args, arg)
			}
		}
	}
	collect(e)
	return withArgs(e, args)
}

// folded simplifies an expression that reads no column. If it fails, its parts are still folded.
func (o *optimizer) folded(e *expr.Expr) *expr.Expr {
	constant, err := o.evaluate(e)
	switch {
	case err == nil:
		return constant
	case sqlerr.Is(err, sqlerr.Resource) || sqlerr.Is(err, sqlerr.Canceled):
		return e
	}
	return e.Rewrite(o.simplifyNode)
}

func (o *optimizer) evaluate(e *expr.Expr) (*expr.Expr, error) {
	if isConstant(e) {
		return e, nil
	}
	v, err := o.evaluator.Constant(e)
	v.Type = e.Type
	return expr.Const(v), err
}

func isConstant(e *expr.Expr) bool { return e.Op == expr.Constant }

func isNull(e *expr.Expr) bool { return isConstant(e) && e.Value.Null }

func isBool(e *expr.Expr, v bool) bool {
	return isConstant(e) && !e.Value.Null && e.Value.IsTrue() == v
}

// simplifyNode simplifies an operation whose operands are simplified.
func (o *optimizer) simplifyNode(e *expr.Expr) *expr.Expr {
	switch e.Op {
	case expr.Column, expr.Constant:
		return e
	case expr.And, expr.Or:
		return connect(e.Op, e.Args)
	case expr.Case:
		return simplifyCase(e)
	case expr.Coalesce:
		return simplifyCoalesce(e)
	}
	if !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !isConstant(arg) }) && !e.Volatile() {
		if constant, err := o.evaluate(e); err == nil {
			return constant
		}
		return e
	}
	switch {
	case e.Op == expr.Call && slices.ContainsFunc(e.Args, isNull) && !e.Func.Has(function.SeesNull) &&
		!slices.ContainsFunc(e.Args, (*expr.Expr).CanFail):
		return expr.Const(value.Null(e.Type))
	case e.Op == expr.In:
		return simplifyIn(e)
	case e.Func.IsComparison():
		return simplifyComparison(e)
	case e.Is(function.Like):
		return simplifyLike(e)
	case e.Is(function.Not):
		return negate(e.Args[0])
	case e.Is(function.StructExtract) && e.Args[0].Is(function.StructPack) && isConstant(e.Args[1]) && !e.Args[0].CanFail():
		return e.Args[0].Args[e.Args[1].Value.Int.Int64()]
	}
	return e
}

func withArgs(e *expr.Expr, args []*expr.Expr) *expr.Expr {
	clone := *e
	clone.Args = args
	return &clone
}

func simplifyCase(e *expr.Expr) *expr.Expr {
	var args []*expr.Expr
	otherwise := e.Args[len(e.Args)-1]
	for i := 0; i+1 < len(e.Args); i += 2 {
		if isBool(e.Args[i], true) {
			otherwise = e.Args[i+1]
			break
		}
		if !isConstant(e.Args[i]) {
			args = append(args, e.Args[i], e.Args[i+1])
		}
	}
	if len(args) == 0 {
		return otherwise
	}
	return withArgs(e, append(args, otherwise))
}

func simplifyCoalesce(e *expr.Expr) *expr.Expr {
	args := slices.DeleteFunc(slices.Clone(e.Args), isNull)
	if last := slices.IndexFunc(args, isConstant); last >= 0 {
		args = args[:last+1]
	}
	switch len(args) {
	case 0:
		return e.Args[0]
	case 1:
		return args[0]
	}
	return withArgs(e, args)
}

func simplifyLike(e *expr.Expr) *expr.Expr {
	if !isConstant(e.Args[1]) || isNull(e.Args[1]) {
		return e
	}
	pattern := e.Args[1].Value.Str
	if folded := ignoringCase(e); folded != nil {
		return folded
	}
	inner := strings.Trim(pattern, "%")
	if strings.ContainsAny(inner, "%_") {
		return e
	}
	test := function.Equal
	switch anyStart, anyEnd := strings.HasPrefix(pattern, "%"), strings.HasSuffix(pattern, "%"); {
	case anyStart && anyEnd && inner != "":
		test = function.Contains
	case anyEnd:
		test = function.StartsWith
	case anyStart:
		test = function.EndsWith
	}
	return build.Test(test, e.Args[0], expr.Const(value.Varchar(inner)))
}
