package eval

import (
	"cmp"
	"strings"

	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// fault says where a row failed: in which site, counted from 1, and at which row of its operands.
// The message is worded only if the fault proves to count.
type fault struct{ site, row int32 }

func (f fault) raised() bool { return f.site != 0 }

// site is one run of an operation that failed for one reason.
type site struct {
	source *expr.Expr
	args   []*column
	reason string
	err    error // in place of the rest, if it failed in another workspace, a sequence or a Go function
}

// Reasons that several operations share.
const (
	overflow       = "overflow"
	divisionByZero = "division by zero"
	outOfRange     = "result out of range"
)

// firstFaults has a's fault for each row, or else b's. It may return either operand.
func (w *workspace) firstFaults(a, b []fault) []fault {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	first := temporary[fault](w, len(a))
	for row := range first {
		first[row] = cmp.Or(a[row], b[row])
	}
	return first
}

// explain words a fault from the operation, its logical types and its operands alone.
func (w *workspace) explain(found fault) error {
	at := w.sites[found.site-1]
	if at.err != nil {
		return at.err
	}
	e := at.source
	operands := make([]string, len(at.args))
	for i, arg := range at.args {
		if e.Is(function.Error) {
			return sqlerr.At(e.Pos, sqlerr.Data, "%s", arg.Value(int(found.row)).Str)
		}
		operands[i] = string(text.AppendRow(nil, &arg.Vector, int(found.row), func(int) bool { return false }))
		if !arg.Type.IsNumeric() && arg.Type.ID != types.BooleanID {
			operands[i] = "'" + abbreviate(operands[i]) + "'"
		}
	}
	switch {
	case e.Op == expr.Call && e.Func.Symbol != "":
		return sqlerr.At(e.Pos, sqlerr.Data, "%s in %s %s %s (%s)", at.reason, operands[0], e.Func.Symbol, operands[1], e.Type)
	case e.Op == expr.Call:
		return sqlerr.At(e.Pos, sqlerr.Data, "%s in %s(%s) (%s)", at.reason, e.Func, strings.Join(operands, ", "), e.Type)
	case e.Type.ID == types.JSONID || e.Type.IsNested() && at.reason != badText:
		return sqlerr.At(e.Pos, sqlerr.Data, "could not convert %s to %s: %s", operands[0], e.Type, at.reason)
	case e.Type.IsMoment() && strings.EqualFold(strings.Trim(operands[0], "' +-"), "infinity"):
		return sqlerr.At(e.Pos, sqlerr.Data, "could not convert string %s to %s: infinite dates are not supported", operands[0], e.Type)
	case at.args[0].Type.ID == types.VarcharID:
		return sqlerr.At(e.Pos, sqlerr.Data, "could not convert string %s to %s", operands[0], e.Type)
	}
	return sqlerr.At(e.Pos, sqlerr.Data, "could not convert %s %s to %s: out of range", at.args[0].Type, operands[0], e.Type)
}

func abbreviate(s string) string {
	const limit = 200
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit], "") + "..."
}

// try makes the rows that have failed NULL, and forgets their faults. A Go function's panic is a bug and not bad data, so
// it stays.
func try(c *call) {
	c.share(c.args[0])
	faults := c.out.faults
	c.out.faults, c.ownsFaults = nil, false
	for row, found := range faults {
		if !found.raised() {
			continue
		}
		if isPanic(c.sites[found.site-1].err) {
			c.raise(row, found)
		} else {
			c.setNull(row)
		}
	}
}
