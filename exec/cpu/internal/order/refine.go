package order

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"
	"sort"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
)

// tied is a run whose rows are equal up to a place in the keys.
type tied struct {
	run
	at place
}

// sortLarge sorts a tied run on all cores.
func (s *sorter) sortLarge(r run, at place) error {
	if r.size() <= s.env.TaskRows() {
		return s.workers[0].sortRuns([]run{r}, at)
	}
	items := s.items.Values[r.start:r.end]
	if at = s.skipShared(at, items); at.level == len(s.levels) {
		s.markTies(r)
		return nil
	}
	d, consecutive := s.digitAt(at), r.size() == len(s.items.Values)
	err := s.env.Ranges(s.ctx, len(items), func(slot, start, end int) error {
		return s.workers[slot].fillAll(d, items[start:end], consecutive)
	})
	if err == nil {
		err = s.parallelRadixSort(r)
	}
	if err != nil {
		return err
	}
	// Refining overwrites digits, so the tasks' borders are found and marked first.
	borders := []int{r.start}
	for border := r.start + s.env.TaskRows(); border < r.end; border += s.env.TaskRows() {
		last := s.items.Values[border-1] | s.rowMask()
		border += sort.Search(r.end-border, func(i int) bool { return s.items.Values[border+i] > last })
		if border < r.end {
			s.mark(d, border)
			borders = append(borders, border)
		}
	}
	borders = append(borders, r.end)
	large := make([][]tied, len(borders)-1)
	err = s.env.Parallel(s.ctx, len(large), func(slot, task int) error {
		return s.workers[slot].refine(d, []run{{borders[task], borders[task+1]}}, &large[task])
	})
	for _, each := range slices.Concat(large...) {
		if err == nil {
			err = s.sortLarge(each.run, each.at)
		}
	}
	return err
}

func (w *worker) fillAll(d *digit, items []uint64, consecutive bool) error {
	for part := range slices.Chunk(items, w.env.VectorRows) {
		if err := w.fill(&w.scratch, d, part, consecutive); err != nil {
			return err
		}
	}
	return nil
}

// mark records how the item at a position differs from the one before it.
func (s *sorter) mark(d *digit, position int) {
	if marks, items := s.result.Marks.Values, s.items.Values; marks != nil {
		marks[position] = d.marks[(bits.Len64((items[position]^items[position-1])>>s.rowBits)-1)&63]
	}
}

func (s *sorter) markTies(r run) {
	if mark := s.tieMark; mark != 0 {
		marks := s.result.Marks.Values[r.start+1 : r.end]
		for i := range marks {
			marks[i] = mark
		}
	}
}

// sortRuns sorts runs that are tied up to one place. Short runs load their digits together, so that
// their cache misses overlap.
func (w *worker) sortRuns(runs []run, at place) error {
	items := w.items.Values
	switch {
	case at.level == len(w.levels):
		for _, r := range runs {
			w.markTies(r)
		}
		return nil
	case w.levels[at.level].text != nil:
		return w.sortTextRuns(runs, at)
	}
	d := w.digitAt(at)
	if len(runs) == 1 {
		if err := w.fillAll(d, items[runs[0].start:runs[0].end], runs[0].size() == len(items)); err != nil {
			return err
		}
	} else {
		w.packed = w.packed[:0]
		for _, r := range runs {
			w.packed = append(w.packed, items[r.start:r.end]...)
		}
		if err := w.fillAll(d, w.packed, false); err != nil {
			return err
		}
		rest := w.packed
		for _, r := range runs {
			rest = rest[copy(items[r.start:r.end], rest):]
		}
	}
	for _, r := range runs {
		w.radixSort(items[r.start:r.end], w.spare.Values[r.start:r.end])
	}
	return w.refine(d, runs, nil)
}

func (w *worker) sortTextRuns(runs []run, at place) error {
	key, following := w.levels[at.level].text, w.newQueue(place{level: at.level + 1})
	defer following.close()
	for _, r := range runs {
		items := w.items.Values[r.start:r.end]
		var err error
		switch {
		case key.Vector.IsNull(int(items[0] & w.rowMask())):
			err = following.add(r)
		case len(items) <= smallRun:
			err = w.compareStrings(key, r, at.offset, &following)
		default:
			d := w.digitAt(w.skipShared(at, items))
			if err = w.fillAll(d, items, false); err == nil {
				w.radixSort(items, w.spare.Values[r.start:r.end])
				err = w.refine(d, []run{r}, nil)
			}
		}
		if err != nil {
			return err
		}
	}
	return following.flush()
}

// compareStrings settles a string key for a small run, and queues the ties that remain.
func (w *worker) compareStrings(key *Key, r run, offset int, ties *queue) error {
	var texts [smallRun][]byte
	items, before := w.items.Values[r.start:r.end], 1-2*column.Bool(!key.Descending)
	for i, item := range items {
		text, j := key.Vector.Bytes(int(item & w.rowMask()))[offset:], i
		for ; j > 0 && bytes.Compare(text, texts[j-1]) == before; j-- {
			items[j], texts[j] = items[j-1], texts[j-1]
		}
		items[j], texts[j] = item, text
	}
	start := 0
	for i := 1; i <= len(items); i++ {
		if i < len(items) && bytes.Equal(texts[i], texts[start]) {
			continue
		}
		if i < len(items) && key.Mark != 0 {
			w.result.Marks.Values[r.start+i] = key.Mark
		}
		if i-start > 1 {
			if err := ties.add(run{r.start + start, r.start + i}); err != nil {
				return err
			}
		}
		start = i
	}
	return nil
}

// refine goes through runs just sorted by a digit, marks where it changes, and sorts its ties. If
// large is given, ties too long for one worker are left there.
func (w *worker) refine(d *digit, runs []run, large *[]tied) error {
	l := &w.levels[d.level]
	last := d.level == len(w.levels)-1 && l.text == nil && d.offset+d.size == l.bits
	if last && w.result.Marks.Values == nil {
		return nil
	}
	queues := [2]queue{w.newQueue(place{d.level, d.offset + d.size}), w.newQueue(place{level: d.level + 1})}
	defer queues[0].close()
	defer queues[1].close()
	items, rowMask := w.items.Values, w.rowMask()
	for _, r := range runs {
		var end int
		for start := r.start; start < r.end; start = end {
			for end = start + 1; end < r.end && items[end]^items[start] <= rowMask; {
				end++
			}
			if end < r.end {
				w.mark(d, end)
			}
			if end-start == 1 {
				continue
			}
			if tie := (run{start, end}); last {
				w.markTies(tie)
			} else if at := w.after(d, items[start]); large != nil && tie.size() > w.largeRun {
				*large = append(*large, tied{tie, at})
			} else if err := queues[at.level-d.level].add(tie); err != nil {
				return err
			}
		}
	}
	return cmp.Or(queues[0].flush(), queues[1].flush())
}

// queue gathers runs that are tied up to one place, and sorts them once they fill a vector.
type queue struct {
	worker *worker
	at     place
	runs   []run
	rows   int
}

func (w *worker) newQueue(at place) queue {
	q := queue{worker: w, at: at}
	if spare := len(w.lists); spare > 0 {
		q.runs, w.lists = w.lists[spare-1], w.lists[:spare-1]
	}
	return q
}

func (q *queue) add(r run) error {
	if q.rows+r.size() > q.worker.env.VectorRows {
		if err := q.flush(); err != nil {
			return err
		}
	}
	q.runs, q.rows = append(q.runs, r), q.rows+r.size()
	return nil
}

func (q *queue) flush() error {
	if q.rows == 0 {
		return nil
	}
	runs := q.runs
	q.runs, q.rows = runs[:0], 0
	if err := flow.Poll(q.worker.ctx); err != nil {
		return err
	}
	return q.worker.sortRuns(runs, q.at)
}

func (q *queue) close() { q.worker.lists = append(q.worker.lists, q.runs[:0]) }
