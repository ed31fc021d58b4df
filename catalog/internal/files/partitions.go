package files

import (
	"bytes"
	"cmp"
	"context"
	"io"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/backend"
)

// A partition of at most smallPartitionBytes costs more to create and sync than to encode, so several such are written at once.
const smallPartitionBytes = 256 << 10

// writePartitions writes each run of rows with the same keys to a file. The rows come sorted by the keys, so however
// many partitions there are, only a few files are open, and it is the sort that keeps within memory_limit.
func writePartitions(ctx context.Context, resources parallel.Resources, system *access.System, path string, chosen fileFormat, options *format.Options, fields []types.Field, rows backend.Stream) error {
	l := readLayout(options, chosen, fields)
	var stored []types.Field
	for _, column := range l.stored {
		stored = append(stored, fields[column])
	}
	write := chosen.writer(options, l.extension, stored)
	if err := options.Err(chosen.names[0]); err != nil {
		return err
	}
	tree, err := system.OpenTree(path)
	if err != nil {
		return err
	}
	defer tree.Close()
	obsolete, err := l.obsolete(ctx, tree, path)
	if err != nil {
		return err
	}
	all := &runs{layout: l, rows: rows}
	err = all.each(ctx, resources, func(name string, share parallel.Resources, rows backend.Stream) error {
		return tree.Write(ctx, name, func(to io.Writer) error { return write(ctx, share, to, rows) })
	})
	if err != nil {
		return err
	}
	return tree.Commit(ctx, obsolete)
}

// runs cuts a stream where its keys change.
type runs struct {
	*layout
	rows  backend.Stream
	held  *batch.Batch
	at    int // the first row of held that is in no run yet
	ended bool
}

func (r *runs) each(ctx context.Context, resources parallel.Resources, write func(string, parallel.Resources, backend.Stream) error) (err error) {
	small := parallel.NewGroup(ctx, resources.Pool.Workers(access.TreeThreads, 32*smallPartitionBytes))
	defer func() {
		err = cmp.Or(err, small.Wait())
		r.held.Release()
	}()
	files := map[string]int{} // by folder: equal values that print differently, as 1 month and 30 days do, may alternate
	for small.Running() {
		if more, err := r.advance(); !more {
			return err
		}
		folder := r.folder(r.held, r.at)
		name, next := folder+r.fileName(files[folder]), &run{from: r, path: folder}
		files[folder]++
		if err = next.gather(); err == nil && next.from == nil {
			small.Go(func() error {
				defer next.Close()
				return write(name, parallel.Resources{Pool: resources.Pool, Threads: 1}, next)
			})
			continue
		}
		if err == nil {
			err = write(name, resources, next)
		}
		if next.Close(); err != nil {
			return err
		}
	}
	return nil
}

// advance reports whether a row is left, and makes it the one at r.at.
func (r *runs) advance() (_ bool, err error) {
	if !r.ended && (r.held == nil || r.at == r.held.Rows) {
		r.held.Release()
		r.held, err = r.rows.Next()
		r.at, r.ended = 0, r.held == nil
	}
	return !r.ended, err
}

// run is one partition's rows, with the columns that its file stores. It implements backend.Stream.
type run struct {
	from     *runs // nil once its last row is taken
	path     string
	gathered []*batch.Batch
}

// gather takes rows ahead, until the run ends or proves not to be small.
func (r *run) gather() error {
	for size := int64(0); size <= smallPartitionBytes; {
		next, err := r.take()
		if next == nil {
			return err
		}
		r.gathered, size = append(r.gathered, next), size+next.SpelledBytes()
	}
	return nil
}

func (r *run) take() (*batch.Batch, error) {
	from := r.from
	if from == nil {
		return nil, nil
	}
	if more, err := from.advance(); !more || from.folder(from.held, from.at) != r.path {
		r.from = nil
		return nil, err
	}
	start, end := from.at, from.held.Rows
	for _, key := range from.keys {
		end = endOfRun(from.held.Columns[key], start, end)
	}
	from.at = end
	return from.held.Select(from.stored).Slice(start, end).Retain(), nil
}

func (r *run) Next() (*batch.Batch, error) {
	if len(r.gathered) == 0 {
		return r.take()
	}
	next := r.gathered[0]
	r.gathered = r.gathered[1:]
	return next, nil
}

func (r *run) Close() { batch.ReleaseAll(r.gathered) }

// endOfRun finds the first row after start whose value prints differently, or else returns limit.
func endOfRun(v *batch.Vector, start, limit int) int {
	var same func(row int) bool
	switch {
	case v.IsNull(start):
		same = v.IsNull
	case v.Type.Physical() == types.Bytes:
		first := v.Bytes(start)
		same = func(row int) bool { return !v.IsNull(row) && bytes.Equal(v.Bytes(row), first) }
	case v.Storage.IsInteger() && v.Storage != types.Int128:
		first := v.Int(start)
		same = func(row int) bool { return !v.IsNull(row) && v.Int(row) == first }
	default:
		first := text.Format(v.Value(start))
		same = func(row int) bool { return !v.IsNull(row) && text.Format(v.Value(row)) == first }
	}
	end := start + 1
	for end < limit && same(end) {
		end++
	}
	return end
}
