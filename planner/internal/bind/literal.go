package bind

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

func (b *binder) literal(node *ast.Literal) *expr.Expr {
	switch node.Kind {
	case ast.Null:
		return build.Null(types.Null)
	case ast.Boolean:
		return build.Bool(node.Text == "true")
	case ast.String:
		return coerce.Literal(value.Varchar(node.Text), b.position(node))
	case ast.Integer:
		if n, ok := parseInteger(node.Text); ok {
			return coerce.Literal(n, b.position(node))
		}
		return b.at(node).FailHint("Add e0 to make it a DOUBLE.", sqlerr.Data, "the number %s is too large for a HUGEINT", node.Text)
	case ast.Decimal:
		whole, fraction, _ := strings.Cut(node.Text, ".")
		precision := len(strings.TrimPrefix(whole, "-")) + len(fraction)
		if n, ok := parseInteger(whole + fraction); ok && precision <= types.MaxPrecision {
			n.Type = types.Decimal(precision, len(fraction))
			return expr.Const(n)
		}
	}
	number, err := strconv.ParseFloat(node.Text, 64)
	if err != nil {
		return b.at(node).Fail(sqlerr.Data, "the number %s is out of range", node.Text)
	}
	return build.Double(number)
}

// parseInteger gives the first of INTEGER, BIGINT and HUGEINT that holds the digits.
func parseInteger(digits string) (value.Value, bool) {
	if n, err := strconv.ParseInt(digits, 10, 64); err == nil {
		if int64(int32(n)) == n {
			return value.Int(types.Integer, n), true
		}
		return value.Int(types.BigInt, n), true
	}
	wide, ok := new(big.Int).SetString(digits, 10)
	if !ok {
		return value.Value{}, false
	}
	n, fits := int128.FromBig(wide)
	return value.Value{Type: types.HugeInt, Int: n}, fits
}

func (b *binder) parameter(node *ast.Parameter) *expr.Expr {
	if node.Index > len(b.context.Parameters) {
		return b.at(node).Fail(sqlerr.Usage, "no value is given for parameter %d", node.Index)
	}
	given := b.context.Parameters[node.Index-1]
	switch {
	case given.Null:
		return build.Null(types.Null)
	case given.Type.ID == types.VarcharID || given.Type.Innermost().ID == types.BlobID || given.Type.IsNanos() && b.Zone == nil:
		return coerce.Literal(given, b.position(node))
	case given.Type.Innermost().IsTimestamp() && b.Zone != nil && !b.context.LocalTimestamps:
		return coerce.Literal(asInstants(given), b.position(node))
	}
	return expr.Const(given)
}

// asInstants gives a time zone to an argument's timestamps, which are in UTC, so that no other zone's clock moves them.
func asInstants(v value.Value) value.Value {
	v.Type, v.Children = zonedWithin(v.Type), build.Each(v.Children, asInstants)
	return v
}

func zonedWithin(t types.Type) types.Type {
	if t.ID == types.ListID {
		return types.List(zonedWithin(t.Element()))
	}
	return t.WithZone(true)
}
