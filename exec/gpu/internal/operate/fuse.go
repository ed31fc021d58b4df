package operate

import (
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/join"
	"github.com/gsql/gsql/exec/gpu/internal/pipeline"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/plan"
)

// visitor takes a pipeline, whose vectors it only borrows.
type visitor func(*pipeline.Pipeline) error

// isFused reports whether a node is a stage of its input's pipeline.
func isFused(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Filter, *plan.Project:
		return true
	case *plan.Join:
		return !isOuterOnRight(n)
	}
	return false
}

// isOuterOnRight reports the joins whose rows come from two pipelines.
func isOuterOnRight(n *plan.Join) bool { return n.Kind == plan.RightJoin || n.Kind == plan.FullJoin }

// pipelines visits pipelines that give a node's rows in order: exactly one, if single is set.
func (w *walker) pipelines(q *device.Queue, node plan.Node, single bool, visit visitor) error {
	projection, isProjection := node.(*plan.Project)
	if isFused(node) && (!isProjection || fusable(projection.Exprs...)) {
		return w.fuse(q, node, single, func(p *pipeline.Pipeline) error {
			w.clock.countFused(q, node, p)
			return visit(p)
		})
	}
	start := func(rows *batch.Batch) error {
		return visit(pipeline.New(w.run.Evaluator, rows, node.Output(), node.About().Facts))
	}
	if !single {
		return w.batches(q, node, pipeline.AllRows, start)
	}
	scope := q.Scope()
	defer scope.Close()
	rows, err := w.whole(scope, node)
	if err != nil {
		return err
	}
	return start(rows)
}

// fuse appends a node to each of its input's pipelines.
func (w *walker) fuse(q *device.Queue, node plan.Node, single bool, visit visitor) error {
	switch n := node.(type) {
	case *plan.Filter:
		input, predicate := w.fusableFilter(n)
		keeps := max(n.Rows, 1) / max(n.Input.About().Rows, 1)
		return w.pipelines(q, input, single, func(p *pipeline.Pipeline) error { return visit(p.Filter(predicate, keeps)) })
	case *plan.Project:
		return w.pipelines(q, n.Input, single, func(p *pipeline.Pipeline) error { return visit(p.Project(n.Columns, n.Exprs)) })
	}
	return w.join(q, node.(*plan.Join), single, visit)
}

func (w *walker) join(q *device.Queue, n *plan.Join, single bool, visit visitor) error {
	scope := q.Scope()
	defer scope.Close()
	table, left, err := w.build(scope, n)
	if err != nil {
		return err
	}
	if !table.GivesBuildRows() {
		return w.pipelines(q, left, single, func(p *pipeline.Pipeline) error { return visit(table.Probe(p)) })
	}
	consumer := w.clock.switchTo(n)
	err = w.pipelines(q, left, false, func(p *pipeline.Pipeline) error {
		_, err := table.Probe(p).Count(q)
		return withoutRow(err)
	})
	if w.clock.switchTo(consumer); err != nil {
		return err
	}
	return visit(table.BuildRows())
}

// build makes a join's table, and returns the input that probes it.
func (w *walker) build(q *device.Queue, n *plan.Join) (table *join.Table, left plan.Node, err error) {
	defer w.clock.switchTo(w.clock.switchTo(n))
	lowered := w.fusableJoin(n)
	err = w.pipelines(q, lowered.Right, true, func(p *pipeline.Pipeline) (err error) {
		table, err = join.Build(q, lowered, p)
		return withoutRow(err)
	})
	if err != nil {
		return nil, nil, err
	}
	w.clock.note(n, table.Strategy())
	return table, lowered.Left, nil
}

// joinKeepingRight gives the probes' rows, and then the build rows that none of them matched.
func (w *walker) joinKeepingRight(q *device.Queue, n *plan.Join, emit emitter) error {
	scope := q.Scope()
	defer scope.Close()
	table, left, err := w.build(scope, n)
	if err != nil {
		return err
	}
	err = w.pipelines(q, left, false, func(p *pipeline.Pipeline) error {
		return materialize(q, table.Probe(p), n.Output(), pipeline.AllRows, emit)
	})
	if err != nil {
		return err
	}
	return materialize(q, table.BuildRows(), n.Right.Output(), pipeline.AllRows, func(right *batch.Batch) error {
		padded := &batch.Batch{Rows: right.Rows}
		for _, column := range n.Left.Output() {
			padded.Columns = append(padded.Columns, columns.Nulls(scope, column.Type, right.Rows))
		}
		padded.Columns = append(padded.Columns, right.Columns...)
		return emit(padded)
	})
}
