package files

import (
	"context"
	"io"
	"slices"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/zone"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// Write writes a stream to a file, and returns how many rows it had.
func Write(ctx context.Context, resources parallel.Resources, system *access.System, target schema.Files, fields []types.Field, rows backend.Stream) (int64, error) {
	if len(target.Paths) != 1 {
		return 0, sqlerr.New(sqlerr.Usage, "COPY TO writes exactly one file")
	}
	path, options := target.Paths[0], format.NewOptions(target)
	chosen, err := choose(target, options, path)
	if err != nil {
		return 0, err
	}
	write := chosen.writer(options, path, format.Unique(types.ShownIn(fields, target.TimeZone)))
	if err := options.Err(chosen.names[0]); err != nil {
		return 0, err
	}
	counted := &countingStream{Stream: rows, zone: target.TimeZone}
	err = system.Replace(ctx, path, func(to io.Writer) error { return write(ctx, resources, to, counted) })
	if err != nil {
		return 0, err
	}
	return counted.rows, nil
}

// countingStream also shows the instants in a zone.
type countingStream struct {
	backend.Stream
	rows int64
	zone *zone.Zone
}

func (s *countingStream) Next() (*batch.Batch, error) {
	next, err := s.Stream.Next()
	if next != nil {
		s.rows += int64(next.Rows)
	}
	if next != nil && s.zone != nil {
		next = &batch.Batch{Rows: next.Rows, Columns: slices.Clone(next.Columns)}
		for i, column := range next.Columns {
			next.Columns[i] = column.ShownIn(s.zone)
		}
	}
	return next, err
}
