// Package constant is a CPU executor of constant rows alone, which is all that a plan placed wholly on
// the GPU needs of the CPU.
package constant

import (
	"github.com/gsql/gsql/exec/cpu/internal/eval"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/execution"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/sqlerr"
	"github.com/gsql/gsql/internal/value"
)

// New returns the executor.
func New() execution.Executor { return executor{} }

// Evaluator computes constants.
func Evaluator() plan.Evaluator { return eval.Evaluator{} }

type executor struct{}

func (executor) Open(run *execution.Run, node plan.Node) (execution.Stream, error) {
	values, ok := node.(*plan.Values)
	if !ok {
		return nil, sqlerr.New(sqlerr.Unsupported, "%T has no CPU form", node)
	}
	if len(values.Data) == 0 {
		return execution.Replay(nil), nil
	}
	rows := &batch.Batch{Rows: len(values.Data)}
	for i, column := range values.Columns {
		cells := make([]value.Value, rows.Rows)
		for row := range cells {
			var err error
			if cells[row], err = run.Evaluator.Constant(values.Data[row][i]); err != nil {
				return nil, err
			}
		}
		rows.Columns = append(rows.Columns, batch.FromValues(column.Type, cells))
	}
	return execution.Replay([]*batch.Batch{rows}), nil
}
