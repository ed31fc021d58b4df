package files

import (
	"context"
	"slices"

	"github.com/gsql/gsql/catalog/internal/hostcache"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
)

const (
	// A piece cannot be freed while it is built or read. So a scan bypasses the cache if the pieces that its threads
	// hold at once would take more than 1/pinnedShare of memory_limit.
	pinnedShare = 8

	// A block of kept columns holds about this share of memory_limit at most, since rows are copied out of it.
	keptBlockShare = 256

	fillingRows = 1 << 14 // of the blocks from which a column is built
)

// decodedBytes estimates a column's size.
func (s *segment) decodedBytes(ordinal int) int64 {
	if width := s.source.fields[ordinal].Type.Physical().Width(); width > 0 {
		return int64(s.Rows() * width)
	}
	return s.Chunk(ordinal).Stats().Bytes + 4*int64(s.Rows())
}

func (s *segment) usesKept(request plan.ScanRequest) bool {
	if s.source.kept == nil {
		return false
	}
	var bytes int64
	for _, ordinal := range request.Ordinals {
		bytes += s.decodedBytes(ordinal)
	}
	return bytes <= request.Memory.Limit()/pinnedShare/int64(min(s.source.threads, len(s.source.segments.List)))
}

// keptColumn returns a whole chunk from the cache, or nil. The caller releases it. Caching a chunk means decoding even
// the rows that the scan would skip, so that is done only once a second statement wants it.
func (s *segment) keptColumn(ctx context.Context, request plan.ScanRequest, ordinal int) *batch.Vector {
	kept, chunk, now := s.source.kept, s.Chunk(ordinal), s.source.statement
	if whole := kept.From(chunk, 0, now); whole != nil || !s.source.keeps {
		return whole
	}
	last := kept.LastReader(chunk)
	if last == 0 || last == now || !kept.MakeRoom(2*s.decodedBytes(ordinal), last) { // a piece is built, and then copied
		return nil
	}
	column := kept.Begin(chunk, now)
	if column == nil {
		return nil
	}
	builder := pieceBuilder{to: hostcache.Memory{Cache: kept, LastRead: last}, expected: s.Rows()}
	defer builder.release()
	request.Ordinals, request.Hints = []int{ordinal}, nil
	var piece *batch.Vector
	all := &block{ctx: ctx, segment: s, request: plan.BlockRequest{ScanRequest: request, Rows: fillingRows}, columns: s.blockColumns(request.Ordinals)}
	err := all.visitFile(func(block plan.Block) error {
		v, err := block.Column(0, nil)
		if err != nil {
			return err
		}
		return builder.append(v)
	})
	if err == nil {
		piece, _ = builder.piece()
	}
	if piece == nil { // the scan finds any error that concerns its rows
		kept.Abandon(column)
		return nil
	}
	kept.Add(column, 0, piece)
	kept.Finish(column)
	return kept.From(chunk, 0, now)
}

// visitWithKept takes what columns it can from the cache.
func (b *block) visitWithKept(visit func(plan.Block) error) error {
	s, anyKept := b.segment, false
	for i, ordinal := range b.request.Ordinals {
		if !b.columns[i].stored {
			continue
		}
		if whole := s.keptColumn(b.ctx, b.request.ScanRequest, ordinal); whole != nil {
			defer whole.Release()
			b.columns[i].kept, anyKept = whole, true
			b.request.Rows = int(min(int64(b.request.Rows), b.request.Memory.Limit()/keptBlockShare/(whole.Size()/int64(whole.Len)+1)+1))
		}
	}
	if anyKept && !slices.ContainsFunc(b.columns, blockColumn.isRead) {
		return b.visitKept(visit)
	}
	err := b.visitFile(visit)
	for i, each := range b.columns {
		if err == nil && s.source.keeps && each.used && each.isRead() {
			s.source.kept.NoteRead(s.Chunk(b.request.Ordinals[i]), s.source.statement)
		}
	}
	return err
}

// visitKept is visitFile where nothing need be read from the file.
func (b *block) visitKept(visit func(plan.Block) error) error {
	for b.first = 0; b.first < b.segment.Rows(); b.first += b.rows {
		b.rows = min(b.request.Rows, b.segment.Rows()-b.first)
		if err := parallel.Canceled(b.ctx); err != nil {
			return err
		}
		err := visit(b)
		if b.release(); b.request.Scratch != nil {
			b.request.Scratch.Reset()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// keptRows is Column for a kept one. It lends the cache's own memory only where the caller may not retain it.
func (b *block) keptRows(whole *batch.Vector, rows []int32) (v *batch.Vector, err error) {
	scratch := b.request.Scratch
	if scratch == nil {
		v = whole.Slice(b.first, b.first+b.rows)
	} else {
		v = scratch.Slice(whole, b.first, b.first+b.rows)
	}
	if scratch == nil && rows == nil {
		return b.hold(batch.Copy(b.request.Memory, v))
	}
	return hostcache.Pick(&b.request, v, rows, b.hold)
}

func (b *block) keptCodes(whole *batch.Vector, rows []int32) (*batch.Vector, error) {
	codes := *whole
	codes.Type, codes.Dict = types.Integer, nil
	return b.keptRows(&codes, rows)
}
