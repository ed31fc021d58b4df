package codegen

import (
	"math"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Needed evaluates expressions that every row needs. If any can fail it waits, and returns the failure of the least
// source row as a *RowError.
func (s *Stepper) Needed(exprs []*expr.Expr, source abi.RowList) ([]Column, error) {
	q, results := s.Queue, make([]Column, len(exprs))
	var inverted mem.Span
	for i, e := range exprs {
		if results[i] = s.Expr(e); results[i].Failed.Len() == 0 {
			continue
		}
		if inverted.Len() == 0 {
			inverted = q.Zeroed(8)
		}
		abi.FindFailure.LaunchOver(q, s.Rows, abi.FindFailureParams{Rows: s.Rows, Failed: results[i].Failed.Address(), Source: source, Inverted: inverted.Address()})
	}
	if inverted.Len() == 0 {
		return results, q.Err()
	}
	found, err := device.Words(q, inverted)
	if err != nil || found[0] == 0 {
		return results, err
	}
	return nil, s.errorAt(int(uint32(^found[0])), int64(^found[0]>>32), exprs)
}

// errorAt downloads one row's inputs, and has the CPU evaluate the expressions on them.
func (s *Stepper) errorAt(row int, sourceRow int64, exprs []*expr.Expr) error {
	values := map[expr.ColumnID]value.Value{}
	for _, id := range expr.Columns(exprs...) {
		column := s.source(id)
		if column.Failed.Len() > 0 && s.hasFailed(column, row) {
			return &RowError{Row: sourceRow, Err: ErrInherited}
		}
		var err error
		if values[id], err = ValueAt(s.Queue, column, row); err != nil {
			return err
		}
	}
	return s.env.ErrorAt(sourceRow, WithValues(exprs, values)...)
}

func (s *Stepper) hasFailed(c Column, row int) bool {
	flag := make([]byte, 1)
	return s.Queue.Read(flag, columns.From(c.Failed, row)) == nil && flag[0] != 0
}

// ValueAt downloads one row of a column.
func ValueAt(q *device.Queue, c Column, row int) (value.Value, error) {
	position := []int32{0}
	if c.Positions.Len() > 0 {
		if err := q.Read(mem.Of(position).Bytes(), columns.From(c.Positions, 4*row)); err != nil {
			return value.Value{}, err
		}
	} else if !c.repeated {
		position[0] = int32(row)
	}
	if position[0] += int32(c.First); position[0] < 0 || int(position[0]) >= c.Vector.Len {
		return value.Null(c.Vector.Type), nil
	}
	pool := mem.NewPool(math.MaxInt64) // for a single row
	defer pool.Close()
	gathered := columns.Gather(q, []*batch.Vector{c.Vector}, q.Put(mem.Of(position).Bytes()), 1, false)
	host, err := q.Download(&batch.Batch{Rows: 1, Columns: gathered}, pool)
	if err != nil {
		return value.Value{}, err
	}
	defer host.Release()
	return host.Columns[0].Value(0), nil
}

// WithValues puts constants in place of the expressions' columns.
func WithValues(exprs []*expr.Expr, values map[expr.ColumnID]value.Value) []*expr.Expr {
	constants := make([]*expr.Expr, len(exprs))
	for i, e := range exprs {
		constants[i] = e.Rewrite(func(node *expr.Expr) *expr.Expr {
			if node.Op == expr.Column {
				return expr.Const(values[node.Column])
			}
			return node
		})
	}
	return constants
}
