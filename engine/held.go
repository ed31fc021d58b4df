package engine

import (
	"context"
	"time"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/settings"
	"github.com/gsql/gsql/planner"
)

// heldRows lets a query read batches that are on the Go heap.
type heldRows struct {
	fields  []types.Field
	batches []*batch.Batch
}

func (heldRows) Name() string             { return "appended" }
func (h heldRows) Schema() []types.Field  { return h.fields }
func (heldRows) Stats(int) plan.Stats     { return plan.Stats{NullsUnknown: true} }
func (heldRows) Segments() *plan.Segments { return nil }

func (h heldRows) Rows() (count int64, exact bool) {
	for _, each := range h.batches {
		count += int64(each.Rows)
	}
	return count, true
}

func (h heldRows) Open(_ context.Context, request plan.ScanRequest) (plan.Scanner, error) {
	return &heldScanner{h.batches, request.Ordinals}, nil
}

type heldScanner struct {
	left     []*batch.Batch
	ordinals []int
}

func (s *heldScanner) Next(context.Context) (plan.Part, error) {
	if len(s.left) == 0 {
		return nil, nil
	}
	read := columnsOf(s.left[0], s.ordinals)
	s.left = s.left[1:]
	return func(_ context.Context, emit func(*batch.Batch) error) error { return emit(read) }, nil
}

func (*heldScanner) Close() {}

// columnsOf borrows some columns of a batch.
func columnsOf(rows *batch.Batch, ordinals []int) *batch.Batch {
	chosen := &batch.Batch{Rows: rows.Rows}
	for _, ordinal := range ordinals {
		chosen.Columns = append(chosen.Columns, rows.Columns[ordinal])
	}
	return chosen
}

// insertFrom inserts rows as a statement does, with casts and the table's defaults, generated columns and checks.
func (t *task) insertFrom(table *schema.Relation, ordinals []int, source plan.Source) (inserted int64, err error) {
	t.config.settings.Device = settings.CPU
	part := &Cursor{task: t, started: time.Now()}
	bound, err := planner.BindAppend(table, ordinals, source, t.bindContext(part.started, nil))
	if err != nil {
		return 0, err
	}
	rows, _, err := part.prepare(bound, false, false)
	if err != nil {
		return 0, err
	}
	return t.change(bound, rows)
}
