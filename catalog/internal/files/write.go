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

// Write writes a stream to a file, or to a folder of partitions, and returns how many rows it had.
func Write(ctx context.Context, resources parallel.Resources, system *access.System, target schema.Files, fields []types.Field, rows backend.Stream) (int64, error) {
	if len(target.Paths) != 1 {
		return 0, sqlerr.New(sqlerr.Usage, "COPY TO writes exactly one file")
	}
	path, options := target.Paths[0], format.NewOptions(target)
	chosen, err := choose(target, options, path)
	if err != nil {
		return 0, err
	}
	fields = format.Unique(types.ShownIn(fields, target.TimeZone))
	if chosen.text { // the planner has applied these
		options.String("", "dateformat", "date_format")
		options.String("", "timestampformat", "timestamp_format")
	}
	counted := &countingStream{Stream: rows, zone: target.TimeZone}
	if options.Has("partition_by") {
		err = writePartitions(ctx, resources, system, path, chosen, options, fields, counted)
	} else {
		err = writeFile(ctx, resources, system, path, chosen, options, fields, counted)
	}
	if err != nil {
		return 0, err
	}
	return counted.rows, nil
}

func writeFile(ctx context.Context, resources parallel.Resources, system *access.System, path string, chosen fileFormat, options *format.Options, fields []types.Field, rows backend.Stream) error {
	if options.Bool(false, appendFiles) || !options.Bool(true, overwrite) || !options.Bool(true, overwriteOrIgnore) {
		options.Fail(sqlerr.Unsupported, "without PARTITION_BY, COPY TO replaces the file; it cannot append to it or keep it")
	}
	write := chosen.writer(options, path, fields)
	if err := options.Err(chosen.names[0]); err != nil {
		return err
	}
	return system.Replace(ctx, path, func(to io.Writer) error { return write(ctx, resources, to, rows) })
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
