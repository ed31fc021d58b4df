package parquet

import (
	"context"
	"slices"

	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/types"
)

// A batch ends where some column's page does, so that it needs no copy, but stays within these.
const (
	minBatchRows = 2048
	maxBatchRows = 1 << 17

	maxJoinedBytes = 1 << 20 // fewer than minBatchRows of longer values are copied from several pages
)

// Scan makes a part of each row group that the hints do not rule out.
func (f *file) Scan(request plan.ScanRequest, _ []types.Type) (plan.Scanner, error) {
	return &scanner{file: f, request: request, left: f.groups}, nil
}

type scanner struct {
	file      *file
	request   plan.ScanRequest
	left      []rowGroup
	partBytes int64
}

func (s *scanner) Next(ctx context.Context) (_ plan.Part, err error) {
	for len(s.left) > 0 {
		group := &s.left[0]
		s.left = s.left[1:]
		if !slices.ContainsFunc(s.request.Hints, func(hint plan.Hint) bool { return s.file.excludes(group, hint) }) {
			if s.partBytes, err = s.weigh(ctx, group); err != nil {
				return nil, err
			}
			return func(ctx context.Context, emit func(*batch.Batch) error) error { return s.read(ctx, group, emit) }, nil
		}
	}
	return nil, nil
}

// PartBytes implements format.Weighed.
func (s *scanner) PartBytes() int64 { return s.partBytes }

func (s *scanner) Close() {}

func (s *scanner) read(ctx context.Context, group *rowGroup, emit func(*batch.Batch) error) error {
	opened, err := s.file.source.Open()
	if err != nil {
		return err
	}
	defer opened.Close()
	columns := make([]column, len(s.request.Ordinals))
	for i, ordinal := range s.request.Ordinals {
		columns[i] = column{groupReader: groupReader{opened.SectionReader, s.request.Memory, group}, root: s.file.columns[ordinal]}
		defer columns[i].close()
	}
	for left := group.rows; left > 0; {
		rows := maxBatchRows
		for i := range columns {
			ready, err := columns[i].ready(ctx)
			if err != nil {
				return err
			}
			rows = min(rows, max(ready, columns[i].leastRows()))
		}
		rows = int(min(int64(rows), left))
		if err := emitRows(ctx, columns, rows, emit); err != nil {
			return err
		}
		left -= int64(rows)
	}
	return nil
}

func emitRows(ctx context.Context, columns []column, rows int, emit func(*batch.Batch) error) (err error) {
	result := &batch.Batch{Rows: rows, Columns: make([]*batch.Vector, len(columns))}
	defer result.Release()
	for i := range columns {
		if result.Columns[i], err = columns[i].take(ctx, rows); err != nil {
			return err
		}
	}
	return emit(result)
}
