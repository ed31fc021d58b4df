// Package planner turns a parsed statement into a plan that executors run, in four stages:
//
//   - bind resolves names and types, and lowers SQL onto the operators of package plan;
//   - optimize rewrites the plan, one rule after another;
//   - facts proves ranges, from which executors drop checks and narrow their arithmetic;
//   - place gives each operator a device.
//
// It never imports an executor: it is handed an evaluator of constants and a view of the GPU.
package planner

import (
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/settings"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind"
	"github.com/gsql/gsql/planner/internal/explain"
	"github.com/gsql/gsql/planner/internal/facts"
	"github.com/gsql/gsql/planner/internal/optimize"
	"github.com/gsql/gsql/planner/internal/partition"
	"github.com/gsql/gsql/planner/internal/place"
	"github.com/gsql/gsql/planner/internal/tree"
)

// Bind resolves a statement's names and types for one execution.
func Bind(parsed ast.Statement, context statement.Context) (statement.Statement, error) {
	return bind.Statement(parsed, context)
}

// BindAppend binds the insertion of a source's rows into some of a table's columns.
func BindAppend(table *schema.Relation, ordinals []int, rows plan.Source, context statement.Context) (*statement.Change, error) {
	return bind.Append(table, ordinals, rows, context)
}

// IsBuiltIn reports whether SQL has a function of that lower-case name.
func IsBuiltIn(name string) bool { return bind.IsBuiltIn(name) }

// Partitioning says that a source holds one partition of some larger rows.
type Partitioning = partition.Scheme

// BindPartitioned is Bind for a query that will run once on each partition. It refuses any statement
// whose answers, put together, might not be its answer over all the rows.
func BindPartitioned(parsed ast.Statement, context statement.Context, scheme Partitioning) (statement.Statement, error) {
	// Where SQL leaves an order open, every partition, and a second try at one, must pick the same.
	context.SettleOrder = true
	context.Compute = func(*plan.Query) ([][]value.Value, error) {
		return nil, sqlerr.New(sqlerr.Unsupported, "a query whose columns or limits depend on the data cannot be answered partition by partition")
	}
	bound, err := Bind(parsed, context)
	if err != nil {
		return nil, err
	}
	query, ok := bound.(*statement.Query)
	if !ok {
		return nil, sqlerr.New(sqlerr.Unsupported, "only a query can be answered partition by partition")
	}
	return bound, partition.Check(query.Query, scheme)
}

// History lets the auto device see that work repeats, and so is worth moving to the GPU. An engine
// keeps one. The zero value is ready, and is safe for concurrent use.
type History = place.History

// Options is what Plan goes by.
type Options struct {
	Settings    settings.Settings
	Evaluator   plan.Evaluator
	Accelerator plan.Accelerator // nil if there is no GPU
	History     *History         // may be nil

	// Warm, if set, lets the auto device get the GPU ready while no query waits. It must return at once, and in the
	// background start the device, load its ready kernels, and make the columns of the scans resident.
	Warm func(scans []*plan.Scan)

	ToRows   bool // end in the columnar-to-row operator
	RulesOff bool // apply only the rewrites without which a plan cannot run
}

// Plan optimises, analyses and places a bound query, which it consumes. The root of the result
// delivers host batches.
func Plan(q *plan.Query, options Options) (*plan.Query, error) {
	for _, column := range q.Root.Output() {
		if !column.Type.Known() {
			return nil, sqlerr.New(sqlerr.Internal, "a column has %s", column.Type)
		}
	}
	placing := place.Options{
		Settings: options.Settings, Accelerator: options.Accelerator,
		History: options.History, Warm: options.Warm,
	}
	optimising := optimize.Options{Evaluator: options.Evaluator, RulesOff: options.RulesOff, StageRows: place.StageRows(placing)}
	if err := optimize.Query(q, optimising); err != nil {
		return nil, err
	}
	if options.ToRows {
		q.Root = &plan.ToRows{Info: plan.Info{AnyOrder: q.Root.About().AnyOrder}, Input: q.Root}
	}
	facts.Annotate(q)
	if err := options.Evaluator.Err(); err != nil {
		return nil, err
	}
	if err := place.Place(q, placing); err != nil {
		return nil, err
	}
	return q, nil
}

// OnCPU copies a placed query with every operator on the CPU. Twins maps each of its nodes, but
// for Transfers, to the copy, which has the same columns.
func OnCPU(placed *plan.Query) (onCPU *plan.Query, twins map[plan.Node]plan.Node) {
	if twin := placed.Unclaimed; twin != nil {
		return twin.Query, twin.Nodes
	}
	onCPU, twins = tree.CopyQuery(placed)
	place.OnCPU(onCPU, "")
	return onCPU, twins
}

// Explain describes a placed query as lines of text. Given the profile of a run, it adds what each
// operator did.
func Explain(placed *plan.Query, profile *backend.Profile) string {
	return explain.Text(placed, profile)
}

// Functions lists every SQL function, for the reference page and for completion.
func Functions() []bind.Function { return bind.Functions() }
