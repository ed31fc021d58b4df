package files

import (
	"cmp"
	"context"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/plan"
)

// wholeBlockRows bounds the rows of a batch from Read, which decodes all the requested columns.
const wholeBlockRows = 1 << 17

func (s *segment) Read(ctx context.Context, request plan.ScanRequest, emit func(*batch.Batch) error) error {
	return s.Blocks(ctx, plan.BlockRequest{ScanRequest: request, Rows: wholeBlockRows}, plan.WholeBlocks(len(request.Ordinals), emit))
}

func (s *segment) Blocks(ctx context.Context, request plan.BlockRequest, visit func(plan.Block) error) error {
	b := &block{ctx: ctx, segment: s, request: request, columns: s.blockColumns(request.Ordinals)}
	if s.usesKept(request.ScanRequest) {
		return b.visitWithKept(visit)
	}
	return b.visitFile(visit)
}

// visitFile reads from the file the columns that are not kept.
func (b *block) visitFile(visit func(plan.Block) error) error {
	file, request := b.segment.file, b.request
	request.Ordinals = nil
	for i := range b.columns {
		if each := &b.columns[i]; each.isRead() {
			each.own, request.Ordinals = len(request.Ordinals), append(request.Ordinals, b.request.Ordinals[i])
		}
	}
	request.ScanRequest, _ = b.segment.source.ownRequest(file, request.ScanRequest)
	var visited error // the visitor's error is returned as it is: it either names the file already, or is not the file's fault
	err := file.record.Blocks(b.ctx, file.File, b.segment.position, request, func(own plan.Block) error {
		defer b.release()
		b.own, b.first, b.rows = own, own.FirstRow(), own.Rows()
		visited = visit(b)
		return visited
	})
	if visited != nil {
		return visited
	}
	return b.failure(err)
}

// blockColumn says where one of a request's columns comes from.
type blockColumn struct {
	stored    bool          // the file has it
	unchanged bool          // the stored values need no conversion or filling
	own       int           // its position among those that are read
	kept      *batch.Vector // all of the segment's, from the cache
	used      bool          // a visit has asked for some of its rows
}

func (c blockColumn) isRead() bool { return c.stored && c.kept == nil }

func (s *segment) blockColumns(ordinals []int) []blockColumn {
	columns := make([]blockColumn, len(ordinals))
	for i, ordinal := range ordinals {
		if own, stored := s.file.ordinals[ordinal]; stored {
			_, filled := s.file.constants[ordinal]
			columns[i] = blockColumn{stored: true, unchanged: !filled && s.file.record.Schema()[own].Type.Equal(s.source.fields[ordinal].Type)}
		}
	}
	return columns
}

// block adapts a block of the file's own columns to the source's columns. It implements plan.Block.
type block struct {
	ctx     context.Context
	segment *segment
	request plan.BlockRequest
	columns []blockColumn

	first, rows int
	own         plan.Block
	made        []*batch.Vector
}

func (b *block) release() {
	for _, each := range b.made {
		each.Release()
	}
	b.made = b.made[:0]
}

// failure reports that the file has changed, if it has, in place of err, since a change would explain any other error.
func (b *block) failure(err error) error {
	return failure(b.ctx, b.segment.file, cmp.Or(b.segment.file.Unchanged(), err))
}

func (b *block) checked(v *batch.Vector, err error) (*batch.Vector, error) {
	if err != nil {
		return nil, b.failure(err)
	}
	return v, nil
}

// hold takes a vector over until the block is released.
func (b *block) hold(v *batch.Vector, err error) (*batch.Vector, error) {
	if err != nil {
		return nil, err
	}
	b.made = append(b.made, v)
	return v, nil
}

func (b *block) Rows() int { return b.rows }

func (b *block) FirstRow() int { return b.first }

func (b *block) Column(column int, rows []int32) (stored *batch.Vector, err error) {
	from, count := &b.columns[column], len(rows)
	if from.used = true; from.kept != nil {
		return b.keptRows(from.kept, rows)
	}
	if rows == nil {
		count = b.rows
	}
	if from.stored {
		if stored, err = b.checked(b.own.Column(from.own, rows)); err != nil || from.unchanged {
			return stored, err
		}
	}
	return b.hold(b.segment.source.column(b.request.Memory, b.segment.file, b.request.Ordinals[column], stored, count))
}

func (b *block) Dictionary(column int) (*batch.Vector, error) {
	switch from := &b.columns[column]; {
	case from.kept != nil && from.kept.Dict != nil && from.kept.Dict.Len > 0:
		return from.kept.Dict, nil
	case from.kept != nil || !from.unchanged:
		return nil, nil
	default:
		from.used = true
		return b.checked(b.own.Dictionary(from.own))
	}
}

func (b *block) Codes(column int, rows []int32) (*batch.Vector, error) {
	if kept := b.columns[column].kept; kept != nil {
		return b.keptCodes(kept, rows)
	}
	return b.checked(b.own.Codes(b.columns[column].own, rows))
}
