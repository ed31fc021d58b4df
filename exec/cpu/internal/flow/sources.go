package flow

import (
	"context"

	"github.com/gsql/gsql/internal/data/batch"
)

// Ranged is a source of count rows, any range of which produce can emit.
func Ranged(count int, produce func(worker *Worker, start, end int, emit Emit) error) *Source {
	next := 0
	return &Source{Rows: int64(count), Next: func(_ context.Context, rows int) (Morsel, error) {
		if next == count {
			return nil, nil
		}
		start, end := next, next+min(rows, count-next)
		next = end
		return func(worker *Worker, emit Emit) error { return produce(worker, start, end, emit) }, nil
	}}
}

// Generated is a source of count rows, which generate makes in scratch, one vector's worth at a time.
func (e *Env) Generated(count int, generate func(scratch *batch.Scratch, start, end int) (*batch.Batch, error)) *Source {
	return Ranged(count, func(worker *Worker, start, end int, emit Emit) error {
		return e.Generate(worker, start, end, generate, emit)
	})
}

// Metered is Generated for rows that may be long. Generate must change nothing, since it is called again
// for fewer rows if its scratch refuses it.
func (e *Env) Metered(count int, generate func(scratch *batch.Scratch, start, end int) (*batch.Batch, error)) *Source {
	return Ranged(count, func(worker *Worker, first, last int, emit Emit) error {
		return e.GenerateMetered(worker, first, last, generate, emit)
	})
}

// GenerateMetered is Generate for the rows of a Metered source.
func (e *Env) GenerateMetered(worker *Worker, first, last int, generate func(scratch *batch.Scratch, start, end int) (*batch.Batch, error), emit Emit) error {
	meter := e.NewMeter(e.VectorRows)
	worker.Scratch.Meter = meter
	defer func() { worker.Scratch.Meter = nil }()
	return meter.Pieces(last-first, func(start, end int) error { return e.Generate(worker, first+start, first+end, generate, emit) })
}

// Generate emits a range of rows, one vector's worth at a time.
func (e *Env) Generate(worker *Worker, start, end int, generate func(scratch *batch.Scratch, start, end int) (*batch.Batch, error), emit Emit) error {
	for ; start < end; start += e.VectorRows {
		worker.Scratch.Reset()
		out, err := generate(&worker.Scratch, start, start+min(e.VectorRows, end-start))
		if err == nil {
			err = emit(out)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Pulled is a source of at most bound rows, in the owned batches that pull gives until it gives nil.
// Stop, which may be nil, is called when the source is closed.
func Pulled(bound int64, pull func(ctx context.Context) (*batch.Batch, error), stop func()) *Source {
	var current *batch.Batch
	var taken int
	source := &Source{Rows: bound, Retainable: true}
	source.Next = func(ctx context.Context, rows int) (_ Morsel, err error) {
		for current == nil || taken == current.Rows {
			current.Release()
			current, taken = nil, 0
			if current, err = pull(ctx); current == nil {
				return nil, err
			}
		}
		end := taken + rows
		if current.Rows-end < rows/2 {
			end = current.Rows
		}
		part := current.Slice(taken, end).Retain()
		taken = end
		return lend(part), nil
	}
	source.Close = func() {
		current.Release()
		if stop != nil {
			stop()
		}
	}
	return source
}

// lend is a morsel of one owned batch.
func lend(owned *batch.Batch) Morsel {
	return func(_ *Worker, emit Emit) error {
		defer owned.Release()
		return emit(owned)
	}
}

// Stored is a source of batches that outlive it.
func Stored(batches []*batch.Batch) *Source {
	var rows int64
	for _, each := range batches {
		rows += int64(each.Rows)
	}
	return Pulled(rows, func(context.Context) (*batch.Batch, error) {
		if len(batches) == 0 {
			return nil, nil
		}
		next := batches[0]
		batches = batches[1:]
		return next.Retain(), nil
	}, nil)
}
