package aggregate

import (
	"cmp"
	"context"
	"math"

	"github.com/gsql/gsql/exec/cpu/internal/flow"
)

// runOrdered serves states that depend on the input's order.
func (a *Aggregation) runOrdered(input *flow.Flow) (*flow.Source, error) {
	if len(a.keys) > 0 && a.node.Rows > float64(a.env.TaskRows()/4) {
		return a.runByPartition(input)
	}
	return a.runInOrder(input)
}

// runByPartition sets all rows aside, in runs that each lie within a morsel. A partition then takes its rows in order.
func (a *Aggregation) runByPartition(input *flow.Flow) (*flow.Source, error) {
	err := a.env.Run(a.ctx, input, a.node, func() (flow.Sink, error) {
		l := a.newLocal(flow.Types(input.Columns))
		l.bypass = math.MaxInt
		return flow.Sink{
			Push:  l.push,
			Begin: func(morsel int64) { l.morsel = morsel },
			End:   func(err error) error { return cmp.Or(err, l.retireRows()) },
		}, nil
	})
	if err != nil {
		return nil, err
	}
	a.settle(nil)
	return a.partitionedSource()
}

// runInOrder feeds one table in the input's order. The stages before it still run in parallel.
func (a *Aggregation) runInOrder(input *flow.Flow) (*flow.Source, error) {
	only, cursor := a.newLocal(nil), a.env.Cursor(input)
	source := flow.From(nil, input.Columns, func(context.Context) (*flow.Source, error) {
		return flow.Pulled(flow.Unknown, cursor.Next, cursor.Close), nil
	})
	err := a.env.Serial().Run(a.ctx, source, a.node, func() (flow.Sink, error) { return flow.Sink{Push: only.push}, nil })
	if err != nil {
		return nil, err
	}
	if a.settle(nil); only.table == nil {
		if err := only.start(); err != nil {
			return nil, err
		}
	}
	if err := only.table.finishCollections(a.ctx, a.env); err != nil {
		return nil, err
	}
	return a.env.Metered(only.table.keys.Len(), only.table.results), nil
}

func (t *table) finishCollections(ctx context.Context, env *flow.Env) error {
	for _, each := range t.states.slots {
		if collected, ok := each.(*collections); ok {
			if err := collected.finish(ctx, env); err != nil {
				return err
			}
		}
	}
	return nil
}
