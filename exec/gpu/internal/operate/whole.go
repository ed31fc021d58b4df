package operate

import (
	"errors"

	"github.com/gsql/gsql/exec/gpu/internal/aggregate"
	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/pipeline"
	"github.com/gsql/gsql/exec/gpu/internal/sorting"
	"github.com/gsql/gsql/exec/gpu/internal/window"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/sqlerr"
)

// whole gives all of a node's rows as one batch, and frees everything that made them.
func (w *walker) whole(q *device.Queue, node plan.Node) (*batch.Batch, error) {
	scope := q.Scope()
	defer scope.Close()
	var rows *batch.Batch
	var err error
	if isFused(node) || isComputedWhole(node) {
		consumer := w.clock.switchTo(node)
		if rows, err = w.compute(scope, node); err == nil {
			w.clock.addRows(node, int64(rows.Rows))
		}
		w.clock.switchTo(consumer)
	} else {
		rows, err = w.concatenate(scope, node)
	}
	if err != nil {
		return nil, err
	}
	return keep(q, rows), nil
}

func keep(q *device.Queue, rows *batch.Batch) *batch.Batch {
	for _, column := range rows.Columns {
		q.KeepVector(column)
	}
	return rows
}

func isComputedWhole(node plan.Node) bool {
	switch node.(type) {
	case *plan.Scan, *plan.Aggregate, *plan.Sort, *plan.Window:
		return true
	}
	return false
}

func (w *walker) concatenate(q *device.Queue, node plan.Node) (*batch.Batch, error) {
	var pieces []*batch.Batch
	err := w.batches(q, node, pipeline.AllRows, func(rows *batch.Batch) error {
		pieces = append(pieces, keep(q, rows))
		return nil
	})
	if err != nil {
		return nil, err
	}
	defer w.clock.switchTo(w.clock.switchTo(node))
	if len(pieces) > 0 {
		return columns.Concat(q, pieces), q.Err()
	}
	empty := &batch.Batch{}
	for _, column := range node.Output() {
		empty.Columns = append(empty.Columns, columns.Empty(q, column.Type))
	}
	return empty, q.Err()
}

// compute runs an operator over its whole input.
func (w *walker) compute(q *device.Queue, node plan.Node) (rows *batch.Batch, err error) {
	switch n := node.(type) {
	case *plan.Scan:
		rows, err = w.scan(q, n)
	case *plan.Aggregate:
		lowered := w.fusableAggregate(n)
		err = w.pipelines(q, lowered.Input, true, func(p *pipeline.Pipeline) (err error) {
			var strategy string
			rows, strategy, err = aggregate.Run(q, p, lowered)
			w.clock.note(n, strategy)
			return err
		})
	case *plan.Sort:
		if rows, err = w.whole(q, n.Input); err == nil {
			rows = sorting.Run(q, rows, n)
		}
	case *plan.Window:
		if rows, err = w.whole(q, n.Input); err == nil {
			rows, err = window.Run(q, rows, n)
		}
	case *plan.Filter, *plan.Project, *plan.Join:
		err = w.fuse(q, n, true, func(p *pipeline.Pipeline) (err error) {
			rows, err = p.Materialize(q, pipeline.Refs(n.Output()), pipeline.AllRows)
			return err
		})
	default:
		err = sqlerr.New(sqlerr.Internal, "a %T was placed on the GPU, which cannot run it", node)
	}
	if err == nil {
		err = q.Err()
	}
	return rows, withoutRow(err)
}

// withoutRow drops a failure's row number, which means nothing outside its own pipeline.
func withoutRow(err error) error {
	var failed *codegen.RowError
	if errors.As(err, &failed) {
		return failed.Err
	}
	return err
}

func (w *walker) scan(q *device.Queue, n *plan.Scan) (*batch.Batch, error) {
	table, inMemory := n.Source.(plan.Table)
	if !inMemory {
		return nil, sqlerr.New(sqlerr.Internal, "the scan of %s was placed on the GPU, which reads only tables", n.Source.Name())
	}
	before := w.run.Profile.Uploaded.Load()
	rows := w.tables.Columns(q, table, n.Ordinals)
	w.clock.addMoved(n, w.run.Profile.Uploaded.Load()-before)
	return rows, q.Err()
}
