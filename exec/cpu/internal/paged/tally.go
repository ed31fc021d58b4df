package paged

import (
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/internal/batch"
)

// tally counts the rows of some kind. A page is read only if it has both those and others.
type tally struct {
	before []int64 // how many there are before each page, and then in all
	mark   func(page int, rows *batch.Batch, marks []bool)
}

// accumulate turns each page's own count, which is in the entry after its own, into before.
func (t *tally) accumulate() {
	for page := range len(t.before) - 1 {
		t.before[page+1] += t.before[page]
	}
}

func (t *tally) total() int64 { return t.before[len(t.before)-1] }

func (t *tally) within(page int) int64 { return t.before[page+1] - t.before[page] }

func (r *reader) marked(t *tally, page int, rows *batch.Batch) []bool {
	r.marks = slices.Grow(r.marks[:0], rows.Rows)[:rows.Rows]
	t.mark(page, rows, r.marks)
	return r.marks
}

// countBefore counts the tally's rows before each position.
func (r *reader) countBefore(t *tally, positions []int64) ([]int64, error) {
	counts, pages, page := r.numbers(), r.indexes(), r.page
	for i, position := range positions {
		page = containing(r.all.before, position, page)
		counts[i], pages[i] = t.before[page], none
		switch row := position - r.start(page); {
		case row == 0 || t.within(page) == 0:
		case t.within(page) == r.all.within(page):
			counts[i] += row
		default:
			pages[i] = int32(page)
		}
	}
	return counts, r.visit(pages, func(page int, rows *batch.Batch, askers []int32) error {
		before := append(r.indexed[:0], 0)
		for row, marked := range r.marked(t, page, rows) {
			before = append(before, before[row]+int32(column.Bool(marked)))
		}
		for _, i := range askers {
			counts[i] += int64(before[positions[i]-r.start(page)])
		}
		r.indexed = before
		return nil
	})
}

// locate finds the tally's row that has each number of others before it. None stays none, and the
// total gives the end of the partition.
func (r *reader) locate(t *tally, numbers []int64) ([]int64, error) {
	positions, pages, page := r.numbers(), r.indexes(), r.page
	for i, number := range numbers {
		if positions[i], pages[i] = none, none; number == none {
			continue
		}
		page = containing(t.before, number, page)
		if number == t.total() || t.within(page) == r.all.within(page) {
			positions[i] = r.start(page) + number - t.before[page]
		} else {
			pages[i] = int32(page)
		}
	}
	return positions, r.visit(pages, func(page int, rows *batch.Batch, askers []int32) error {
		r.indexed = r.indexed[:0]
		for row, marked := range r.marked(t, page, rows) {
			if marked {
				r.indexed = append(r.indexed, int32(row))
			}
		}
		for _, i := range askers {
			positions[i] = r.start(page) + int64(r.indexed[numbers[i]-t.before[page]])
		}
		return nil
	})
}
