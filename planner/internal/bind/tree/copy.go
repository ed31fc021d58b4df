package tree

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/planner/internal/bind/build"
)

// Template lets a plan be read several times. The result has the plan's own columns and must not be
// used as it is: build on it, and Copy what was built for each use. The plan runs once, as a CTE,
// unless it depends on an outer row or on a round of a recursion.
func Template(ids *plan.ColumnIDs, name string, root plan.Node) plan.Node {
	if len(Free(root)) > 0 || readsOuterRound(root) {
		return root
	}
	scan := &plan.CTEScan{CTE: &plan.CTE{Name: name, Root: Copy(ids, root)}, Columns: root.Output()}
	for i := range scan.Columns {
		scan.Ordinals = append(scan.Ordinals, i)
	}
	return scan
}

func readsOuterRound(root plan.Node) bool {
	inner, outer := map[int]bool{}, false
	plan.Walk(root, func(node plan.Node) {
		switch node := node.(type) {
		case *plan.Recursive:
			inner[node.ID] = true
		case *plan.WorkingScan:
			outer = outer || !inner[node.ID]
		}
	})
	return outer
}

// Copy is the same plan with new IDs for the columns that it defines.
func Copy(ids *plan.ColumnIDs, root plan.Node) plan.Node {
	defined, renamed := map[expr.ColumnID]plan.Column{}, renaming{}
	eachDefinition(root, func(column plan.Column) { defined[column.ID] = column })
	for _, id := range slices.Sorted(maps.Keys(defined)) {
		renamed[id] = ids.New("", defined[id].Type).ID
	}
	return renamed.node(root)
}

type renaming map[expr.ColumnID]expr.ColumnID

func (r renaming) id(id expr.ColumnID) expr.ColumnID { return cmp.Or(r[id], id) }

func (r renaming) column(column plan.Column) plan.Column {
	column.ID = r.id(column.ID)
	return column
}

func (r renaming) columns(columns []plan.Column) []plan.Column { return build.Each(columns, r.column) }

func (r renaming) expr(e *expr.Expr) *expr.Expr {
	return e.Rewrite(func(node *expr.Expr) *expr.Expr {
		if id, ok := r[node.Column]; ok {
			return expr.Ref(id, node.Type)
		}
		return node
	})
}

func (r renaming) exprs(exprs []*expr.Expr) []*expr.Expr { return build.Each(exprs, r.expr) }

func (r renaming) keys(keys []plan.SortKey) []plan.SortKey {
	return build.Each(keys, func(key plan.SortKey) plan.SortKey {
		key.Column = r.id(key.Column)
		return key
	})
}

func (r renaming) aggregateCall(call plan.AggregateCall) plan.AggregateCall {
	call.Args, call.Filter = r.exprs(call.Args), r.expr(call.Filter)
	call.OrderBy, call.Result = r.keys(call.OrderBy), r.column(call.Result)
	return call
}

func (r renaming) windowCall(call plan.WindowCall) plan.WindowCall {
	call.Args, call.Result = build.Each(call.Args, r.id), r.column(call.Result)
	call.Frame.Start.Edge, call.Frame.End.Edge = r.id(call.Frame.Start.Edge), r.id(call.Frame.End.Edge)
	return call
}

// node copies only the fields that the binder fills before Finish.
func (r renaming) node(node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.Scan:
		return &plan.Scan{Source: n.Source, Columns: r.columns(n.Columns), Ordinals: slices.Clone(n.Ordinals)}
	case *plan.Values:
		return &plan.Values{Columns: r.columns(n.Columns), Data: build.Each(n.Data, r.exprs)}
	case *plan.Range:
		return &plan.Range{Column: r.column(n.Column), Start: n.Start, Step: n.Step, Count: n.Count}
	case *plan.CTEScan:
		return &plan.CTEScan{CTE: n.CTE, Columns: r.columns(n.Columns), Ordinals: slices.Clone(n.Ordinals)}
	case *plan.WorkingScan:
		return &plan.WorkingScan{ID: n.ID, Columns: r.columns(n.Columns)}
	case *plan.Filter:
		return &plan.Filter{Input: r.node(n.Input), Predicate: r.expr(n.Predicate)}
	case *plan.Project:
		return &plan.Project{Input: r.node(n.Input), Columns: r.columns(n.Columns), Exprs: r.exprs(n.Exprs)}
	case *plan.Sort:
		return &plan.Sort{Input: r.node(n.Input), Keys: r.keys(n.Keys)}
	case *plan.Limit:
		return &plan.Limit{Input: r.node(n.Input), Count: n.Count, Offset: n.Offset}
	case *plan.Union:
		return &plan.Union{Arms: build.Each(n.Arms, r.node), Columns: r.columns(n.Columns)}
	case *plan.Unnest:
		return &plan.Unnest{Input: r.node(n.Input), Lists: build.Each(n.Lists, r.id), Elements: r.columns(n.Elements)}
	case *plan.Recursive:
		return &plan.Recursive{ID: n.ID, Seed: r.node(n.Seed), Step: r.node(n.Step), Distinct: n.Distinct, Columns: r.columns(n.Columns)}
	case *plan.Join:
		return &plan.Join{
			Kind: n.Kind, Left: r.node(n.Left), Right: r.node(n.Right),
			Residual: r.expr(n.Residual), Mark: r.column(n.Mark), Dependent: n.Dependent,
		}
	case *plan.Aggregate:
		return &plan.Aggregate{Input: r.node(n.Input), Keys: r.exprs(n.Keys), Groups: r.columns(n.Groups), Calls: build.Each(n.Calls, r.aggregateCall)}
	case *plan.Window:
		return &plan.Window{
			Input: r.node(n.Input), Partition: build.Each(n.Partition, r.id), Order: r.keys(n.Order),
			Calls: build.Each(n.Calls, r.windowCall), Kept: r.columns(n.Kept),
		}
	}
	return node
}
