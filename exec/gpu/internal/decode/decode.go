// Package decode brings a file's columns to the device, which decompresses and decodes their pages.
//
// The CPU reads the page headers, and then uploads the pages as they are stored, in batches of a few hundred
// megabytes called waves. Kernels decode each wave into its rows of the finished columns while the next is read.
// A column that the device cannot decode is decoded on the CPU and uploaded.
//
// A file is untrusted. A kernel only flags a damaged chunk; the CPU then reads that chunk to get the error
// message. The file's statistics, called its claims until they are checked, choose how narrowly a column is
// stored. Decoding measures the real range and NULL count and corrects the statistics, so they are true once a
// chunk is loaded.
//
// A table in a database needs less: its chunks have checksums and exact statistics, and one kernel unpacks them all.
package decode

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/pages"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Loader reads one source for one query. It is safe for concurrent use.
type Loader struct {
	Context context.Context
	Source  plan.Source
	Memory  *mem.Pool
	Threads int

	// What it has done so far.
	Pages, Chunks, HostColumns atomic.Int64
}

// load is one call of Load.
type load struct {
	*Loader
	segments  []plan.Segment
	ordinals  []int
	firstRows []int // of each segment, and then the end
}

func (l *load) rows() int { return l.firstRows[len(l.segments)] }

// column is one of a load's.
type column struct {
	ordinal int
	t       types.Type
	chunks  []*pages.Chunk // by segment
	result  **batch.Vector

	dictionary *sharedDictionary // nil unless its strings stay codes
}

// Load gives the scope one vector for each column of the segments at those positions.
func (loader *Loader) Load(q *device.Queue, positions []int32, ordinals []int) []*batch.Vector {
	l := &load{Loader: loader, ordinals: ordinals, firstRows: make([]int, len(positions)+1)}
	for i, position := range positions {
		l.segments = append(l.segments, loader.Source.Segments().List[position])
		l.firstRows[i+1] = l.firstRows[i] + l.segments[i].Rows()
	}
	results := make([]*batch.Vector, len(ordinals))
	if loader.Source.Segments().IsStored() {
		return l.loadStored(q)
	}
	onDevice, onHost, err := l.listPages(positions, results)
	if q.Fail(err); q.Err() == nil && len(onHost) > 0 {
		l.HostColumns.Store(int64(len(onHost)))
		l.decodeOnHost(q, onHost)
	}
	// A column is decoded again if wrong statistics made its storage too narrow, or left out its validity bitmap.
	for len(onDevice) > 0 && q.Err() == nil {
		onDevice = l.decodeOnDevice(q, onDevice)
	}
	return results
}

func (l *load) listPages(positions []int32, results []*batch.Vector) (onDevice, onHost []*column, err error) {
	fetchMore := func() {}
	if readAhead := l.Source.Segments().ReadAhead; readAhead != nil {
		fetchMore = readAhead(l.Context, plan.ScanRequest{Ordinals: l.ordinals, Memory: l.Memory}, positions)
	}
	bySegment := make([][]*pages.Chunk, len(l.segments))
	err = l.inParallel(len(l.segments), func(i int) (err error) {
		fetchMore()
		bySegment[i], err = l.segments[i].Pages(l.Context, l.ordinals)
		return err
	})
	for i := 0; i < len(l.ordinals) && err == nil; i++ {
		c := &column{ordinal: l.ordinals[i], t: l.Source.Schema()[l.ordinals[i]].Type, result: &results[i]}
		for _, chunks := range bySegment {
			if chunks[i] != nil {
				c.chunks = append(c.chunks, chunks[i])
			}
		}
		if len(c.chunks) < len(l.segments) {
			onHost = append(onHost, c)
			continue
		}
		onDevice = append(onDevice, c)
		c.dictionary, err = l.shareDictionary(c)
	}
	return onDevice, onHost, err
}

// inParallel runs work for 0 to count-1, and returns the error of the earliest that fails.
func (l *load) inParallel(count int, work func(int) error) error {
	failures := make([]error, count)
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(l.Threads, count) {
		workers.Go(func() {
			for i := int(taken.Add(1)) - 1; i < count; i = int(taken.Add(1)) - 1 {
				if failures[i] = guarded(work, i); failures[i] != nil {
					taken.Store(int64(count))
				}
			}
		})
	}
	workers.Wait()
	return cmp.Or(failures...)
}

func guarded(work func(int) error, i int) (err error) {
	defer sqlerr.Recover(&err)
	return work(i)
}

// decodeError gets the error for a segment in which a page could not be decoded, by having the CPU read it.
func (l *load) decodeError(segment int) error {
	if err := l.ReadOnHost(l.segments[segment], l.ordinals, func(*batch.Batch) error { return nil }); err != nil {
		return err
	}
	return sqlerr.New(sqlerr.Device, "the GPU cannot decode a page of %s", l.Source.Name())
}

// Weight is about the device memory that loading a column of that many rows takes.
func Weight(t types.Type, stats *plan.Stats, rows int64) int64 {
	const stringBytes = 28 // its offset and, while it is decoded, its end, its address and its length
	if stats.Exact {
		return stats.FileBytes + stats.Bytes
	}
	if t.Physical().Width() == 0 {
		return stats.FileBytes + 2*stats.Bytes + rows*stringBytes
	}
	return stats.FileBytes + rows*int64(claimedStorage(t, stats).Width())
}
