// Package bind turns a syntax tree into a bound statement: it resolves names, gives each expression
// its type, and lowers SQL onto the few operators of package plan. To lower a construct is to build it from simpler
// ones, as avg is built from sum and count. A core function is one that executors compute themselves.
//
// This package follows the clauses of a query. Its sub-packages know nothing of syntax: coerce has the
// type rules; scalar, aggregate and window have the tables of functions; compose puts plans together.
//
// A subquery becomes a join whose right side simply reads the outer columns; the optimiser removes
// that dependence. Binding keeps its first error and goes on with harmless placeholders, so that only
// Statement needs to check for one.
package bind

import (
	"cmp"
	"slices"

	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/aggregate"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/bind/window"
)

// Statement binds one statement for one execution.
func Statement(parsed ast.Statement, context statement.Context) (statement.Statement, error) {
	b := newBinder(context)
	bound := b.whole(parsed)
	if b.Failed() && b.abridges {
		// A deeply nested view's declared columns may be out of date, so try again with every view bound in full.
		b = newBinder(context)
		b.thorough = true
		bound = b.whole(parsed)
	}
	if b.Failed() {
		return nil, b.Err()
	}
	return bound, nil
}

func (b *binder) whole(parsed ast.Statement) statement.Statement {
	if execute := b.context.Execute; execute != nil {
		b.top().passArguments(execute.Call, parsed)
	}
	return b.statement(parsed)
}

func newBinder(context statement.Context) *binder {
	b := &binder{
		Builder: &scalar.Builder{Evaluator: context.Evaluator, Now: context.Now, Zone: context.Settings.TimeZone, ZerosEqual: context.Settings.ZerosEqual},
		context: context,
		ids:     &plan.ColumnIDs{},
		sizes:   map[*expr.Expr]int{},
	}
	b.ParseType = b.parseType
	return b
}

// Function documents an operator or a scalar, aggregate, window or table function.
type Function = scalar.Entry

// Functions lists every function by category, for the reference page and for completion.
func Functions() []Function {
	return slices.Concat(scalar.Entries(), sessionEntries(), aggregate.Entries(), window.Entries(), tableFunctionEntries(), catalogEntries())
}

type binder struct {
	*scalar.Builder
	context statement.Context
	ids     *plan.ColumnIDs

	// CREATE VIEW needs only the new view's columns. So with abridges set, a view nested deep below is not bound
	// again, and its declared columns are used. Otherwise a chain of n views would take n² steps to create.
	// Thorough turns that off.
	abridges, thorough bool

	views      []schema.Name // those being bound, outermost first
	pinned     sqlerr.Pos    // if set, the position of every error within a view's or a default's text
	recursions int
	operators  int // a rough count, which views and correlated CTEs can multiply
	sizes      map[*expr.Expr]int
	macros     macros
	wide       scopeIndex

	home       schema.Name              // the view whose text is being bound, if any
	references map[ast.Node]schema.Name // what the names mean, in a definition that is being made
	used       []schema.Need            // the sequences, macros and types that have been named
	readsRowID bool

	callsRegistered bool
}

// at sets the position of the expressions and errors that follow.
func (b *binder) at(node ast.Node) *scalar.Builder { return b.At(b.position(node)) }

func (b *binder) position(node ast.Node) sqlerr.Pos { return cmp.Or(b.pinned, node.Position()) }

// spend counts operators against the most that a statement may expand to. It bounds the columns too, since each
// operator defines its own, and a long chain over a wide table makes very many.
func (b *binder) spend(site ast.Node, operators int) {
	const most, mostColumns = 100_000, 2_000_000
	if b.operators += operators; b.operators > most {
		b.at(site).Fail(sqlerr.Resource, "the statement expands to more than %d operators", most)
	} else if b.ids.Count() > mostColumns {
		b.at(site).Fail(sqlerr.Resource, "the statement's steps have more than %d columns together", mostColumns)
	}
}

// stored parses the text of a view or of a default, and binds it as if it stood at site.
func (b *binder) stored(sql string, site ast.Node, bind func(*ast.Query)) {
	parsed, err := b.context.Parse(sql)
	if err != nil {
		b.at(site).Adopt(err)
		return
	}
	pinned, home := b.pinned, b.home
	b.pinned, b.home, b.readsRowID = b.position(site), schema.Name{}, b.readsRowID || namesRowID(parsed[0])
	bind(parsed[0].(*ast.Query))
	b.pinned, b.home = pinned, home
}

// top is the environment of a statement's outermost query.
func (b *binder) top() *env { return &env{binder: b} }

// finish makes a whole query of a relation.
func (b *binder) finish(r relation) *plan.Query {
	if b.Failed() {
		return nil
	}
	query := compose.Finish(b.ids, b.project(r), r.names(), b.context.SettleOrder)
	query.ReadsClock = b.ReadsClock
	return query
}
