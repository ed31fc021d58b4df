package optimize

import (
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/planner/internal/decorrelate"
	"github.com/gsql/gsql/planner/internal/joinorder"
)

func unnestSubqueries(o *optimizer) {
	o.analyse() // while the plan is whole
	o.refusal = decorrelate.Query(o.query, o.safe)
}

func isDependent(node plan.Node) bool {
	join, ok := node.(*plan.Join)
	return ok && join.Dependent
}

func orderJoins(o *optimizer) { joinorder.Query(o.query, o.analyse(), o.movable) }
