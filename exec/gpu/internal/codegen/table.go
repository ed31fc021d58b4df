package codegen

import (
	"slices"
	"sync"

	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// table holds an expression's result for each entry of a dictionary, and then its result for NULL.
type table struct {
	entries int
	values  *batch.Vector // nil for up to 64 BOOLEANs, which are the bits of truths
	truths  uint64
	facts   expr.Facts

	nulls, failed *batch.Vector // BOOLEANs, or nil where no entry is
	nullForNull   bool          // only the last result is NULL
}

// tableBuilder leaves the result for NULL arbitrary unless the column is nullable.
type tableBuilder func(env Env, e *expr.Expr, dict *batch.Vector, nullable bool) (*table, error)

type builtTable struct {
	e        *expr.Expr
	dict     *batch.Vector
	nullable bool
	table    *table
}

type builtTables struct {
	sync.Mutex
	all []builtTable
}

// scopeTables caches the tables built in each scope. Kernels that map the same dictionary with the same
// expression then get the same vector, and so can tell that their codes are comparable.
var scopeTables sync.Map // *device.Queue to *builtTables, until the scope closes

func (env Env) table(e *expr.Expr, dict *batch.Vector, nullable bool, build tableBuilder) (*table, error) {
	stored, found := scopeTables.LoadOrStore(env.Queue, &builtTables{})
	if !found {
		env.Queue.Defer(func() { scopeTables.Delete(env.Queue) })
	}
	built := stored.(*builtTables)
	wanted := builtTable{e: e, dict: dict, nullable: nullable}
	if known := built.keep(wanted); known != nil {
		return known, nil
	}
	// It is built without the lock, since its expression may need another table.
	var err error
	if wanted.table, err = build(env, e, dict, nullable); err != nil {
		return nil, err
	}
	return built.keep(wanted), nil
}

// keep gives the table that is known for the same purpose. Otherwise it adds this one, if it has been built.
func (b *builtTables) keep(wanted builtTable) *table {
	b.Lock()
	defer b.Unlock()
	for _, each := range b.all {
		if each.dict == wanted.dict && each.nullable == wanted.nullable && expr.Equal(each.e, wanted.e) {
			return each.table
		}
	}
	if wanted.table != nil {
		b.all = append(b.all, wanted)
	}
	return wanted.table
}

func mapOnHost(env Env, e *expr.Expr, dict *batch.Vector, nullable bool) (*table, error) {
	entries, err := hostEntries(env.Queue, dict)
	if err != nil {
		return nil, err
	}
	if !nullable && dict.Len > 0 {
		entries = entries.Slice(0, dict.Len)
	}
	results, failed, err := env.Evaluator.Each(unproven(e), entries)
	if err != nil {
		return nil, err
	}
	mapped := &table{entries: dict.Len}
	flags := make([]byte, entries.Len)
	if len(failed) > 0 {
		for _, entry := range failed {
			flags[entry] = 1
		}
		mapped.failed = columns.Booleans(env.Queue.Put(flags), len(flags))
		clear(flags)
	}
	for entry := range flags {
		if results.IsNull(entry) {
			flags[entry] = 1
		}
	}
	switch firstNull := slices.Index(flags, 1); {
	case firstNull == dict.Len:
		mapped.nullForNull = true
	case firstNull >= 0:
		mapped.nulls = columns.Booleans(env.Queue.Put(flags), len(flags))
	}
	if e.Type.ID == types.BooleanID && entries.Len <= 64 {
		for entry := range entries.Len {
			mapped.truths |= uint64(results.Int(entry)&1) << entry
		}
		return mapped, env.Queue.Err()
	}
	if results.Storage.IsInteger() {
		mapped.facts = rangeOf(results).onto(expr.Facts{})
	}
	mapped.values = columns.UploadVector(env.Queue, withoutNulls(results))
	return mapped, env.Queue.Err()
}

// rangeOf bounds a host vector of integers.
func rangeOf(v *batch.Vector) bounds {
	var found bounds
	first := true
	for row := range v.Len {
		if v.IsNull(row) {
			continue
		}
		x := v.Value(row).Int
		if first {
			found, first = bounds{x, x}, false
		}
		found = found.union(bounds{x, x})
	}
	return found
}

// withoutNulls gives a host vector of scalars arbitrary values for its NULLs.
func withoutNulls(v *batch.Vector) *batch.Vector {
	if v.Type.IsNested() {
		return v
	}
	dense := *v
	dense.Validity, dense.ValidityOffset, dense.Ascending = mem.Span{}, 0, false
	return &dense
}

// mapOnDevice builds a table of fixed-width results with a kernel.
func mapOnDevice(env Env, e *expr.Expr, dict *batch.Vector, _ bool) (*table, error) {
	e = unproven(e)
	k := NewRowKernel(env, "map_dictionary", dict.Len+1, func(expr.ColumnID) Input { return Input{Vector: dict, PastEnd: true} })
	v := k.Results([]*expr.Expr{e})[0]
	storage := v.Storage
	if v.isInteger() {
		storage = types.Narrowest(v.Facts.Range(v.Type))
	}
	mapped := &table{entries: dict.Len, facts: v.Facts}
	mapped.values = &batch.Vector{Type: e.Type, Storage: storage, Len: dict.Len + 1, Values: k.StoreValues(v, storage)}
	if mapped.nullForNull = v.Null == k.columns[soleString(e).Column].Null; !mapped.nullForNull {
		mapped.nulls = k.StoreNullFlags(v)
	}
	mapped.failed = k.StoreFailures(nil, v)
	return mapped, k.Run()
}

// unproven forgets what the planner proved of the rows that reach e, which need not hold for
// dictionary entries that no row uses, or for NULL.
func unproven(e *expr.Expr) *expr.Expr {
	return e.Rewrite(func(node *expr.Expr) *expr.Expr {
		plain := *node
		plain.Facts, plain.Safe = expr.Facts{}, false
		return &plain
	})
}
