package files

import (
	"context"
	"slices"
	"sync"

	"github.com/gsql/gsql/catalog/internal/fetch"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

const (
	// Remote files are inspected this many at a time, whatever the threads, since that is mostly waiting.
	remoteInspectors = 32
	inspectorBytes   = 32 << 20

	// A scan's window grows by this much with each segment that it takes, so that one which stops early wastes little.
	windowStep = 16 << 20

	// A segment counts as this much at least, which bounds the requests that wait.
	leastSegmentBytes = 128 << 10

	filesAhead = 8 // of a scan of text files
)

func (s *Source) isRemote() bool {
	return slices.ContainsFunc(s.members, func(each *member) bool { return each.IsRemote() })
}

// forInspecting has more threads for remote files, as far as their samples fit in memory.
func (s *Source) forInspecting(resources parallel.Resources) parallel.Resources {
	if s.isRemote() {
		resources.Threads = max(resources.Threads, resources.Pool.Workers(min(remoteInspectors, len(s.members)), inspectorBytes))
	}
	return resources
}

// readAhead keeps a window of a scan's next segments on their way from the server.
type readAhead struct {
	source  *Source
	ctx     context.Context
	request plan.ScanRequest

	mutex   sync.Mutex
	left    []int32 // not yet asked for
	pending []int64 // the sizes of those that were, and are not yet taken
	bytes   int64   // their sum
	window  int64
}

// readAhead implements plan.Segments.ReadAhead.
func (s *Source) readAhead(ctx context.Context, request plan.ScanRequest, positions []int32) (step func()) {
	return (&readAhead{source: s, ctx: ctx, request: request, left: positions}).step
}

func (r *readAhead) step() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.window = min(r.window+windowStep, fetch.Window(r.request.Memory))
	for ; len(r.left) > 0 && r.bytes < r.window; r.left = r.left[1:] {
		size := max(r.source.segments.List[r.left[0]].(*segment).prefetch(r.ctx, r.request), leastSegmentBytes)
		r.pending, r.bytes = append(r.pending, size), r.bytes+size
	}
	if len(r.pending) > 0 {
		r.pending, r.bytes = r.pending[1:], r.bytes-r.pending[0]
	}
}

// prefetch asks for the columns that are not in the cache, and returns about their size.
func (s *segment) prefetch(ctx context.Context, request plan.ScanRequest) (bytes int64) {
	if !s.file.Prefetches() {
		return 0
	}
	request.Ordinals = slices.DeleteFunc(slices.Clone(request.Ordinals), func(ordinal int) bool {
		_, stored := s.file.ordinals[ordinal]
		return !stored || s.source.kept != nil && s.Chunk(ordinal).Decoded.Load()
	})
	for _, ordinal := range request.Ordinals {
		bytes += s.Chunk(ordinal).Stats().FileBytes
	}
	if len(request.Ordinals) > 0 {
		own, _ := s.source.ownRequest(s.file, request)
		go func() { // it may have to wait for the file's indexes
			var ignored error // the scan will meet it again
			defer sqlerr.Recover(&ignored)
			s.file.record.Prefetch(ctx, s.file.File, s.position, own)
		}()
	}
	return bytes
}

// prefetchNext asks for the starts of the files after the one that a scan is beginning, unless it may find them in the cache.
func prefetchNext(left []*member) {
	for _, each := range left[1:min(len(left), 1+filesAhead)] {
		if each.Prefetches() && (each.known == nil || each.known.rows.Load() < 0) {
			each.Prefetch([]fetch.Range{{End: fetch.HeadBytes}})
		}
	}
}
