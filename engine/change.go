package engine

import (
	"fmt"
	"slices"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/rowformat"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/change"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// writtenRows is the columns of a statement's query that go into a table. It raises the refusal that may follow them, and
// keeps the columns of RETURNING, which come last.
type writtenRows struct {
	backend.Stream
	refuses  bool
	returned int

	count int64
	kept  []*batch.Batch
}

func (w *writtenRows) Next() (*batch.Batch, error) {
	next, err := w.Stream.Next()
	if next == nil {
		return nil, err
	}
	w.count += int64(next.Rows)
	end := len(next.Columns) - w.returned
	if w.returned > 0 {
		w.kept = append(w.kept, &batch.Batch{Rows: next.Rows, Columns: next.Columns[end:]})
	}
	written := &batch.Batch{Rows: next.Rows, Columns: next.Columns[:end:end]}
	if !w.refuses {
		return written, nil
	}
	refusals := written.Columns[end-1]
	for row := range next.Rows {
		if !refusals.IsNull(row) {
			defer written.Release()
			return nil, sqlerr.New(sqlerr.Constraint, "%s", refusals.Value(row).Str)
		}
	}
	refusals.Release()
	written.Columns = written.Columns[: end-1 : end-1]
	return written, nil
}

// change writes a statement's rows, and leaves those of RETURNING in t.returned.
func (t *task) change(s *statement.Change, rows backend.Stream) (affected int64, err error) {
	written := &writtenRows{Stream: rows, refuses: s.Refuses, returned: s.Returned}
	changes := change.Stream{Action: s.Action, Rows: written, Updated: s.Updated}
	if s.Empties {
		changes.Rows = nil
	}
	counts, err := t.snapshot.Change(s.Table, changes)
	if err == nil && s.OnceEach && counts.Total() < written.count {
		err = &sqlerr.Error{
			Kind: sqlerr.Constraint, Message: fmt.Sprintf("MERGE would change a row of table %q more than once", s.Table.Name),
			Hint: "Several rows of the source match it. Remove the repeats, or narrow the condition.",
		}
	}
	if err != nil {
		batch.ReleaseAll(written.kept)
		return 0, err
	}
	t.returned = written.kept
	t.onFinish(func() {
		batch.ReleaseAll(t.returned)
		t.returned = nil
	})
	return counts.Total(), nil
}

func (t *task) alter(s *statement.Alter, rows backend.Stream) error {
	if rows != nil {
		rows = &writtenRows{Stream: rows, refuses: s.Refuses}
	}
	if rows != nil && !slices.Contains(s.From, -1) { // there are only checks
		if _, err := count(rows); err != nil {
			return err
		}
		rows = nil
	}
	return t.snapshot.Alter(s.Definition.FullName(), s.Definition, s.From, rows)
}

// give makes a result of batches that are already computed, and takes them over.
func (c *Cursor) give(fields []types.Field, batches []*batch.Batch) {
	c.Fields, c.stream = fields, backend.Replay(batches)
	if c.task.onFinish(c.stream.Close); c.request.AsRows {
		columns := make([]types.Type, len(fields))
		for i, field := range fields {
			columns[i] = field.Type
		}
		c.stream = encodedRows{c.stream, rowformat.NewLayout(columns)}
	}
}

type encodedRows struct {
	backend.Stream
	layout *rowformat.Layout
}

func (e encodedRows) Next() (*batch.Batch, error) {
	next, err := e.Stream.Next()
	if next == nil {
		return nil, err
	}
	defer next.Release()
	encoded, err := e.layout.Encode(&batch.Scratch{}, next, &batch.Scratch{})
	if err != nil {
		return nil, err
	}
	return &batch.Batch{Rows: next.Rows, Columns: []*batch.Vector{encoded}}, nil
}
