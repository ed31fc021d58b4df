package aggregate

import (
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/build"
)

// moments builds statistics from exact sums, so that they are the same on every device and in any
// order, and do not suffer from cancellation. For one argument, x and y are the same.
type moments struct {
	*use
	y, x *expr.Expr // NULL where either argument is
}

func statistic(of func(moments) *expr.Expr) lowering {
	return func(u *use, a operands) *expr.Expr {
		if len(a) == 1 {
			return of(moments{u, a[0], a[0]})
		}
		return of(moments{u, build.When(build.NotNull(a[1]), a[0]), build.When(build.NotNull(a[0]), a[1])})
	}
}

func root(of lowering) lowering {
	return func(u *use, a operands) *expr.Expr { return u.Call("sqrt", of(u, a)) }
}

func (m moments) pairs() *expr.Expr { return m.count(m.x) }

func (m moments) n() *expr.Expr { return m.Cast(m.pairs(), types.Double) }

// comoment is n * Σab - Σa * Σb.
func (m moments) comoment(a, b *expr.Expr) *expr.Expr {
	args := operands{m.n()}
	for _, term := range (operands{a, b, m.Call("*", a, b)}) {
		args = append(args, m.sum(term), m.core(plan.SumError, types.Double, term))
	}
	return m.Core(function.Comoment, types.Double, append(args, m.sum(m.Core(function.ProductError, types.Double, a, b)))...)
}

func (m moments) deviations(a, b *expr.Expr) *expr.Expr { return m.Call("/", m.comoment(a, b), m.n()) }

func (m moments) population() *expr.Expr {
	return m.Call("/", m.comoment(m.x, m.y), m.Call("*", m.n(), m.n()))
}

func (m moments) sample() *expr.Expr {
	one := build.BigInt(1)
	return build.When(m.Compare(function.Greater, m.pairs(), one), m.Call("/", m.comoment(m.x, m.y), m.Call("*", m.n(), m.Call("-", m.n(), one))))
}

func (m moments) standardError() *expr.Expr {
	return m.Call("sqrt", m.Call("/", m.population(), m.n()))
}

// correlation is clamped between -1 and 1, since rounding in its two square roots could take it just outside.
func (m moments) correlation() *expr.Expr {
	spread := m.Call("*", m.Call("sqrt", m.comoment(m.x, m.x)), m.Call("sqrt", m.comoment(m.y, m.y)))
	r := m.Call("/", m.comoment(m.x, m.y), spread)
	return build.When(m.Compare(function.Greater, m.pairs(), build.BigInt(0)),
		build.Case(m.Call("isnan", r), r, m.Call("greatest", m.Call("least", r, build.Double(1)), build.Double(-1))))
}

func (m moments) varies(e *expr.Expr) *expr.Expr {
	return m.Compare(function.NotEqual, m.comoment(e, e), build.Double(0))
}

func (m moments) slope() *expr.Expr { return m.Call("/", m.comoment(m.x, m.y), m.comoment(m.x, m.x)) }

func (m moments) intercept() *expr.Expr {
	return build.When(m.varies(m.x), m.Call("-", m.average(m.y), m.Call("*", m.slope(), m.average(m.x))))
}

func (m moments) determination() *expr.Expr {
	explained := m.Call("*", m.slope(), m.Call("/", m.comoment(m.x, m.y), m.comoment(m.y, m.y)))
	return build.When(m.varies(m.x), build.Case(m.varies(m.y), explained, build.Double(1)))
}

// standardized is the standardised moment E[(x - mean)^power] / stddev^power, from which skewness and kurtosis
// are made. It is NULL for fewer than least values, and for values that do not vary.
func (u *use) standardized(x *expr.Expr, power int, least int64) *expr.Expr {
	deviation := u.Call("-", x, u.across().average(x))
	square := u.Call("*", deviation, deviation)
	variance := u.average(square)
	raised, scale := u.Call("*", square, square), u.Call("*", variance, variance)
	if power == 3 {
		raised, scale = u.Call("*", square, deviation), u.Call("*", variance, u.Call("sqrt", variance))
	}
	defined := build.And(u.Compare(function.GreaterEqual, u.count(x), build.BigInt(least)), u.Compare(function.NotEqual, u.min(x), u.max(x)))
	return build.When(defined, u.Call("/", u.average(raised), scale))
}

// countPlus gives the DOUBLE number of values plus any offset.
func (u *use) countPlus(x *expr.Expr) func(offset float64) *expr.Expr {
	return func(offset float64) *expr.Expr { return u.Call("+", u.count(x), build.Double(offset)) }
}

func skewness(u *use, a operands) *expr.Expr {
	n := u.countPlus(a[0])
	return u.Call("*", u.standardized(a[0], 3, 3), u.Call("/", u.Call("sqrt", u.Call("*", n(0), n(-1))), n(-2)))
}

func kurtosis(u *use, a operands) *expr.Expr {
	n := u.countPlus(a[0])
	excess := u.Call("-", u.Call("*", n(1), u.standardized(a[0], 4, 4)), u.Call("*", n(-1), build.Double(3)))
	return u.Call("/", u.Call("*", excess, n(-1)), u.Call("*", n(-2), n(-3)))
}

func populationKurtosis(u *use, a operands) *expr.Expr {
	return u.Call("-", u.standardized(a[0], 4, 2), build.Double(3))
}

func decimalAverage(u *use, a operands) *expr.Expr {
	if a[0].Type.ID != types.DecimalID {
		return u.Fail(sqlerr.Type, "%s takes a DECIMAL, not %s", u.name, a[0].Type)
	}
	return u.DecimalQuotient(u.sum(build.Relabel(a[0], types.HugeInt)), u.Cast(u.count(a[0]), types.HugeInt), a[0].Type)
}
