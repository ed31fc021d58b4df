package eval

import (
	"cmp"
	"math"
	"slices"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// A kernel computes one operation for all rows of a call. Under a NULL, operands are arbitrary and
// the result may be. It may compute those rows too, so long as no value can crash it.
type kernel func(*call)

// call is one run of a kernel. When the kernel starts, out has its type and length, its operands'
// faults, and, unless the function sees NULLs, a NULL wherever an operand has one.
type call struct {
	*workspace
	source *expr.Expr
	args   []*column
	out    *column
	rows   int

	ownsValidity, ownsFaults bool
	site                     int32
}

// calling computes a node's operands and then runs a kernel on them.
func calling(run kernel, strict bool) func(*frame, *node) *column {
	c := new(call)
	return func(f *frame, n *node) *column {
		args := c.args[:0]
		if n.sharesList {
			args = append(args, f.evalShared(n.args[0]))
		} else if n.probesOperand {
			args = append(args, f.loadIndirect(n.args[0]))
		}
		for _, arg := range n.args[len(args):] {
			args = append(args, f.eval(arg))
		}
		c.begin(f.workspace, n.source, args, f.count, strict)
		if !f.stopped() {
			run(c)
		}
		if f.err != nil {
			return f.nulls(n.source.Type, f.count)
		}
		return c.out
	}
}

func (c *call) begin(w *workspace, source *expr.Expr, args []*column, rows int, strict bool) {
	*c = call{workspace: w, source: source, args: args, out: w.blank(source.Type, rows), rows: rows}
	w.granted = 0
	for _, arg := range args {
		c.out.faults = w.firstFaults(c.out.faults, arg.faults)
		if strict {
			c.out.Validity = mem.Of(w.bothValid(c.out.valid(), arg.valid()))
		}
	}
}

// live lists the rows whose result is not NULL so far.
func (c *call) live() []int32 { return c.validRows(c.out.valid(), c.rows) }

func (c *call) setNull(row int) {
	if !c.ownsValidity {
		c.out.Validity, c.ownsValidity = c.copyValidity(c.out.valid(), c.rows), true
	}
	c.out.constant = false
	batch.ClearBit(c.out.Validity.Bytes(), row)
}

// fail raises a fault on a row, unless it is NULL. The row becomes NULL, which is all that a
// TRY_CAST wants.
func (c *call) fail(row int, reason string) {
	if !isValid(c.out.valid(), row) {
		return
	}
	if c.source.Op == expr.TryCast {
		c.setNull(row)
		return
	}
	if c.site == 0 || c.sites[c.site-1].reason != reason {
		c.sites = append(c.sites, site{source: c.source, args: slices.Clone(c.args), reason: reason})
		c.site = int32(len(c.sites))
	}
	c.raise(row, fault{c.site, int32(row)})
}

func (c *call) raise(row int, found fault) {
	if !c.ownsFaults {
		inherited := c.out.faults
		c.out.faults, c.ownsFaults = zeroed[fault](c.workspace, c.rows), true
		copy(c.out.faults, inherited)
	}
	c.out.faults[row] = cmp.Or(c.out.faults[row], found)
	c.setNull(row)
}

// output gives the result fixed-width values, for the kernel to fill.
func output[T any](c *call, form types.Physical) []T {
	made := temporary[T](c.workspace, c.rows)
	c.out.Storage, c.out.Values, c.out.bits, c.out.constant = form, mem.Of(made), 8*form.Width(), false
	return made
}

func (c *call) outBools() []byte       { return output[byte](c, types.Int8) }
func (c *call) outInts() []int64       { return output[int64](c, types.Int64) }
func (c *call) outWides() []int128.Int { return output[int128.Int](c, types.Int128) }
func (c *call) outDoubles() []float64  { return output[float64](c, types.Float64) }
func (c *call) outIntervals() []types.IntervalValue {
	return output[types.IntervalValue](c, types.Months)
}

func (c *call) intArg(i int) []int64      { return c.ints(c.args[i]) }
func (c *call) doubleArg(i int) []float64 { return values[float64](c.args[i]) }
func (c *call) intervalArg(i int) []types.IntervalValue {
	return values[types.IntervalValue](c.args[i])
}

// share makes v's values the result's. The result is NULL where either is.
func (c *call) share(v *column) {
	t, valid, faults := c.out.Type, c.bothValid(c.out.valid(), v.valid()), c.out.faults
	*c.out = *v
	c.out.Type, c.out.Validity, c.out.faults, c.ownsValidity = t, mem.Of(valid), faults, false
	c.out.constant = v.constant && valid == nil
}

// each sets out[i] to apply(in[i]). It is small enough to inline, and a function literal with it.
func each[In, Out any](out []Out, in []In, apply func(In) Out) {
	out = out[:len(in)]
	for i, v := range in {
		out[i] = apply(v)
	}
}

// eachPair is each for two operands.
func eachPair[A, B, Out any](out []Out, a []A, b []B, apply func(A, B) Out) {
	out, b = out[:len(a)], b[:len(a)]
	for i, v := range a {
		out[i] = apply(v, b[i])
	}
}

// proven reports that the result needs no check. A TRY_CAST never fails, but still needs its checks.
func (c *call) proven() bool { return c.source.Safe && c.source.Op != expr.TryCast }

// checkRange fails the rows of an integer result that its type cannot hold.
func (c *call) checkRange() {
	least, greatest := c.out.Type.Limits()
	unsigned := c.out.Type.IsUnsigned()
	if c.proven() || greatest == int128.Max || !unsigned && c.out.bits < signedBits(greatest.Add(int128.From(1))) {
		return
	}
	if unsigned && c.out.isSmall() {
		greatest = int128.Lesser(greatest, int128.From(math.MaxInt64))
	}
	if !c.out.isSmall() {
		for row, v := range values[int128.Int](c.out) {
			if v.Less(least) || greatest.Less(v) {
				c.fail(row, overflow)
			}
		}
	} else if greatest.IsInt64() {
		low, span := least.Int64(), greatest.Lo-least.Lo
		for row, v := range c.ints(c.out) {
			if uint64(v-low) > span {
				c.fail(row, overflow)
			}
		}
	}
}
