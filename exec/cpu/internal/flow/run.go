package flow

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/plan"
)

// Sink is one worker's end of a flow. Its morsels come in ascending order. All but Push may be nil.
type Sink struct {
	Push Push

	// Keep replaces Push where batches come straight from a Retainable source, whole.
	Keep Emit

	// Begin is called for each morsel in turn, across all workers, before its rows.
	Begin func(morsel int64)

	// End follows each Begin. It is given the morsel's error, and returns that or its own.
	End func(err error) error
}

// Worker is one goroutine's part in running a pipeline.
type Worker struct {
	Context context.Context
	Scratch batch.Scratch // for the source's use

	morsel  int64
	failure *failure
	clock   clock
}

var errOvertaken = errors.New("an earlier morsel failed")

// Poll returns an error if the worker should stop.
func (w *Worker) Poll() error {
	if w.failure.before(w.morsel) {
		return errOvertaken
	}
	return Poll(w.Context)
}

// Run pushes a whole flow into sinks, which belong to node. It makes one for each worker, never two
// at once, and at least one even for a flow that turns out to have no source. The error is that of
// the first morsel that failed.
func (e *Env) Run(ctx context.Context, f *Flow, node plan.Node, newSink func() (Sink, error)) error {
	pipelines := pipelineIterator{f}
	defer pipelines.close()
	var sinks []Sink
	var morsels int64
	for {
		pipeline, err := pipelines.next(ctx)
		if pipeline == nil {
			if err == nil && len(sinks) == 0 {
				_, err = newSink()
			}
			return err
		}
		running, err := e.open(ctx, *pipeline)
		if err != nil {
			return err
		}
		running.sinkNode, running.morsels = node, morsels
		err = guarded(func() error {
			for len(sinks) < running.workers {
				sink, err := newSink()
				if err != nil {
					return err
				}
				sinks = append(sinks, sink)
			}
			return running.run(ctx, sinks)
		})
		running.close()
		if err != nil {
			return err
		}
		morsels = running.morsels
	}
}

// running is an open pipeline.
type running struct {
	Pipeline
	env        *Env
	source     *Source
	sinkNode   plan.Node
	tiny       bool    // its whole output is a few batches at most
	mostRows   float64 // of its output
	workers    int
	morselRows int
	failure    *failure

	mutex   sync.Mutex
	morsels int64
	ended   atomic.Bool
}

func (e *Env) open(ctx context.Context, pipeline Pipeline) (*running, error) {
	if err := Poll(ctx); err != nil {
		return nil, err
	}
	fanout, err := pipeline.prepare(ctx)
	if err != nil {
		return nil, err
	}
	source, err := pipeline.open(ctx)
	if err != nil {
		return nil, err
	}
	r := &running{Pipeline: pipeline, env: e, source: source, workers: 1, failure: newFailure()}
	smallest := 2 * e.VectorRows
	if fanout > 1 {
		smallest = min(smallest, 256)
	}
	r.morselRows = int(min(max(source.Rows/int64(4*e.Threads), int64(smallest)), int64(e.TaskRows())))
	// The fanout is the worst case, which few rows reach.
	r.mostRows = float64(source.Rows) * fanout
	r.tiny = source.Rows <= int64(4*e.VectorRows) && r.mostRows <= float64(e.TaskRows())
	if !r.tiny && !source.Serial {
		r.workers = int(min(int64(e.Threads), source.Rows/int64(r.morselRows)+1))
	}
	return r, nil
}

func (r *running) close() {
	if r.source.Close != nil {
		r.source.Close()
	}
}

func (r *running) run(ctx context.Context, sinks []Sink) error {
	fork(r.workers, func(slot int) {
		if slot > 0 && r.ended.Load() { // the others finished while this one woke
			return
		}
		r.failure.record(-1, guarded(func() error { return r.work(ctx, sinks[slot]) }))
	})
	return r.failure.err
}

// work runs morsels until none is left. It returns only errors that belong to no morsel.
func (r *running) work(ctx context.Context, sink Sink) error {
	worker := &Worker{Context: ctx, failure: r.failure, clock: clock{workers: int64(r.workers)}}
	emit, err := r.connect(worker, sink)
	if err != nil {
		return err
	}
	for {
		morsel := r.take(worker, sink)
		if morsel == nil {
			return nil
		}
		err := guarded(func() error {
			if r.env.Profile.Detailed && r.node != nil {
				defer worker.clock.switchTo(worker.clock.switchTo(r.env.Profile.Of(r.node)))
			}
			return morsel(worker, emit)
		})
		if sink.End != nil {
			err = sink.End(err)
		}
		r.failure.record(worker.morsel, err)
	}
}

func (r *running) take(worker *Worker, sink Sink) (morsel Morsel) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.ended.Load() || r.failure.before(r.morsels) {
		return nil
	}
	err := guarded(func() (err error) {
		if err = Poll(worker.Context); err == nil {
			morsel, err = r.source.Next(worker.Context, r.morselRows)
		}
		return err
	})
	r.ended.Store(err != nil || morsel == nil)
	if err != nil {
		morsel = func(*Worker, Emit) error { return err }
	} else if morsel == nil {
		return nil
	}
	worker.morsel = r.morsels
	r.morsels++
	if sink.Begin != nil {
		sink.Begin(worker.morsel)
	}
	return morsel
}

// connect makes a worker's chain of stages.
func (r *running) connect(worker *Worker, sink Sink) (emit Emit, err error) {
	timed := func(node plan.Node, push Push) Push {
		if node == nil || !r.env.Profile.Detailed {
			return push
		}
		return worker.clock.timed(r.env.Profile.Of(node), push)
	}
	var headers batch.Scratch
	var sliced batch.Batch
	bounded := func(push Push) Push { return r.env.WithinBytes(worker, push) }
	push, size, slice := sink.Push, r.env.VectorRows, func(in *batch.Batch, start, end int) *batch.Batch {
		headers.Reset()
		sliced.Rows, sliced.Columns = end-start, sliced.Columns[:0]
		for _, v := range in.Columns {
			sliced.Columns = append(sliced.Columns, headers.Slice(v, start, end))
		}
		return &sliced
	}
	if sink.Keep != nil && r.source.Retainable && !slices.ContainsFunc(r.stages, func(s Stage) bool { return !s.Views }) {
		push, size, slice = func(in *batch.Batch, _ []int32) error { return sink.Keep(in) }, r.env.OutputRows, (*batch.Batch).Slice
		bounded = func(push Push) Push { return push } // nothing is copied
	}
	push = timed(r.sinkNode, bounded(push))
	for _, stage := range slices.Backward(r.stages) {
		if push, err = stage.Start(worker, push); err != nil {
			return nil, err
		}
		push = timed(stage.Node, push)
	}
	if len(r.stages) > 0 {
		push = bounded(push)
	}
	return func(in *batch.Batch) error {
		for start := 0; start < in.Rows; start += size {
			if err := worker.Poll(); err != nil {
				return err
			}
			part := in
			if in.Rows > size {
				part = slice(in, start, min(start+size, in.Rows))
			}
			if err := push(part, nil); err != nil {
				return err
			}
		}
		return nil
	}, nil
}
