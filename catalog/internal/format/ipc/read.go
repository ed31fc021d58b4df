// Package ipc reads and writes Arrow's IPC formats: the file, whose records are read side by side,
// and the stream, which may come through a pipe and is then read once, as it arrives.
package ipc

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/arrowio"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

const (
	fileMagic     = "ARROW1\x00\x00"
	unknownRows   = 1 << 20 // the guess for a pipe
	bytesPerValue = 8       // the guess for a file
)

// file implements format.File.
type file struct {
	source *access.File
	stream io.Reader // nil unless the source is a pipe
	fields []types.Field
	rows   int64
	piped  atomic.Pointer[records] // until a scan takes it

	wideDecimal types.Type // as in arrowio.Choices
}

// records gives a file's record batches in order, each as a function that loads it. Those may run in parallel.
type records struct {
	schema    *arrow.Schema
	opened    access.Reader
	lastBytes int64 // about what the record that was last given holds

	// start is called once. It returns next, which gives the loader of each record batch in turn.
	start func(context.Context, projection) (next func() (loader, error), err error)
}

type loader func() (record, error)

// record has at least the columns that are needed. The others may be empty.
type record struct {
	arrow.RecordBatch
	hiddenRows int64
}

func (r record) rows() int64 { return max(r.NumRows(), r.hiddenRows) }

// guard turns a panic into an error: Arrow's library indexes by whatever a file says. The library
// recovers from some itself, and passes on only their text, which would tell a user nothing.
func guard(err *error) {
	if cause := recover(); cause != nil {
		*err = errNotArrow
		if refusal, ok := cause.(*sqlerr.Error); ok {
			*err = refusal
		}
	}
	switch {
	case *err == nil:
	case strings.Contains((*err).Error(), "runtime error") || errors.Is(readFailure(*err), errNotArrow):
		*err = errNotArrow
	case strings.HasPrefix((*err).Error(), "arrow/"):
		*err = fmt.Errorf("the Arrow data is corrupt: %w", *err)
	}
}

// bounded is an Arrow allocator on the Go heap that refuses any buffer that the pool would refuse. It does so by a
// panic, since Arrow's allocators cannot return an error.
type bounded struct {
	memory.GoAllocator
	pool *mem.Pool
}

func (b *bounded) Allocate(size int) []byte {
	if size < 0 || int64(size) > b.pool.Limit()-b.pool.Used() {
		panic(sqlerr.New(sqlerr.Resource, "out of memory: an Arrow buffer of %d bytes would pass memory_limit", size))
	}
	return b.GoAllocator.Allocate(size)
}

func (b *bounded) Reallocate(size int, old []byte) []byte {
	larger := b.Allocate(size)
	copy(larger, old)
	return larger
}

// NewReader reads the options of read_arrow.
func NewReader(options *format.Options) format.Reader {
	declared := arrowio.Choices{Null: types.Null, WideDecimal: options.WideDecimal()}
	return func(ctx context.Context, resources parallel.Resources, source *access.File) (_ format.File, err error) {
		f := &file{source: source, rows: unknownRows, wideDecimal: declared.WideDecimal}
		if source.IsStream() {
			if f.stream, err = source.Stream(ctx); err != nil {
				return nil, err
			}
		}
		all, err := f.open(resources.Pool)
		if err != nil {
			return nil, err
		}
		defer all.opened.Close()
		if source.IsStream() {
			f.piped.Store(all)
		} else {
			f.rows = all.opened.Size() / int64(bytesPerValue*max(all.schema.NumFields(), 1))
		}
		for _, field := range all.schema.Fields() {
			t, unsupported := declared.Type(field)
			if unsupported != nil { // which fails only a scan of this column
				t = types.Blob
			}
			f.fields = append(f.fields, types.Field{Name: field.Name, Type: t})
		}
		format.Unique(f.fields)
		return f, nil
	}
}

func (f *file) open(pool *mem.Pool) (_ *records, err error) {
	all := &records{}
	defer func() {
		if err != nil {
			all.opened.Close()
		}
	}()
	defer guard(&err)
	input, limit := f.stream, pool.Limit()
	if input == nil {
		if all.opened, err = f.source.Open(); err != nil {
			return nil, err
		}
		input, limit = all.opened, all.opened.Size()
	}
	buffered := bufio.NewReader(input)
	options := []ipc.Option{ipc.WithAllocator(&bounded{pool: pool}), ipc.WithBodySizeLimit(limit)}
	magic, err := buffered.Peek(len(fileMagic))
	if err != nil {
		return nil, readFailure(err)
	}
	if string(magic) == fileMagic {
		if !f.source.IsStream() {
			return all, all.fromFile(pool, options)
		}
		if _, err := buffered.Discard(len(fileMagic)); err != nil { // a stream follows
			return nil, err
		}
	}
	return all, all.fromStream(pool, buffered, options)
}

func (r *records) fromFile(pool *mem.Pool, options []ipc.Option) (err error) {
	blocks := &blockFile{SectionReader: r.opened.SectionReader}
	if blocks.footer, err = checkFooter(pool, r.opened.SectionReader); err != nil {
		return err
	}
	if r.schema, err = blocks.schema(options); err != nil {
		return err
	}
	r.start = func(ctx context.Context, wanted projection) (func() (loader, error), error) {
		if err := blocks.project(ctx, wanted); err != nil {
			return nil, err
		}
		reader, err := ipc.NewFileReader(blocks, options...)
		taken := 0
		return func() (loader, error) {
			position := taken
			if taken++; position >= reader.NumRecords() {
				return nil, nil
			}
			if r.lastBytes = blocks.loadedBytes(position); position == 0 && reader.NumDictionaries() > 0 {
				// Loading the first record batch makes the library join each dictionary's deltas, which is not safe in
				// parallel with other loads.
				first, err := blocks.load(reader, position)
				if err != nil {
					return nil, err
				}
				return func() (record, error) { return first, nil }, nil
			}
			return func() (record, error) { return blocks.load(reader, position) }, nil
		}, err
	}
	return nil
}

func (r *records) fromStream(pool *mem.Pool, input *bufio.Reader, options []ipc.Option) error {
	checked := &checkedStream{input: input, pool: pool}
	if err := checked.firstMessage(); err != nil {
		return err
	}
	reader, err := ipc.NewReader(checked, options...)
	if err != nil {
		return err
	}
	r.schema, r.start = reader.Schema(), func(_ context.Context, wanted projection) (func() (loader, error), error) {
		checked.projection = wanted
		return func() (loader, error) {
			if !reader.Next() {
				return nil, reader.Err()
			}
			loaded := record{reader.RecordBatch(), checked.hiddenRows}
			loaded.Retain()
			r.lastBytes = checked.loadedBytes()
			return func() (record, error) { return loaded, nil }, nil
		}, nil
	}
	return nil
}

func (f *file) Schema() []types.Field { return f.fields }

func (f *file) Rows() (int64, bool) { return f.rows, false }

func (f *file) Stats(int) plan.Stats { return plan.Stats{} }

func (f *file) Scan(request plan.ScanRequest, _ []types.Type) (_ plan.Scanner, err error) {
	all := f.piped.Swap(nil)
	if !f.source.IsStream() {
		all, err = f.open(request.Memory)
	} else if all == nil {
		err = errors.New("a stream can be read only once; keep it first with CREATE TABLE ... AS")
	}
	if err != nil {
		return nil, err
	}
	return newScanner(all, request, arrowio.Choices{Null: types.Integer, WideDecimal: f.wideDecimal})
}
