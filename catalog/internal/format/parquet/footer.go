// Package parquet reads Parquet files.
//
// Arrow's library supplies the metadata structures and the codecs. Pages are decoded
// here, straight into pooled vectors: that is twice as fast as its column readers, keeps
// dictionaries as dictionaries, and charges what a file claims to the memory limit before using it.
package parquet

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"reflect"
	"sync"
	"unsafe"

	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/thrift/lib/go/thrift"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

const (
	maxFooterBytes = 256 << 20

	// Footers larger than 1/largeFooterShare of their budget are parsed one at a time.
	largeFooterShare = 256
)

// file implements format.Indexed.
type file struct {
	fields  []types.Field
	columns []*node // by field
	groups  []rowGroup
	rows    int64
	bySpark bool // which writes no nanoseconds
	footer  int  // the size of the footer, which is kept since the row groups' min and max values point into it
}

func corrupt(format string, args ...any) error {
	return fmt.Errorf("the Parquet data is corrupt: "+format, args...)
}

// guard turns a panic into an error. Arrow's library panics on some malformed schemas.
func guard(err *error) {
	if cause := recover(); cause != nil {
		*err = corrupt("%v", cause)
	}
}

// NewReader reads the options of read_parquet.
func NewReader(options *format.Options) format.Reader {
	chosen := typeOptions{
		binaryAsString: options.Bool(false, "binary_as_string"),
		int96AsNanos:   options.Choice("int96_as", "timestamp", "timestamp_ns") == "timestamp_ns",
		wideDecimal:    options.WideDecimal(),
	}
	typeIsGiven := options.Has("int96_as")
	var parsing sync.Mutex // held while a large footer is parsed
	return func(ctx context.Context, resources parallel.Resources, source *access.File) (format.File, error) {
		if err := source.Keep(ctx, resources.Pool); err != nil {
			return nil, err
		}
		opened, err := source.OpenRanges(ctx)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		stored, err := findFooter(source, opened)
		if err != nil {
			return nil, err
		}
		budget := format.NewBudget(resources.Pool, "the footer of "+source.Path)
		if stored.Size() > budget.Limit()/largeFooterShare {
			parsing.Lock()
			defer parsing.Unlock()
		}
		if err := budget.Spend(2 * stored.Size()); err != nil { // its strings are copied out
			return nil, err
		}
		footer := make([]byte, stored.Size())
		if _, err := io.ReadFull(stored, footer); err != nil {
			return nil, err
		}
		groups, rest, err := cutRowGroups(footer, budget)
		if err != nil {
			return nil, err
		}
		f := &file{footer: len(footer)}
		if err := f.parse(ctx, source, budgeted{compact(bytes.NewBuffer(rest)), budget}, groups, chosen); err != nil {
			return nil, err
		}
		if !f.bySpark && !typeIsGiven {
			f.findNanos(ctx, resources.Pool, opened.SectionReader)
		}
		return f, parallel.Canceled(ctx)
	}
}

func findFooter(source *access.File, reader access.Reader) (*io.SectionReader, error) {
	var tail [8]byte
	if reader.Size() >= 12 {
		if _, err := reader.ReadAt(tail[:], reader.Size()-8); err != nil {
			return nil, err
		}
	}
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	switch {
	case string(tail[4:]) == "PARE":
		return nil, errEncrypted(source)
	case string(tail[4:]) != "PAR1":
		return nil, errors.New("it does not end as a Parquet file does, so it is cut short or of another format")
	case size > reader.Size()-12 || size > maxFooterBytes:
		return nil, corrupt("the footer claims %d bytes", size)
	}
	return io.NewSectionReader(reader, reader.Size()-8-size, size), nil
}

func errEncrypted(source *access.File) error {
	return sqlerr.New(sqlerr.Unsupported, "encrypted Parquet files are not supported: %s", source.Path)
}

// compact reads Thrift from a buffer, and refuses a list or a string longer than all of it.
func compact(buffer *bytes.Buffer) thrift.TProtocol {
	limits := &thrift.TConfiguration{MaxMessageSize: int32(max(buffer.Len(), 1))}
	return thrift.NewTCompactProtocolConf(&thrift.TMemoryBuffer{Buffer: buffer}, limits)
}

// allocate fills a pointer whose type Arrow's library does not let us name.
func allocate[T any](pointer **T) { *pointer = new(T) }

func (f *file) parse(ctx context.Context, source *access.File, footer budgeted, groups []rowGroup, chosen typeOptions) (err error) {
	defer guard(&err)
	var meta metadata.FileMetaData
	allocate(&meta.FileMetaData)
	raw := meta.FileMetaData
	if err := raw.Read(ctx, footer); err != nil {
		return cmp.Or(footer.Err(), corrupt("in the footer: %v", err))
	}
	if err := footer.Spend(bytesPerNode * int64(len(raw.Schema))); err != nil {
		return err
	}
	if raw.IsSetEncryptionAlgorithm() {
		return errEncrypted(source)
	}
	var childCounts []int
	var orders []order // by leaf
	for _, element := range raw.Schema {
		// A logical type from a later version of the format reads as its physical type.
		unknown := element.LogicalType != nil && reflect.ValueOf(*element.LogicalType).IsZero()
		if unknown {
			element.LogicalType = nil
		}
		if element.GetNumChildren() == 0 && len(childCounts) > 0 {
			orders = append(orders, orderOf(&meta, len(orders), unknown))
		}
		childCounts = append(childCounts, int(element.GetNumChildren()))
	}
	if err := checkTree(childCounts); err != nil {
		return err
	}
	root, err := schema.FromParquet(raw.Schema)
	if err != nil {
		return corrupt("in the schema: %v", err)
	}
	mapping := schemaMapping{typeOptions: chosen, calendar: calendarOf(raw.KeyValueMetadata)}
	f.bySpark = mapping.calendar.bySpark
	if f.columns, f.fields, err = mapping.fields(root.(*schema.GroupNode), levels{}); err != nil {
		return err
	}
	for i, column := range f.columns {
		f.fields[i].Type = column.declared()
	}
	if mapping.leaves != len(orders) {
		return corrupt("the schema has columns outside its root")
	}
	return f.adopt(groups, orders)
}

// checkTree checks the size and depth of a schema's tree, before the library allocates and recurses as far as it
// claims.
func checkTree(childCounts []int) error {
	var open []int // children still to come, at each depth
	for i, count := range childCounts {
		for len(open) > 0 && open[len(open)-1] == 0 {
			open = open[:len(open)-1]
		}
		if len(open) > 0 {
			open[len(open)-1]--
		}
		if count < 0 || count >= len(childCounts)-i {
			return corrupt("a group claims %d fields", count)
		}
		if open = append(open, count); len(open) > 2*format.MaxDepth {
			return fmt.Errorf("its columns nest more than %d deep", format.MaxDepth)
		}
	}
	return nil
}

func (f *file) Schema() []types.Field { return f.fields }

func (f *file) Rows() (int64, bool) { return f.rows, true }

func (f *file) Segments() int { return len(f.groups) }

func (f *file) SegmentRows(segment int) int { return int(f.groups[segment].rows) }

func (f *file) Size() int64 {
	size := int64(f.footer) + bytesPerNode*int64(len(f.columns))
	for _, group := range f.groups {
		size += int64(len(group.chunks)) * int64(unsafe.Sizeof(columnChunk{}))
	}
	return size
}
