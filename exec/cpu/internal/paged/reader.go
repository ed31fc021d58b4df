package paged

import (
	"cmp"
	"context"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/types"
)

// reader is one worker's memory. Its arrays have an entry for each row of the current page, and lie in
// scratch, which is reset between calls.
type reader struct {
	*partition
	ctx     context.Context
	page    int
	current *batch.Batch
	scratch batch.Scratch
	held    []heldValues // by call

	// The frame that was found last.
	hasFrame bool
	frame    plan.Frame
	from, to []int64

	// Of the page that a tally was last asked about.
	marks   []bool
	indexed []int32
}

// none stands for a position, a page or a row that is not wanted.
const none = -1

func (r *reader) numbers() []int64 { return batch.Temporary[int64](&r.scratch, r.current.Rows) }

func (r *reader) indexes() []int32 { return batch.Temporary[int32](&r.scratch, r.current.Rows) }

// positions are those of the current rows, moved by an offset.
func (r *reader) positions(offset int64) []int64 {
	positions, first := r.numbers(), r.start(r.page)+offset
	for i := range positions {
		positions[i] = first + int64(i)
	}
	return positions
}

// containing finds the last of some ascending starts that is not above x. The guess is nearly always it.
func containing(starts []int64, x int64, guess int) int {
	if starts[guess] <= x && (guess+1 == len(starts) || x < starts[guess+1]) {
		return guess
	}
	after, _ := slices.BinarySearch(starts, x+1)
	return after - 1
}

// read returns a page, which the caller releases.
func (r *reader) read(page int) (*batch.Batch, error) {
	if page == r.page {
		return r.current.Retain(), nil
	}
	if err := flow.Poll(r.ctx); err != nil {
		return nil, err
	}
	return r.rows.Read(page)
}

// visit reads once each page that some row asks for, and gives serve those rows in their order.
func (r *reader) visit(pages []int32, serve func(page int, rows *batch.Batch, askers []int32) error) error {
	askers, ascending := r.indexes()[:0], true
	for i, page := range pages {
		if page != none {
			ascending = ascending && (len(askers) == 0 || pages[askers[len(askers)-1]] <= page)
			askers = append(askers, int32(i))
		}
	}
	if !ascending {
		slices.SortFunc(askers, func(a, b int32) int { return cmp.Or(int(pages[a]-pages[b]), int(a-b)) })
	}
	for len(askers) > 0 {
		page, count := pages[askers[0]], 1
		for count < len(askers) && pages[askers[count]] == page {
			count++
		}
		rows, err := r.read(int(page))
		if err != nil {
			return err
		}
		err = serve(int(page), rows, askers[:count])
		if rows.Release(); err != nil {
			return err
		}
		askers = askers[count:]
	}
	return nil
}

// fetch is visit where each row that asks is given a value, and the others NULL. Serve passes its values to give.
func (r *reader) fetch(t types.Type, pages []int32, serve func(page int, rows *batch.Batch, askers []int32, give func(*batch.Vector, error) error) error) (*batch.Vector, error) {
	fetched, places := batch.NewBuilder(&r.scratch, t), r.indexes()
	for i := range places {
		places[i] = none
	}
	err := r.visit(pages, func(page int, rows *batch.Batch, askers []int32) error {
		for n, i := range askers {
			places[i] = int32(fetched.Len() + n)
		}
		return serve(page, rows, askers, func(values *batch.Vector, err error) error {
			if err != nil {
				return err
			}
			return fetched.Append(values)
		})
	})
	if err != nil {
		return nil, err
	}
	return batch.Gather(&r.scratch, fetched.Finish(), places)
}

// valuesAt reads a column at some positions.
func (r *reader) valuesAt(id expr.ColumnID, positions []int64) (*batch.Vector, error) {
	pages, page := r.indexes(), r.page
	for i, position := range positions {
		if pages[i] = none; position != none {
			page = containing(r.all.before, position, page)
			pages[i] = int32(page)
		}
	}
	return r.fetch(r.column(r.current, id).Type, pages, func(page int, rows *batch.Batch, askers []int32, give func(*batch.Vector, error) error) error {
		wanted := batch.Temporary[int32](&r.scratch, len(askers))
		for n, i := range askers {
			wanted[n] = int32(positions[i] - r.start(page))
		}
		return give(batch.Gather(&r.scratch, r.column(rows, id), wanted))
	})
}
