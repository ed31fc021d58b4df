package pipeline

import (
	"math"
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/project"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/capability"
	"github.com/gsql/gsql/internal/ir/expr"
)

// AllRows is the limit of a Materialize that has none.
const AllRows = math.MaxInt

// Materialize computes exprs for the first limit survivors. It first finds which rows survive, and
// only then fetches their columns, so what it writes is dense and of exactly the right size.
// Without joins the rows keep their order. A failing row gives a *codegen.RowError, by source row.
func (p *Pipeline) Materialize(q *device.Queue, exprs []*expr.Expr, limit int) (*batch.Batch, error) {
	scope := q.Scope()
	defer scope.Close()

	// Projections after the last stage that drops rows run only in the dense kernel.
	selecting := *p
	needed := slices.Clone(exprs)
	for len(selecting.stages) > 0 {
		last, isProjection := selecting.stages[len(selecting.stages)-1].(*projection)
		if !isProjection {
			break
		}
		needed = append(needed, last.fallible...)
		selecting.stages = selecting.stages[:len(selecting.stages)-1]
	}
	if len(selecting.stages) > 0 && len(exprs) > 0 && limit >= p.rows && p.definitionsFitAKernel() {
		if compacted, err := p.compact(q, exprs); compacted != nil || err != nil {
			return compacted, err
		}
	}
	var sides []*Side
	used := map[expr.ColumnID]bool{}
	p.trace(needed, used, func(_ expr.ColumnID, from origin) {
		if from.side != nil && !slices.Contains(sides, from.side) {
			sides = append(sides, from.side)
		}
	})

	selected, err := selecting.selectRows(scope, sides, limit)
	if err != nil {
		return nil, err
	}
	vectors, err := p.compute(scope, selected, used, exprs)
	if err != nil {
		return nil, selected.atSourceRow(scope, err)
	}
	for _, vector := range vectors {
		q.KeepVector(vector)
	}
	return &batch.Batch{Rows: selected.count, Columns: vectors}, q.Err()
}

// compute runs the used part of each projection over the selected rows, and then exprs.
func (p *Pipeline) compute(q *device.Queue, selected selection, used map[expr.ColumnID]bool, exprs []*expr.Expr) ([]*batch.Vector, error) {
	inputs := make(map[expr.ColumnID]project.Input, len(used))
	for id := range used {
		if from := p.origins[id]; from.definition == nil {
			inputs[id] = selected.input(from)
		}
	}
	for _, stage := range p.stages {
		projected, isProjection := stage.(*projection)
		if !isProjection {
			continue
		}
		var ids []expr.ColumnID
		var definitions []*expr.Expr
		for _, id := range projected.defined {
			switch definition := p.origins[id].definition; {
			case !used[id]:
			case definition.Op == expr.Column:
				inputs[id] = inputs[definition.Column]
			default:
				ids, definitions = append(ids, id), append(definitions, definition)
			}
		}
		vectors, err := project.Run(p.Env(q), selected.count, inputs, definitions)
		if err != nil {
			return nil, err
		}
		for i, id := range ids {
			inputs[id] = project.Input{Vector: vectors[i], Facts: definitions[i].Facts}
		}
	}
	return project.Run(p.Env(q), selected.count, inputs, exprs)
}

func (s selection) input(from origin) project.Input {
	switch {
	case from.vector == nil:
		return project.Input{Vector: columns.Positions(s.sides[from.side], s.count)}
	case from.side != nil:
		return project.Input{Vector: from.vector, Rows: s.sides[from.side], MayMiss: from.side.MayMiss, Facts: from.facts}
	case s.source.Len() == 0:
		return project.Input{Vector: from.vector.Slice(0, s.count), Facts: from.facts}
	}
	return project.Input{Vector: from.vector, Rows: s.source, Facts: from.facts}
}

func (p *Pipeline) definitionsFitAKernel() bool {
	var definitions []*expr.Expr
	for _, from := range p.origins {
		if from.definition != nil {
			definitions = append(definitions, from.definition)
		}
	}
	return capability.Fusable(definitions...) && capability.OutputSize(definitions...) <= capability.SplitKernelSize
}
