package compose

import (
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/planner/internal/tree"
)

// Template lets a plan be read several times. The result has the plan's own columns and must not be
// used as it is: build on it, and Copy what was built for each use. The plan runs once, as a CTE,
// unless it depends on an outer row or on a round of a recursion.
func Template(ids *plan.ColumnIDs, name string, root plan.Node) plan.Node {
	if !tree.SelfContained(root) {
		return root
	}
	return tree.Reader(&plan.CTE{Name: name, Root: Copy(ids, root)}, root.Output())
}

// Narrowed is a Template that has only some of its columns. Copying it for each of many uses costs less.
func Narrowed(template *plan.CTEScan, wanted tree.Set) *plan.CTEScan {
	narrowed := &plan.CTEScan{CTE: template.CTE}
	for i := range template.Columns {
		if wanted.Has(template.Columns[i].ID) {
			narrowed.Columns, narrowed.Ordinals = append(narrowed.Columns, template.Columns[i]), append(narrowed.Ordinals, template.Ordinals[i])
		}
	}
	return narrowed
}

// Copy is the same plan with new IDs for the columns that it defines.
func Copy(ids *plan.ColumnIDs, root plan.Node) plan.Node {
	duplicate, _ := tree.Duplicate(root, ids)
	return duplicate
}

// Detach copies a plan and the CTEs that it reads, so that it can be planned as a query of its own.
func Detach(root plan.Node) plan.Node {
	query := &plan.Query{Root: root}
	listCTEs(query, root, map[*plan.CTE]bool{})
	detached, _ := tree.CopyQuery(query)
	return detached.Root
}
