package decode

import (
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/plan"
)

// The segments that the CPU decodes at one time may take 1/hostShare of memory_limit.
const hostShare = 8

// ReadOnHost has the CPU decode a segment. An error from emit is returned as it is.
func (loader *Loader) ReadOnHost(segment plan.Segment, ordinals []int, emit func(*batch.Batch) error) error {
	var emitted error
	err := segment.Read(loader.Context, plan.ScanRequest{Ordinals: ordinals, Memory: loader.Memory}, func(rows *batch.Batch) error {
		emitted = emit(rows)
		return emitted
	})
	if err == nil || emitted != nil {
		return err
	}
	return backend.DecodeError{Cause: err}
}

// decodeOnHost decodes a few segments at a time, in parallel, and uploads them.
func (l *load) decodeOnHost(q *device.Queue, wanted []*column) {
	scratch := q.Scope()
	defer scratch.Close()
	var uploaded []*batch.Batch
	for left := l.segments; len(left) > 0 && q.Err() == nil; {
		count, room := 0, l.Memory.Limit()/hostShare
		for ; count < min(len(left), 2*l.Threads) && (count == 0 || room > 0); count++ {
			for _, c := range wanted {
				room -= Weight(c.t, left[count].Chunk(c.ordinal).Stats(), int64(left[count].Rows()))
			}
		}
		uploaded, left = append(uploaded, l.uploadDecoded(scratch, left[:count], wanted)), left[count:]
	}
	if q.Err() == nil {
		for i, v := range columns.Concat(q, uploaded).Columns {
			*wanted[i].result = v
		}
	}
}

func (l *load) uploadDecoded(q *device.Queue, segments []plan.Segment, wanted []*column) *batch.Batch {
	var ordinals []int
	for _, c := range wanted {
		ordinals = append(ordinals, c.ordinal)
	}
	decoded := make([][]*batch.Batch, len(segments))
	defer func() { batch.ReleaseAll(slices.Concat(decoded...)) }()
	q.Fail(l.inParallel(len(segments), func(i int) error {
		var found []findings
		if !segments[i].Chunk(ordinals[0]).Stats().Exact {
			found = make([]findings, len(wanted))
		}
		err := l.ReadOnHost(segments[i], ordinals, func(rows *batch.Batch) error {
			decoded[i] = append(decoded[i], rows.Slice(0, rows.Rows).Retain())
			for column := range found {
				found[column].add(rows.Columns[column])
			}
			return nil
		})
		for column := 0; column < len(found) && err == nil; column++ {
			found[column].revise(segments[i].Chunk(wanted[column].ordinal), wanted[column].t, segments[i].Rows())
		}
		return err
	}))
	if q.Err() != nil {
		return nil
	}
	return columns.Upload(q, slices.Concat(decoded...))
}
