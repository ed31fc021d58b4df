package external

import (
	"context"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/exec/cpu/internal/join"
	"github.com/gsql/gsql/exec/cpu/internal/operator"
	"github.com/gsql/gsql/exec/cpu/internal/spool"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
)

// Join is whole.Flow, for a right side of any size. If that side does not fit, whole is never run and
// its semi-join filters let every row through. If order is set, the left side is sorted by it, and so is the result.
func Join(env *flow.Env, node *plan.Join, whole *join.Join, left, right *flow.Flow, rightKeys []int, wanted func([]plan.Column) []plan.Column, order *plan.SortKey) *flow.Flow {
	if order != nil {
		whole.KeepOrder()
	}
	output := join.New(env, node).Flow(&flow.Flow{Columns: left.Columns}, &flow.Flow{Columns: right.Columns}, rightKeys, wanted).Columns
	overhead := spool.Overhead(24 + 8*len(node.Keys))
	return flow.Deferred(output, func(ctx context.Context) (*flow.Flow, error) {
		rows, err := spool.Collect(ctx, env, node, right, overhead)
		if err != nil {
			return nil, err
		}
		if rows.Fits(overhead) {
			drained := rows.Drain()
			return whole.Flow(left, drained, rightKeys, wanted).Holding(drained), nil
		}
		j := &joining{env: env, owner: node, node: node, rightKeys: rightKeys, wanted: wanted, output: output, overhead: overhead}
		if err := j.divide(ctx, j.withKeys(left), part{rows: rows}); err != nil {
			return nil, err
		}
		parts := flow.Series(output, j.next).OnClose(j.release)
		if order == nil {
			return parts, nil
		}
		return sorting{env, node, &plan.Sort{Keys: []plan.SortKey{*order}}}.flow(parts, output).Holding(parts), nil
	})
}

// joining joins the two sides part by part.
type joining struct {
	env                 *flow.Env
	owner, node         *plan.Join // the second has only columns as its left keys
	leftKeys, rightKeys []int
	wanted              func([]plan.Column) []plan.Column
	output              []plan.Column
	overhead            spool.Overhead
	pending             []pair
}

// pair is the rows of both sides with some keys.
type pair struct {
	left  *spool.Rows
	right part
}

func (p pair) release() {
	p.left.Release()
	p.right.rows.Release()
}

func (j *joining) release() {
	for _, each := range j.pending {
		each.release()
	}
}

// withKeys adds the computed keys to the left side as columns, so that each is evaluated once.
func (j *joining) withKeys(left *flow.Flow) *flow.Flow {
	columns, keys := slices.Clone(left.Columns), slices.Clone(j.node.Keys)
	var exprs []*expr.Expr
	for _, each := range columns {
		exprs = append(exprs, each.Ref())
	}
	for i, key := range keys {
		if key.Left.Op != expr.Column {
			computed := plan.Column{ID: expr.ColumnID(-1 - i), Type: key.Left.Type}
			columns, exprs, keys[i].Left = append(columns, computed), append(exprs, key.Left), computed.Ref()
		}
		j.leftKeys = append(j.leftKeys, plan.Position(columns, keys[i].Left.Column))
	}
	if len(columns) == len(left.Columns) {
		return left
	}
	node := *j.node
	node.Keys, j.node = keys, &node
	return operator.Project(j.env, left, j.owner, exprs, columns)
}

// divide splits both sides alike, and takes over the right one.
func (j *joining) divide(ctx context.Context, left *flow.Flow, right part) error {
	h := newHashing(j.env, j.owner, right.level, right.rows.Load(j.overhead))
	rights, err := right.divide(ctx, h, right.rows.Flow(), j.rightKeys, false)
	if err != nil {
		return err
	}
	first := len(j.pending)
	for _, each := range rights {
		j.pending = append(j.pending, pair{right: each})
	}
	lefts, err := h.split(ctx, left, j.leftKeys, false)
	for i, each := range lefts {
		j.pending[first+i].left = each
	}
	if err != nil {
		j.release()
	}
	return err
}

func (j *joining) next(ctx context.Context) (*flow.Flow, error) {
	for len(j.pending) > 0 {
		p := j.pending[len(j.pending)-1]
		j.pending = j.pending[:len(j.pending)-1]
		switch {
		case p.left.Count == 0 && p.right.rows.Count == 0:
			p.release()
		case p.right.rows.Fits(j.overhead):
			return j.inMemory(j.node, p.left.Flow(), p.right.rows.Drain()).Select(j.output).OnClose(p.left.Release), nil
		case !p.right.divisible:
			return j.inChunks(p), nil
		default:
			err := j.divide(ctx, p.left.Flow(), p.right)
			if p.left.Release(); err != nil {
				return nil, err
			}
		}
	}
	return nil, nil
}

func (j *joining) inMemory(node *plan.Join, left, right *flow.Flow) *flow.Flow {
	return join.New(j.env, node).Flow(left, right, j.rightKeys, j.wanted).Holding(right)
}
