package parquet

import (
	"context"
	"io"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	library "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/execution"
	"github.com/gsql/gsql/internal/types"
)

const (
	defaultGroupRows = 122880
	maxGroupBytes    = 64 << 20 // a row group ends early once its batches hold this much, or an eighth of memory_limit
	piecesPerGroup   = 8        // so that the last piece takes it little past that
	rowsBetweenPolls = 1 << 14
	noID             = -1
)

var codecs = map[string]compress.Compression{
	"snappy": compress.Codecs.Snappy, "zstd": compress.Codecs.Zstd, "gzip": compress.Codecs.Gzip,
	"brotli": compress.Codecs.Brotli, "lz4": compress.Codecs.Lz4Raw, "lz4_raw": compress.Codecs.Lz4Raw,
	"uncompressed": compress.Codecs.Uncompressed, "none": compress.Codecs.Uncompressed,
}

// NewWriter reads the options of COPY TO.
func NewWriter(options *format.Options, _ string, fields []types.Field) format.Writer {
	codec := codecs[options.Choice("compression", "snappy", "zstd", "gzip", "brotli", "lz4", "lz4_raw", "uncompressed", "none")]
	groupRows := options.Int(defaultGroupRows, 1, 1<<30, "row_group_size")
	return func(ctx context.Context, resources parallel.Resources, to io.Writer, rows execution.Stream) error {
		root, err := groupNode("schema", parquet.Repetitions.Required, fields)
		if err != nil {
			return err
		}
		sink := &firstError{to: to}
		properties := parquet.NewWriterProperties(parquet.WithCompression(codec), parquet.WithDictionaryPageSizeLimit(256<<10))
		file, err := library.NewParquetWriterWithError(sink, root, library.WithWriterProps(properties))
		if err != nil {
			return err
		}
		w := &writer{threads: resources.Threads, file: file, sink: sink, fields: fields, groupRows: groupRows}
		w.groupBytes = min(maxGroupBytes, resources.Pool.Limit()/8)
		defer func() { batch.ReleaseAll(w.pending) }()
		return w.write(ctx, rows)
	}
}

// firstError keeps a failed write from the library, which panics on some and overlooks others.
type firstError struct {
	to  io.Writer
	err error
}

func (w *firstError) Write(data []byte) (int, error) {
	if w.err == nil {
		_, w.err = w.to.Write(data)
	}
	return len(data), nil
}

type writer struct {
	threads    int
	file       *library.Writer
	sink       *firstError
	fields     []types.Field
	groupRows  int
	groupBytes int64

	pending      []*batch.Batch
	pendingRows  int
	pendingBytes int64

	withNaN [][]bool // by row group and leaf
}

func (w *writer) write(ctx context.Context, rows execution.Stream) error {
	for {
		next, err := rows.Next()
		if err != nil {
			return err
		}
		if next == nil {
			break
		}
		if err := w.add(ctx, next); err != nil {
			return err
		}
	}
	if err := w.flush(ctx); err != nil {
		return err
	}
	if err := w.dropRangesWithNaN(); err != nil {
		return err
	}
	if err := w.file.Close(); err != nil {
		return err
	}
	return w.sink.err
}

// dropRangesWithNaN takes the least and greatest value out of the footer where they leave out a NaN.
// The format allows that, but readers such as DuckDB then skip rows that a filter should keep.
func (w *writer) dropRangesWithNaN() error {
	footer, err := w.file.FileMetadata() // which shares its row groups with the writer
	if err != nil {
		return err
	}
	for number, group := range footer.RowGroups {
		for leaf, column := range group.Columns {
			if stats := column.MetaData.Statistics; stats != nil && w.withNaN[number][leaf] {
				stats.Min, stats.Max, stats.MinValue, stats.MaxValue = nil, nil, nil, nil
			}
		}
	}
	return nil
}

// add counts strings as spelled out, which is how the library is given them and may write them.
func (w *writer) add(ctx context.Context, rows *batch.Batch) error {
	defer rows.Release()
	for start := 0; start < rows.Rows; {
		end := min(rows.Rows, start+w.groupRows-w.pendingRows, start+rowsBetweenPolls)
		for _, piece := range rows.Slice(start, end).Split(w.groupBytes / piecesPerGroup) {
			w.pending, w.pendingRows = append(w.pending, piece.Retain()), w.pendingRows+piece.Rows
			if w.pendingBytes += piece.SpelledBytes(); w.pendingRows == w.groupRows || w.pendingBytes >= w.groupBytes {
				if err := w.flush(ctx); err != nil {
					return err
				}
			}
		}
		start = end
	}
	return nil
}

// flush writes a row group, whose columns are encoded side by side.
func (w *writer) flush(ctx context.Context) error {
	if w.pendingRows == 0 {
		return nil
	}
	group, err := w.file.AppendBufferedRowGroupChecked()
	if err != nil {
		return err
	}
	firstLeaves := make([]int, len(w.fields))
	for i := 1; i < len(w.fields); i++ {
		firstLeaves[i] = firstLeaves[i-1] + countLeaves(w.fields[i-1].Type)
	}
	withNaN := make([]bool, group.NumColumns())
	w.withNaN = append(w.withNaN, withNaN)
	err = parallel.Each(ctx, w.threads, len(w.fields), func(i int) error {
		s := shredder{ctx: ctx, withNaN: withNaN}
		for _, each := range w.pending {
			if err := parallel.Canceled(ctx); err != nil {
				return err
			}
			if err := s.column(group, firstLeaves[i], each.Columns[i]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	batch.ReleaseAll(w.pending)
	w.pending, w.pendingRows, w.pendingBytes = nil, 0, 0
	if err := group.Close(); err != nil {
		return err
	}
	return w.sink.err
}

func countLeaves(t types.Type) (count int) {
	for _, field := range t.Fields {
		count += countLeaves(field.Type)
	}
	return max(count, 1)
}

func groupNode(name string, repetition parquet.Repetition, fields []types.Field) (_ *schema.GroupNode, err error) {
	children := make(schema.FieldList, len(fields))
	for i, field := range fields {
		if children[i], err = fieldNode(field.Name, field.Type); err != nil {
			return nil, err
		}
	}
	return schema.NewGroupNode(name, repetition, children, noID)
}

// fieldNode describes a column, in which everything is optional.
func fieldNode(name string, t types.Type) (schema.Node, error) {
	optional := parquet.Repetitions.Optional
	switch t.ID {
	case types.StructID:
		return groupNode(name, optional, t.Fields)
	case types.ListID:
		repeated, err := groupNode("list", parquet.Repetitions.Repeated, []types.Field{{Name: "element", Type: t.Element()}})
		if err != nil {
			return nil, err
		}
		return schema.NewGroupNodeLogical(name, optional, schema.FieldList{repeated}, schema.NewListLogicalType(), noID)
	}
	physical, annotation, length := storedAs(t)
	return schema.NewPrimitiveNodeLogical(name, optional, annotation, physical, length, noID)
}

func storedAs(t types.Type) (physical parquet.Type, annotation schema.LogicalType, length int) {
	is, plain := &parquet.Types, schema.NoLogicalType{}
	switch t.ID {
	case types.BooleanID:
		return is.Boolean, plain, -1
	case types.BigIntID:
		return is.Int64, plain, -1
	case types.HugeIntID:
		return is.FixedLenByteArray, schema.NewDecimalLogicalType(types.MaxPrecision, 0), 16
	case types.FloatID:
		return is.Float, plain, -1
	case types.DoubleID:
		return is.Double, plain, -1
	case types.DecimalID:
		annotation = schema.NewDecimalLogicalType(int32(t.Precision), int32(t.Scale))
		if t.Physical() == types.Int128 {
			return is.FixedLenByteArray, annotation, 16
		}
		return is.Int64, annotation, -1
	case types.VarcharID:
		return is.ByteArray, schema.StringLogicalType{}, -1
	case types.BlobID:
		return is.ByteArray, plain, -1
	case types.DateID:
		return is.Int32, schema.DateLogicalType{}, -1
	case types.TimeID:
		return is.Int64, schema.NewTimeLogicalType(false, schema.TimeUnitMicros), -1
	case types.TimestampID, types.TimestampTZID:
		return is.Int64, schema.NewTimestampLogicalType(t.ID == types.TimestampTZID, schema.TimeUnitMicros), -1
	case types.IntervalID:
		return is.FixedLenByteArray, schema.IntervalLogicalType{}, 12
	}
	return is.Int32, schema.NewIntLogicalType(int8(8*t.Physical().Width()), true), -1
}
