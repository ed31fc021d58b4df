package codegen

import (
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
)

// caseOfLabels emits a CASE that chooses among constant strings as codes of an ascending
// dictionary, which are cheaper to write, group and sort.
func (c *compiler) caseOfLabels(e *expr.Expr) (v Value, done bool) {
	codes, dict, err := c.env.labelled(e)
	if err != nil {
		return c.abandon(e, err), true
	}
	if codes == nil {
		return v, false
	}
	v = c.caseOf(codes)
	v.Type, v.Dict, v.Facts = e.Type, dict, expr.Facts{}
	return v, true
}

// labelled gives such a CASE's dictionary, and the CASE that chooses among its codes. For any other it gives nil.
func (env Env) labelled(e *expr.Expr) (codes *expr.Expr, dict *batch.Vector, err error) {
	if e.Type.Physical() != types.Bytes {
		return nil, nil, nil
	}
	var places []int
	var labels []value.Value
	for i, operand := range e.Args {
		if i%2 == 0 && i < len(e.Args)-1 {
			continue
		}
		if operand.Op != expr.Constant {
			return nil, nil, nil
		}
		if places = append(places, i); !operand.Value.Null {
			labels = append(labels, operand.Value)
		}
	}
	if len(labels) == 0 {
		return nil, nil, nil
	}
	slices.SortFunc(labels, value.Compare)
	labels = slices.CompactFunc(labels, func(a, b value.Value) bool { return a.Str == b.Str })
	uploaded, err := env.table(e, nil, false, func(env Env, _ *expr.Expr, _ *batch.Vector, _ bool) (*table, error) {
		dict := batch.FromValues(e.Type, labels)
		dict.Ascending = true
		return &table{values: columns.UploadVector(env.Queue, dict)}, env.Queue.Err()
	})
	if err != nil {
		return nil, nil, err
	}

	codes = &expr.Expr{Op: expr.Case, Type: types.Integer, Args: slices.Clone(e.Args)}
	for _, place := range places {
		code := value.Null(types.Integer)
		if position, found := slices.BinarySearchFunc(labels, e.Args[place].Value, value.Compare); found {
			code = value.Int(types.Integer, int64(position))
		}
		codes.Args[place] = expr.Const(code)
	}
	return codes, uploaded.values, nil
}
