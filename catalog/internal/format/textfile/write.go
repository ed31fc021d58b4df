package textfile

import (
	"context"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/backend"
)

// A task's text lies on the Go heap until it is written, so a task is limited in bytes as well as in rows.
const (
	rowsPerTask  = 4096
	bytesPerTask = 1 << 20
)

// Compressed reads the option compression, and applies it to what write produces.
func Compressed(options *format.Options, path string, write format.Writer) format.Writer {
	chosen := readCompression(options).of(path)
	return func(ctx context.Context, resources parallel.Resources, to io.Writer, rows backend.Stream) (err error) {
		var compressor io.WriteCloser
		switch chosen {
		case "gzip":
			compressor = gzip.NewWriter(to)
		case "zstd":
			if compressor, err = zstd.NewWriter(to); err != nil {
				return err
			}
		default:
			return write(ctx, resources, to, rows)
		}
		err = write(ctx, resources, compressor, rows)
		if closing := compressor.Close(); err == nil {
			return closing
		}
		return err
	}
}

// WriteRows formats a stream's rows on all threads, and passes the text on in order. Render appends to an empty
// buffer, and may end early once its context has. Write must not keep the text.
func WriteRows(ctx context.Context, threads int, rows backend.Stream, render func(context.Context, []byte, *batch.Batch) []byte, write func([]byte) error) error {
	var spare [][]byte // growing a buffer for each task would leave several times the file's size as garbage
	queue := parallel.NewQueue(ctx, threads, func(rendered []byte) error {
		for piece := range slices.Chunk(rendered, blockBytes) {
			if err := parallel.Canceled(ctx); err != nil {
				return err
			}
			if err := write(piece); err != nil {
				return err
			}
		}
		spare = append(spare, rendered[:0])
		return nil
	})
	for queue.Running() {
		next, err := rows.Next()
		if next == nil {
			return queue.Wait(err)
		}
		for start := 0; start < next.Rows && queue.Running(); start += rowsPerTask {
			for _, piece := range next.Slice(start, min(start+rowsPerTask, next.Rows)).Split(bytesPerTask) {
				if !queue.Running() {
					break
				}
				var buffer []byte
				if last := len(spare) - 1; last >= 0 {
					buffer, spare = spare[last], spare[:last]
				}
				piece.Retain()
				queue.Go(func() ([]byte, error) {
					defer piece.Release()
					return render(ctx, buffer, piece), nil
				})
			}
		}
		next.Release()
	}
	return queue.Wait(nil)
}

// AppendCell writes a value that is not NULL as CAST to VARCHAR does. It may end early once the
// context has.
func AppendCell(ctx context.Context, dst []byte, v *batch.Vector, row int) []byte {
	switch {
	case v.Type.IsText():
		return append(dst, v.Bytes(row)...)
	case v.Type.ID == types.BlobID || v.Type.IsNested():
		return text.AppendRow(dst, v, row, func(int) bool { return ctx.Err() == nil })
	case v.Storage == types.Float64:
		return text.AppendFloat64(dst, batch.Values[float64](v)[row])
	case v.Type.IsInteger() && v.Storage != types.Int128:
		return text.AppendInt(dst, v.Int(row))
	}
	return text.Append(dst, v.Value(row))
}
