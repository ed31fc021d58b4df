package eval

import (
	"bytes"
	"cmp"

	vectors "github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/sys/mem"
)

// ordinal maps floats and intervals to integers that compare as they do, and leaves the rest alone.
func (w *workspace) ordinal(v *column) *column {
	if v.Storage < types.Float32 || v.Storage > types.Months {
		return v
	}
	keys := w.clone(v)
	if v.Storage == types.Months {
		keys.Storage, keys.Values = types.Int128, mem.Of(temporary[int128.Int](w, v.Len))
		each(values[int128.Int](keys), values[types.IntervalValue](v), types.IntervalValue.Length)
		return keys
	}
	keys.Storage, keys.Values = types.Int64, mem.Of(temporary[int64](w, v.Len))
	each(values[int64](keys), w.doubles(v), value.FloatOrder)
	return keys
}

// relation is a test that the comparisons are made of.
type relation bool

const (
	equal relation = true
	less  relation = false
)

// comparison tests its operands, or those swapped, and may negate the answer.
func comparison(test relation, swap, negate bool) kernel {
	return func(c *call) {
		out := c.outBools()
		c.compare(out, test, c.args[flag(swap)], c.args[flag(!swap)])
		if negate {
			invert(out, out)
		}
	}
}

// compare leaves out arbitrary where an operand is NULL.
func (w *workspace) compare(out []byte, test relation, a, b *column) {
	if a.Type.Physical().Width() == 0 {
		w.compareVariable(out, test, a, b)
		return
	}
	switch a, b = w.ordinal(a), w.ordinal(b); {
	case (!a.isSmall() || !b.isSmall()) && test == equal:
		eachPair(out, w.wides(a), w.wides(b), func(x, y int128.Int) byte { return flag(x == y) })
	case !a.isSmall() || !b.isSmall():
		eachPair(out, w.wides(a), w.wides(b), func(x, y int128.Int) byte { return flag(x.Less(y)) })
	case a.Storage == types.Int8:
		compareWith(out, test, values[int8](a), b)
	case a.Storage == types.Int16:
		compareWith(out, test, values[int16](a), b)
	case a.Storage == types.Int32:
		compareWith(out, test, values[int32](a), b)
	default:
		compareWith(out, test, values[int64](a), b)
	}
}

func compareWith[A integer](out []byte, test relation, a []A, b *column) {
	switch b.Storage {
	case types.Int8:
		compareIntegers(out, test, a, values[int8](b))
	case types.Int16:
		compareIntegers(out, test, a, values[int16](b))
	case types.Int32:
		compareIntegers(out, test, a, values[int32](b))
	default:
		compareIntegers(out, test, a, values[int64](b))
	}
}

func compareIntegers[A, B integer](out []byte, test relation, a []A, b []B) {
	a, b = a[:len(out)], b[:len(out)]
	if test == equal {
		for i := range out {
			out[i] = flag(int64(a[i]) == int64(b[i]))
		}
		return
	}
	for i := range out {
		out[i] = flag(int64(a[i]) < int64(b[i]))
	}
}

func (w *workspace) compareVariable(out []byte, test relation, a, b *column) {
	rows := w.validRows(w.bothValid(a.valid(), b.valid()), len(out))
	if a.Type.IsNested() {
		for _, row := range rows {
			out[row] = flag(compareAt(&a.Vector, int(row), &b.Vector, int(row)) == int(flag(test == equal))-1)
		}
		return
	}
	x, y := w.texts(a), w.texts(b)
	switch {
	case test == less:
		for _, row := range rows {
			out[row] = flag(bytes.Compare(x.at(row), y.at(row)) < 0)
		}
	case b.constant && x.codes == nil: // most strings differ in length
		wanted, starts := y.at(0), x.offsets[:len(out)]
		eachPair(out, starts, x.offsets[1:], func(start, end int64) byte { return flag(end-start == int64(len(wanted))) })
		if len(wanted) > 0 {
			for _, row := range w.positions(out, 1) {
				out[row] = flag(bytes.Equal(x.at(row), wanted))
			}
		}
	case b.constant:
		wanted := y.at(0)
		for _, row := range rows {
			out[row] = flag(bytes.Equal(x.at(row), wanted))
		}
	default:
		for _, row := range rows {
			out[row] = flag(bytes.Equal(x.at(row), y.at(row)))
		}
	}
}

// compareAt is value.Compare for rows of two vectors of one type.
func compareAt(a *batch.Vector, i int, b *batch.Vector, j int) int {
	switch {
	case a.IsNull(i) || b.IsNull(j):
		return int(flag(a.IsNull(i))) - int(flag(b.IsNull(j)))
	case a.Dict == nil && max(a.Storage, b.Storage) <= types.Int64:
		return cmp.Compare(a.Int(i), b.Int(j))
	case a.Storage == types.Items:
		return compareLists(a, i, b, j)
	case a.Storage == types.Record:
		for field := range a.Children {
			if order := compareAt(a.Children[field], i, b.Children[field], j); order != 0 {
				return order
			}
		}
		return 0
	}
	return vectors.Compare(a, i, b, j)
}

func compareLists(a *batch.Vector, i int, b *batch.Vector, j int) int {
	x, y := a.Positions()[i:], b.Positions()[j:]
	for item := range min(x[1]-x[0], y[1]-y[0]) {
		if order := compareAt(a.Children[0], int(x[0]+item), b.Children[0], int(y[0]+item)); order != 0 {
			return order
		}
	}
	return cmp.Compare(x[1]-x[0], y[1]-y[0])
}

func same(c *call) {
	a, b, out := c.args[0], c.args[1], c.outBools()
	c.compare(out, equal, a, b)
	for row := range nullRows(c.bothValid(a.valid(), b.valid()), c.rows) {
		out[row] = flag(a.IsNull(row) == b.IsNull(row))
	}
}

func isNull(c *call) { c.out.Storage, c.out.Values = types.Int8, mem.Of(c.nullMask(c.args[0])) }

func not(c *call) { invert(c.outBools(), values[byte](c.args[0])) }

// extreme is least or greatest. Of equal values it keeps the first.
func extreme(greatest bool) kernel {
	return func(c *call) {
		best, better := c.args[0], temporary[byte](c.workspace, c.rows)
		for _, next := range c.args[1:] {
			if greatest {
				c.compare(better, less, best, next)
			} else {
				c.compare(better, less, next, best)
			}
			for row := range nullRows(c.bothValid(best.valid(), next.valid()), c.rows) {
				better[row] = flag(best.IsNull(row))
			}
			if rows := c.positions(better, 1); len(rows) > 0 {
				best = c.merge(best.Type, c.rows, []part{{c.sequence(c.rows), best}, {rows, c.gather(next, rows)}})
			}
		}
		c.share(best)
	}
}
