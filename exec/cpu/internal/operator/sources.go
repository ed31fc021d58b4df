package operator

import (
	"cmp"
	"context"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/eval"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
)

// Scan reads those of a node's columns. Hints gives any hints that are known only once it starts.
func Scan(env *flow.Env, node *plan.Scan, columns []plan.Column, hints func() []plan.Hint) *flow.Flow {
	if segments := node.Source.Segments(); segments != nil && segments.IsStored() { // blocks need no copy out of the cache
		return blockScan(env, node, columns, hints, nil, func(int) {})
	}
	return flow.From(node, columns, func(ctx context.Context) (*flow.Source, error) {
		request := scanRequest(env, node, columns, hints())
		scanner, err := node.Source.Open(ctx, request)
		if err != nil {
			return nil, err
		}
		rows, exact := node.Source.Rows()
		if !exact {
			rows = flow.Unknown
		}
		if segments := node.Source.Segments(); segments != nil && segments.FindsByKey(request.Hints) {
			return tableSource(env, scanner, min(rows, plan.MostKeys)), nil
		} else if plan.InMemory(node.Source) && !computesInWorkers(env, segments, request.Ordinals) {
			return tableSource(env, scanner, rows), nil
		}
		return &flow.Source{Rows: rows, Retainable: true, LongMorsels: true, Close: scanner.Close, Next: func(ctx context.Context, _ int) (flow.Morsel, error) {
			part, err := scanner.Next(ctx)
			if part == nil {
				return nil, err
			}
			return func(worker *flow.Worker, emit flow.Emit) error {
				return part(worker.Context, func(read *batch.Batch) error {
					env.Profile.ScannedRows.Add(int64(read.Rows))
					return emit(read)
				})
			}, nil
		}}, nil
	})
}

// computesInWorkers reports whether a table's changed chunks are better computed by the workers that read them, a whole
// segment each, than by one while the others wait.
func computesInWorkers(env *flow.Env, segments *plan.Segments, ordinals []int) bool {
	unready := segments.Unready(ordinals)
	return unready > env.Threads || unready > 0 && len(segments.List) >= 4*env.Threads
}

func scanRequest(env *flow.Env, node *plan.Scan, columns []plan.Column, hints []plan.Hint) plan.ScanRequest {
	request := plan.ScanRequest{Hints: slices.Concat(node.Hints, hints), Memory: env.Memory, Threads: env.Threads}
	for _, position := range flow.Positions(node.Columns, columns) {
		request.Ordinals = append(request.Ordinals, node.Ordinals[position])
	}
	return request
}

// tableSource cuts a table's parts, of which few cost anything to read, to the size of morsel wanted.
func tableSource(env *flow.Env, scanner plan.Scanner, rows int64) *flow.Source {
	var waiting []*batch.Batch
	return flow.Pulled(rows, func(ctx context.Context) (*batch.Batch, error) {
		for len(waiting) == 0 {
			part, err := scanner.Next(ctx)
			if part == nil {
				return nil, err
			}
			err = part(ctx, func(read *batch.Batch) error {
				waiting = append(waiting, read.Slice(0, read.Rows).Retain())
				return nil
			})
			if err != nil {
				return nil, err
			}
		}
		next := waiting[0]
		waiting = waiting[1:]
		env.Profile.ScannedRows.Add(int64(next.Rows))
		return next, nil
	}, func() {
		batch.ReleaseAll(waiting)
		scanner.Close()
	})
}

// Values evaluates constant rows.
func Values(env *flow.Env, node *plan.Values) *flow.Flow {
	return flow.From(node, node.Columns, func(context.Context) (*flow.Source, error) {
		source := flow.Ranged(len(node.Data), func(worker *flow.Worker, start, end int, emit flow.Emit) error {
			for rows := range slices.Chunk(node.Data[start:end], env.VectorRows) {
				if err := emitValues(worker.Context, env, node.Columns, rows, emit); err != nil {
					return err
				}
			}
			return nil
		})
		source.Serial = slices.ContainsFunc(node.Data, func(row []*expr.Expr) bool { return slices.ContainsFunc(row, (*expr.Expr).Draws) })
		return source, nil
	})
}

// emitValues computes a row by itself if it builds a list or a struct, which may be too long for a Value.
// So it does one that reads a sequence, since currval must see its own row's nextval.
func emitValues(ctx context.Context, env *flow.Env, columns []plan.Column, rows [][]*expr.Expr, emit flow.Emit) error {
	standsAlone := func(e *expr.Expr) bool { return e.Op != expr.Constant && (e.Type.IsNested() || e.Draws()) }
	for len(rows) > 0 {
		count := slices.IndexFunc(rows, func(row []*expr.Expr) bool { return slices.ContainsFunc(row, standsAlone) })
		if count < 0 {
			count = len(rows)
		}
		made, failed := constantRows(eval.Evaluator{Env: env}.Within(ctx), columns, rows[:count])
		if err := cmp.Or(emit(made), failed); err != nil || count == len(rows) {
			return err
		}
		if err := emitRow(ctx, env, rows[count], emit); err != nil {
			return err
		}
		rows = rows[count+1:]
	}
	return nil
}

func emitRow(ctx context.Context, env *flow.Env, row []*expr.Expr, emit flow.Emit) error {
	program, err := eval.Compile(ctx, row, nil)
	if err != nil {
		return err
	}
	return program.Metered(env).Pieces(1, func(int, int) error {
		columns, err := program.Run(&batch.Batch{Rows: 1}, nil)
		if err != nil {
			return Unwrap(err)
		}
		return emit(&batch.Batch{Rows: 1, Columns: columns})
	})
}

// constantRows gives the rows before the first that fails, and its error.
func constantRows(evaluator plan.Evaluator, columns []plan.Column, rows [][]*expr.Expr) (made *batch.Batch, failed error) {
	made = &batch.Batch{Rows: len(rows), Columns: make([]*batch.Vector, len(columns))}
	values := make([]value.Value, len(rows))
	for i, each := range columns {
		for row := 0; row < made.Rows; row++ {
			var err error
			if e := rows[row][i]; e.Op == expr.Constant {
				values[row] = e.Value
			} else if values[row], err = evaluator.Constant(e); err != nil {
				made.Rows, failed = row, Unwrap(err)
			}
		}
		made.Columns[i] = batch.FromValues(each.Type, values[:made.Rows])
	}
	return made.Slice(0, made.Rows), failed
}

// Range counts.
func Range(env *flow.Env, node *plan.Range) *flow.Flow {
	return flow.From(node, node.Output(), func(context.Context) (*flow.Source, error) {
		return env.Generated(int(max(node.Count, 0)), func(scratch *batch.Scratch, start, end int) (*batch.Batch, error) {
			values, next, step := batch.Temporary[int64](scratch, end-start), node.Start+int64(start)*node.Step, node.Step
			for i := range values {
				values[i], next = next, next+step
			}
			env.Profile.ScannedRows.Add(int64(len(values)))
			return &batch.Batch{Rows: len(values), Columns: []*batch.Vector{column.Of(scratch, types.BigInt, types.Int64, values)}}, nil
		}), nil
	})
}

// Foreign reads a node that another executor runs.
func Foreign(run *backend.Run, node plan.Node) *flow.Flow {
	return flow.From(nil, node.Output(), func(context.Context) (*flow.Source, error) {
		// It may be part of a CTE, so it stops with the context that it is read under, and not with run's.
		part, stop := run.Whole().Stoppable()
		stream, err := part.Open(node)
		if err != nil {
			stop()
			return nil, err
		}
		return flow.Pulled(bound(node), func(ctx context.Context) (*batch.Batch, error) {
			defer context.AfterFunc(ctx, stop)()
			return stream.Next()
		}, func() {
			stream.Close()
			stop()
		}), nil
	})
}

func bound(node plan.Node) int64 { return cmp.Or(node.About().MaxRows, flow.Unknown) }

// Limit reads its input in order, and stops it as soon as it has enough.
func Limit(env *flow.Env, node *plan.Limit, input *flow.Flow) *flow.Flow {
	return flow.From(node, input.Columns, func(context.Context) (*flow.Source, error) {
		cursor, skip, wanted := env.Cursor(input), node.Offset, node.Count
		if wanted == plan.NoLimit {
			wanted = flow.Unknown
		}
		return flow.Pulled(min(wanted, bound(node.Input)), func(ctx context.Context) (*batch.Batch, error) {
			for wanted > 0 {
				next, err := cursor.Next(ctx)
				if next == nil {
					return nil, err
				}
				start := min(skip, int64(next.Rows))
				count := min(wanted, int64(next.Rows)-start)
				if skip, wanted = skip-start, wanted-count; wanted == 0 {
					cursor.Close()
				}
				if count > 0 {
					return next.Slice(int(start), int(start+count)), nil
				}
				next.Release()
			}
			return nil, nil
		}, cursor.Close), nil
	})
}
