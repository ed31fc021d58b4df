package paged

import (
	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/exactsum"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/execution"
	"github.com/gsql/gsql/internal/int128"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/types"
)

// total is an exact sum of integers or of floats, so a frame's is the difference of two running ones.
type total struct {
	integers exactsum.Int192
	floats   exactsum.Sliding
}

// change adds some rows, with sign 1, or takes them out, with sign -1.
func (t *total) change(v *batch.Vector, start, end, sign int) {
	for row := start; row < end; row++ {
		switch {
		case v.IsNull(row):
		case v.Storage == types.Float64:
			t.floats.Change(batch.Values[float64](v)[row:row+1], sign)
		default:
			t.integers = t.integers.Change(exactsum.Widen(column.WideAt(v, row)), sign)
		}
	}
}

func (t *total) merge(other *total, sign int) {
	t.floats.Merge(&other.floats, sign)
	t.integers = t.integers.Change(other.integers, sign)
}

func (p *partition) noteTotals(c *call) notes {
	c.totals = make([]total, p.rows.Batches()+1)
	take := func(page int, rows *batch.Batch) { c.totals[page+1].change(p.column(rows, c.Args[0]), 0, rows.Rows, 1) }
	return notes{take: take, finish: func() {
		for page := range len(c.totals) - 1 {
			c.totals[page+1].merge(&c.totals[page], 1)
		}
	}}
}

// sumEnd is one end of a moving frame. All the rows before it count in the frame's total with its sign.
type sumEnd struct {
	sign      int
	page, row int
	rows      *batch.Batch // nil until the end moves within its page
	values    *batch.Vector
}

func (r *reader) move(c *call, end *sumEnd, position int64, sum *total) (err error) {
	if page := containing(r.all.before, position, end.page); page != end.page {
		sum.change(end.values, 0, end.row, -end.sign)
		sum.merge(&c.totals[end.page], -end.sign)
		sum.merge(&c.totals[page], end.sign)
		end.rows.Release()
		*end = sumEnd{sign: end.sign, page: page}
	}
	row := int(position - r.start(end.page))
	if row > 0 && end.rows == nil {
		if end.rows, err = r.read(end.page); err != nil {
			return err
		}
		end.values = r.column(end.rows, c.Args[0])
	}
	if row < end.row { // only going back can repeat work
		sum.change(end.values, row, end.row, -end.sign)
		err = flow.Poll(r.ctx)
	} else {
		sum.change(end.values, end.row, row, end.sign)
	}
	end.row = row
	return err
}

// eachTotal visits the total of each frame, and says whether it is another frame than the last.
func (r *reader) eachTotal(c *call, visit func(i int, sum *total, moved bool) error) error {
	from, to, err := r.frames(c.Frame)
	var sum total
	start, end := &sumEnd{sign: -1}, &sumEnd{sign: 1}
	defer func() { batch.ReleaseAll([]*batch.Batch{start.rows, end.rows}) }()
	for i := 0; i < len(from) && err == nil; i++ {
		if err = r.move(c, start, from[i], &sum); err == nil {
			err = r.move(c, end, to[i], &sum)
		}
		if err == nil {
			err = visit(i, &sum, i == 0 || from[i] != from[i-1] || to[i] != to[i-1])
		}
	}
	return err
}

func (r *reader) sum(c *call) (*batch.Vector, error) {
	compute := r.integerSums
	if c.Result.Type.IsFloat() {
		compute = r.floatSums
	}
	sums, err := compute(c)
	if err != nil {
		return nil, err
	}
	_, counts, err := r.counts(c)
	return column.NullWhereZero(&r.scratch, sums, counts), err
}

func (r *reader) floatSums(c *call) (*batch.Vector, error) {
	sums, remainder := batch.Temporary[float64](&r.scratch, r.current.Rows), c.Func == plan.SumError
	var rounded float64
	return column.Of(&r.scratch, types.Double, types.Float64, sums), r.eachTotal(c, func(i int, sum *total, moved bool) error {
		if moved {
			rounded = sum.floats.Round(remainder)
		}
		sums[i] = rounded
		return nil
	})
}

func (r *reader) integerSums(c *call) (*batch.Vector, error) {
	sums := batch.Temporary[int128.Int](&r.scratch, r.current.Rows)
	least, greatest := c.Result.Type.Limits()
	err := r.eachTotal(c, func(i int, sum *total, _ bool) error {
		var fits bool
		if sums[i], fits = sum.integers.Within(least, greatest); !fits {
			return execution.SumOverflow(c.Result.Type)
		}
		return nil
	})
	return column.Shrunk(&r.scratch, c.Result.Type, sums), err
}
