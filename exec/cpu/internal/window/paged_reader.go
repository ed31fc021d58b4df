package window

import (
	"cmp"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/expr"
)

// page is one batch of the file.
type page struct {
	number int
	start  int64
	rows   *batch.Batch
	marked map[*tally][]int32 // the rows of each tally that was asked about
	held   resources
}

// readPage returns a page whose held the caller releases.
func (p *paged) readPage(number int) (*page, error) {
	rows, err := p.file.Read(number)
	return &page{number, p.starts[number], rows, map[*tally][]int32{}, resources{rows}}, err
}

// reader is one worker's store of the rows in a file.
//
// After a failure it reads no more, and its answers are wrong but stay in range. So the functions need not
// check each one, and computePage looks at err before any result leaves.
type reader struct {
	*paged
	cursors []cursor
	number  int // of the page that is being computed
	current *batch.Batch
	cache   []*page // the one used last is last
	err     error
}

// read returns a page that is valid until the next read, or nil after a failure.
func (r *reader) read(number int) (found *page) {
	if r.err == nil {
		r.err = flow.Poll(r.ctx)
	}
	if r.err != nil {
		return nil
	}
	if last := len(r.cache) - 1; last >= 0 && r.cache[last].number == number {
		return r.cache[last]
	}
	if i := slices.IndexFunc(r.cache, func(each *page) bool { return each.number == number }); i >= 0 {
		found = r.cache[i]
		r.cache = slices.Delete(r.cache, i, i+1)
	} else if found, r.err = r.readPage(number); r.err != nil {
		return nil
	}
	r.shrinkCache(r.cachedPages - 1)
	r.cache = append(r.cache, found)
	return found
}

func (r *reader) shrinkCache(pages int) {
	for len(r.cache) > pages {
		r.cache[0].held.Release()
		r.cache = slices.Delete(r.cache, 0, 1)
	}
}

// visit reads once each page that some row asks for, and gives serve those rows in their order.
func (r *reader) visit(scratch *batch.Scratch, pages []int32, serve func(in *page, askers []int32)) {
	askers, ascending := batch.Temporary[int32](scratch, len(pages))[:0], true
	for i, number := range pages {
		if number != none {
			ascending = ascending && (len(askers) == 0 || pages[askers[len(askers)-1]] <= number)
			askers = append(askers, int32(i))
		}
	}
	if !ascending {
		slices.SortFunc(askers, func(a, b int32) int { return cmp.Or(int(pages[a]-pages[b]), int(a-b)) })
	}
	for len(askers) > 0 {
		number, count := pages[askers[0]], 1
		for count < len(askers) && pages[askers[count]] == number {
			count++
		}
		if in := r.read(int(number)); in != nil {
			serve(in, askers[:count])
		}
		askers = askers[count:]
	}
}

// ownRows is the span's rows, which all lie in the current page.
func (r *reader) ownRows(s *span) *batch.Batch {
	first := int(s.start - r.starts[r.number])
	return r.current.Slice(first, first+s.count)
}

func (r *reader) keptColumns(s *span) (*batch.Batch, error) { return r.ownRows(s).Select(r.kept), nil }

func (r *reader) ownValues(s *span, id expr.ColumnID) (*batch.Vector, error) {
	return r.columnOf(r.ownRows(s), id), nil
}

func (r *reader) valuesAt(s *span, id expr.ColumnID, positions []int64) (*batch.Vector, error) {
	// The values are fetched page by page, and places has where each went.
	pages, places, number := batch.Temporary[int32](s.scratch, s.count), batch.Temporary[int32](s.scratch, s.count), r.number
	for i, position := range positions {
		if pages[i], places[i] = none, none; position != none {
			number = containing(r.starts, position, number)
			pages[i] = int32(number)
		}
	}
	fetched := batch.NewBuilder(s.scratch, r.columnOf(r.current, id).Type)
	r.visit(s.scratch, pages, func(in *page, askers []int32) {
		wanted := batch.Temporary[int32](s.scratch, len(askers))
		for n, i := range askers {
			wanted[n], places[i] = int32(positions[i]-in.start), int32(fetched.Len()+n)
		}
		var values *batch.Vector
		if values, r.err = batch.Gather(s.scratch, r.columnOf(in.rows, id), wanted); r.err == nil {
			r.err = fetched.Append(values)
		}
	})
	if r.err != nil {
		return nil, r.err
	}
	return batch.Gather(s.scratch, fetched.Finish(), places)
}

func (r *reader) partitionBounds(s *span) (first, end []int64) {
	first, end = s.numbers(), s.numbers()
	for i := range first {
		first[i], end[i] = 0, r.rowCount
	}
	return first, end
}

// searchEdges finds each edge's page among the pages' last keys, and then its row.
func (r *reader) searchEdges(s *span, edge expr.ColumnID, past int) []int64 {
	key, edges := r.node.Order[0], r.columnOf(r.ownRows(s), edge)
	seek := func(keys *batch.Vector, i, guess int) int {
		return column.Seek(0, keys.Len, guess, func(row int) bool { return column.CompareAs(key, keys, row, edges, i) >= past })
	}
	ends, pages, number := s.numbers(), batch.Temporary[int32](s.scratch, s.count), r.number
	for i := range ends {
		number = seek(r.lastKeys, i, number)
		if ends[i], pages[i] = r.starts[number], int32(number); number == r.lastKeys.Len {
			pages[i] = none
		}
	}
	r.visit(s.scratch, pages, func(in *page, askers []int32) {
		keys, row := r.columnOf(in.rows, key.Column), 0
		for _, i := range askers {
			row = seek(keys, int(i), row)
			ends[i] += int64(row)
		}
	})
	return ends
}
