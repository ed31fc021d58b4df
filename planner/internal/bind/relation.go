package bind

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/build"
)

// relation is a plan and the columns that SQL sees in it. These are expressions over the plan's
// output that are not computed yet, so a select list stays above ORDER BY and LIMIT, and a bare NULL
// takes its type from wherever it is used.
type relation struct {
	node    plan.Node
	columns []column
}

type column struct {
	table, name string
	otherName   string // a second name by which it can be reached, if any

	// origin is the table or view, if that has no alias. It tells tables of one name in different schemas apart.
	origin *schema.Relation

	// Either value is set, or stored. The reference to stored is made only by read, since most columns of a wide
	// table are never read.
	value  *expr.Expr
	stored *plan.Column

	// rowID is set on the first column of a table that gives its row ids. They are no column of their own, so * passes them by.
	rowID *expr.Expr

	// merged marks the two sides of a USING column, which only a qualified name reaches.
	merged bool
}

func (c *column) read() *expr.Expr {
	if c.value != nil {
		return c.value
	}
	return c.stored.Ref()
}

// standIn takes the place of a relation that did not bind.
func standIn() relation {
	return relation{compose.OneRow(), []column{{value: build.Null(types.Null)}}}
}

// relationOf shows a node's output under its own names.
func relationOf(node plan.Node) relation {
	output := node.Output()
	columns := make([]column, len(output))
	for i := range output {
		columns[i].name, columns[i].stored = output[i].Name, &output[i]
	}
	return relation{node, columns}
}

func (r relation) names() []string {
	return build.Each(r.columns, func(c column) string { return c.name })
}

func (r relation) values() []*expr.Expr {
	return build.Each(r.columns, func(c column) *expr.Expr { return c.read() })
}

// with keeps the relation's column names, but gives them other values, over another plan.
func (r relation) with(node plan.Node, values []*expr.Expr) relation {
	changed := relation{node, slices.Clone(r.columns)}
	for i := range changed.columns {
		changed.columns[i].value, changed.columns[i].rowID = values[i], nil
	}
	return changed
}

// movedTo is the relation over a node whose output holds its values. Bare NULLs stay as they are.
func (r relation) movedTo(node plan.Node) relation {
	output, moved := node.Output(), relation{node, slices.Clone(r.columns)}
	for i := range moved.columns {
		c := &moved.columns[i]
		if c.rowID = nil; c.value == nil || c.value.Type.ID != types.NullID {
			c.value, c.stored = nil, &output[i]
		}
	}
	return moved
}

// project computes exactly the relation's columns.
func (b *binder) project(r relation) plan.Node {
	return compose.Project(b.ids, r.node, build.Each(r.values(), coerce.Settled), r.names())
}

// computed is the relation with its columns computed, as they must be before a join can make them NULL.
func (b *binder) computed(r relation) relation { return r.movedTo(b.project(r)) }

// aliased names a relation for use in FROM.
func (b *binder) aliased(r relation, alias ast.Alias, otherwise string) relation {
	if len(alias.Columns) > len(r.columns) {
		b.at(alias.Columns[len(r.columns)]).Fail(sqlerr.Name, "%d column names are given for %d columns", len(alias.Columns), len(r.columns))
		return r
	}
	names := r.names()
	for i, name := range alias.Columns {
		names[i] = name.Name
	}
	r.columns = slices.Clone(r.columns)
	for i, name := range uniqueNames(names) {
		r.columns[i].table, r.columns[i].name = cmp.Or(alias.Name.Name, otherwise), name
	}
	return r
}

// uniqueNames renames repeats as a, a_1, a_2.
func uniqueNames(names []string) []string {
	const few = 24 // comparing each pair then costs less than a map
	repeated := len(names) > few
	for i := 0; i < len(names) && !repeated; i++ {
		repeated = indexOfName(names[:i], names[i]) >= 0
	}
	if !repeated {
		return names
	}
	repeats := map[string]int{}
	return build.Each(names, func(name string) string {
		unique, key := name, strings.ToLower(name)
		for repeats[strings.ToLower(unique)] > 0 {
			unique = name + "_" + strconv.Itoa(repeats[key])
			repeats[key]++
		}
		repeats[strings.ToLower(unique)] = 1
		return unique
	})
}

func indexOfName(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return sameName(other, name) })
}

// sameName compares in any case. Names that differ mostly do so in their last letter.
func sameName(a, b string) bool {
	if a == "" || b == "" {
		return a == b
	}
	x, y := a[len(a)-1], b[len(b)-1]
	return (x|0x20 == y|0x20 || x|y >= utf8.RuneSelf) && strings.EqualFold(a, b)
}
