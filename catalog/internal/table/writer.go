package table

import (
	"cmp"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// writer gives a draft new chunks, which other goroutines encode. In memory they form one group. A stored table's
// groups are bounded, and each goes to its file while the next is encoded.
type writer struct {
	*draft
	inline bool // keep the chunks in memory, even those of a stored table
	proves bool // the table had enough rows to judge whether its strings repeat

	group  *group // nil if it would be empty
	ending *errgroup.Group
	filed  atomic.Bool

	// By ordinal.
	fresh    []int  // how many chunks were written
	coded    []bool // the chunks that were there before are codes
	mutex    sync.Mutex
	distinct []*sketch // of the values that were written or patched; nil if there were none
}

// job is some columns of one segment, which no other version has.
type job struct {
	target   *segment
	ordinals []int
	bytes    int64

	// pieces gives one column's values, which the writer releases.
	pieces func(ordinal int) ([]*batch.Vector, error)

	done func() // if set, it is called in any event
}

func (d *draft) newWriter() *writer {
	width := len(d.columns)
	w := &writer{
		draft: d, inline: d.storage == nil, proves: d.rows >= judgedRows,
		fresh: make([]int, width), coded: make([]bool, width), distinct: make([]*sketch, width),
	}
	for ordinal, each := range d.columns {
		if w.coded[ordinal] = each.dictionary != nil; len(d.segments) > 0 {
			if first := d.segments[0].chunks[ordinal]; first != nil && first.file != nil {
				w.coded[ordinal] = first.Stats().Dictionary
			}
		}
	}
	return w
}

// write starts a job. It may return the error of an earlier one.
func (w *writer) write(j job) error {
	if w.group == nil {
		w.group = w.newGroup()
	}
	g, slots := w.group, make([]slot, len(j.ordinals))
	for i, ordinal := range j.ordinals {
		slots[i] = slot{target: j.target, ordinal: ordinal}
		g.add(&slots[i])
		w.fresh[ordinal]++
	}
	g.workers.Go(func() error {
		if j.done != nil {
			defer j.done()
		}
		for i := range slots {
			if err := g.fill(&slots[i], j.pieces); err != nil {
				return err
			}
		}
		return nil
	})
	if g.bytes += j.bytes; !g.workers.Running() {
		return w.wait()
	} else if w.inline || g.bytes < bufferBytes(w.pool) {
		return nil
	}
	if err := w.waitForEnding(); err != nil {
		return err
	}
	rows := w.rows
	w.group, w.ending = nil, &errgroup.Group{}
	w.ending.Go(func() (err error) {
		defer sqlerr.Recover(&err)
		return g.end(rows)
	})
	return nil
}

func (w *writer) waitForEnding() error {
	ending := w.ending
	if w.ending = nil; ending == nil {
		return nil
	}
	return ending.Wait()
}

// wait puts all the chunks in their segments.
func (w *writer) wait() error {
	g := w.group
	if w.group = nil; g == nil {
		return w.waitForEnding()
	}
	err := g.end(w.rows)
	return cmp.Or(w.waitForEnding(), err)
}

// abandon stops the work of a write that has failed, and does nothing after finish. It returns the first error of a job,
// since that belongs to earlier rows than any error of the caller's.
func (w *writer) abandon() error {
	err := w.waitForEnding()
	if g := w.group; g != nil {
		w.group, err = nil, cmp.Or(err, g.workers.Wait())
		g.release()
	}
	return err
}

// finish waits, and brings the columns' sketches and dictionaries up to date. All targets must be in the draft by now.
func (w *writer) finish() error {
	if err := w.wait(); err != nil {
		return err
	}
	if w.filed.Load() {
		w.sketchEdition++
	}
	for ordinal, added := range w.distinct {
		if added == nil {
			continue
		}
		allNew := w.fresh[ordinal] == len(w.segments)
		if old := w.columns[ordinal].distinct; old != nil && !allNew {
			added.merge(old)
		}
		w.columns[ordinal].distinct = added
		if w.fields[ordinal].Type.Physical() == types.Bytes {
			if err := w.unite(ordinal, allNew); err != nil {
				return err
			}
		}
	}
	return nil
}

// run makes a writer do some work, and finishes it.
func (d *draft) run(work func(*writer) error) error {
	w := d.newWriter()
	if err := work(w); err != nil {
		return cmp.Or(w.abandon(), err)
	}
	return w.finish()
}

// encode joins pieces into a vector, which the caller must release even if it fails. Strings stay plain unless an
// interner takes them.
func (w *writer) encode(ordinal, rows int, pieces []*batch.Vector, entries *interner) (*batch.Vector, *plan.Stats, error) {
	definition := &w.definition.Columns[ordinal]
	e := &encoder{
		pool: w.pool, pieces: pieces, stats: new(plan.Stats),
		result: &batch.Vector{Type: definition.Type, Storage: definition.Type.Physical(), Len: rows},
	}
	for _, piece := range pieces {
		e.stats.Nulls += int64(piece.NullCount())
	}
	if definition.NotNull && e.stats.Nulls > 0 {
		return nil, nil, w.nullViolation(ordinal)
	}
	err := e.encode(entries)
	w.count(ordinal, &e.distinct)
	return e.result, e.stats, err
}

func (t *Table) nullViolation(ordinal int) error {
	return sqlerr.New(sqlerr.Constraint, "NOT NULL constraint failed: %s.%s", t.Name(), t.fields[ordinal].Name)
}

func (w *writer) count(ordinal int, distinct *sketch) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.distinct[ordinal] == nil {
		w.distinct[ordinal] = new(*distinct)
	} else {
		w.distinct[ordinal].merge(distinct)
	}
}

// rewriting is the job that writes one chunk again, with its present values.
func (w *writer) rewriting(target *segment, ordinal int) job {
	return job{target: target, ordinals: []int{ordinal}, bytes: target.chunks[ordinal].Stats().Bytes, pieces: func(int) ([]*batch.Vector, error) {
		v, err := w.column(target, ordinal, target.rows)
		return []*batch.Vector{v}, err
	}}
}

// joining is the job that fills columns from batches, which it releases. They have a column for each ordinal.
func joining(target *segment, ordinals []int, batches []*batch.Batch, bytes int64) job {
	next := 0
	return job{target: target, ordinals: ordinals, bytes: bytes, done: func() { batch.ReleaseAll(batches) }, pieces: func(int) ([]*batch.Vector, error) {
		pieces := make([]*batch.Vector, len(batches))
		for i, each := range batches {
			pieces[i] = each.Columns[next].Retain()
		}
		next++
		return pieces, nil
	}}
}

func (w *writer) newGroup() *group {
	return &group{
		writer: w, workers: parallel.NewGroup(w.ctx, w.threads),
		slots: make([][]*slot, len(w.fresh)), interners: make([]*interner, len(w.fresh)),
	}
}
