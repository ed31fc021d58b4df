package operator

import (
	"context"

	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/ir/plan"
)

// InOrder has one worker run the stages that follow, so that they meet the rows in order. The input keeps all its workers.
func InOrder(env *flow.Env, node plan.Node, input *flow.Flow) *flow.Flow {
	return flow.From(node, input.Columns, func(context.Context) (*flow.Source, error) {
		cursor := env.Cursor(input)
		source := flow.Pulled(bound(node), cursor.Next, cursor.Close)
		source.Serial = true
		return source, nil
	}).Holding(input)
}
