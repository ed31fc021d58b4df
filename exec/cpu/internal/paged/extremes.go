package paged

import (
	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/window"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/types"
	"github.com/gsql/gsql/internal/value"
)

// contest chooses among the rows of a vector for MIN or MAX.
type contest struct {
	values    *batch.Vector
	spellings *batch.Vector // of intervals, which settle their ties
	sign      int
}

func newContest(c *call, values *batch.Vector) contest {
	made := contest{values: values, sign: 2*column.Bool(c.Func == plan.Max) - 1}
	if values.Type.ID == types.IntervalID {
		made.spellings = batch.Spelling(values)
	}
	return made
}

// winner is one of two rows, either of which may be none. A NULL loses to any value.
func (c *contest) winner(a, b int32) int32 {
	switch {
	case b == none || a != none && c.values.IsNull(int(b)):
		return a
	case a == none || c.values.IsNull(int(a)):
		return b
	}
	order := column.Compare(c.values, int(b), c.values, int(a))
	if order == 0 && c.spellings != nil {
		order = column.Compare(c.spellings, int(b), c.spellings, int(a))
	}
	if order*c.sign > 0 {
		return b
	}
	return a
}

// tournament is a segment tree over the extreme of each page.
type tournament struct {
	contest
	winners []int32 // the leaves are the second half
}

func (p *partition) noteExtremes(c *call) notes {
	pages := p.rows.Batches()
	extremes := make([]value.Value, pages)
	take := func(page int, rows *batch.Batch) {
		within, best := newContest(c, p.column(rows, c.Args[0])), int32(none)
		for row := range int32(rows.Rows) {
			best = within.winner(best, row)
		}
		extremes[page] = within.values.Value(int(best))
	}
	return notes{take: take, finish: func() {
		t := &tournament{newContest(c, batch.FromValues(c.Result.Type, extremes)), make([]int32, 2*pages)}
		for page := range pages {
			t.winners[pages+page] = int32(page)
		}
		for node := pages - 1; node > 0; node-- {
			t.winners[node] = t.winner(t.winners[2*node], t.winners[2*node+1])
		}
		c.extremes = t
	}}
}

// among finds the winner of the pages from first up to end, or none.
func (t *tournament) among(first, end int) int32 {
	best := int32(none)
	for first, end = first+t.values.Len, end+t.values.Len; first < end; first, end = (first+1)/2, end/2 {
		if first%2 == 1 {
			best = t.winner(best, t.winners[first])
		}
		if end%2 == 1 {
			best = t.winner(best, t.winners[end-1])
		}
	}
	return best
}

// pieces is, for each frame, some rows of one page.
type pieces struct{ pages, from, to []int32 }

func (r *reader) newPieces() pieces { return pieces{r.indexes(), r.indexes(), r.indexes()} }

func (p pieces) set(i, page int, from, to int64) {
	if p.pages[i], p.from[i], p.to[i] = int32(page), int32(from), int32(to); from >= to {
		p.pages[i] = none
	}
}

// extreme cuts each frame into a part of a page, whole pages, and a part of another page.
func (r *reader) extreme(c *call) (*batch.Vector, error) {
	from, to, err := r.frames(c.Frame)
	if err != nil {
		return nil, err
	}
	heads, tails, middles := r.newPieces(), r.newPieces(), r.indexes()
	first, last, between, best := r.page, r.page, [2]int{}, int32(none)
	for i := range from {
		first, last = containing(r.all.before, from[i], first), containing(r.all.before, to[i], last)
		head, tail := from[i]-r.start(first), to[i]-r.start(last)
		switch {
		case first == last:
			heads.set(i, first, head, tail)
			tail = 0
		case head > 0:
			heads.set(i, first, head, r.all.within(first))
		default:
			heads.set(i, first, 0, 0)
		}
		tails.set(i, last, 0, tail)
		if whole := [2]int{first + column.Bool(head > 0), last}; whole != between {
			between, best = whole, c.extremes.among(whole[0], whole[1])
		}
		middles[i] = best
	}
	candidates := make([]*batch.Vector, 3)
	if candidates[0], err = r.extremesOf(c, heads); err != nil {
		return nil, err
	}
	if candidates[1], err = r.extremesOf(c, tails); err != nil {
		return nil, err
	}
	if candidates[2], err = batch.Gather(&r.scratch, c.extremes.values, middles); err != nil {
		return nil, err
	}
	return r.best(c, candidates)
}

func (r *reader) extremesOf(c *call, p pieces) (*batch.Vector, error) {
	return r.fetch(c.Result.Type, p.pages, func(_ int, rows *batch.Batch, askers []int32, give func(*batch.Vector, error) error) error {
		from, to := batch.Temporary[int32](&r.scratch, len(askers)), batch.Temporary[int32](&r.scratch, len(askers))
		low, high := int32(rows.Rows), int32(0)
		for _, i := range askers {
			low, high = min(low, p.from[i]), max(high, p.to[i])
		}
		for n, i := range askers {
			from[n], to[n] = p.from[i]-low, p.to[i]-low
		}
		framed, err := window.NewFramed(r.ctx, r.env.Serial(), c.WindowCall, r.column(rows, c.Args[0]).Slice(int(low), int(high)))
		if err != nil {
			return err
		}
		defer framed.Release()
		return give(framed.Results(&r.scratch, from, to))
	})
}

// best gives for each row the winner of its value in each of the vectors.
func (r *reader) best(c *call, candidates []*batch.Vector) (*batch.Vector, error) {
	all, err := batch.Concat(&r.scratch, c.Result.Type, candidates...)
	if err != nil {
		return nil, err
	}
	final, winners := newContest(c, all), r.indexes()
	for i := range winners {
		winners[i] = none
		for row := i; row < all.Len; row += len(winners) {
			winners[i] = final.winner(winners[i], int32(row))
		}
	}
	return batch.Gather(&r.scratch, all, winners)
}
