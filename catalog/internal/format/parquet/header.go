package parquet

import (
	"bytes"
	"context"
	"io"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/thrift/lib/go/thrift"
)

// The format's PageTypes that hold values.
const (
	dataPage       = 0
	dictionaryPage = 2
	dataPageV2     = 3
)

const firstHeaderBytes, maxHeaderBytes = 256, 16 << 20

// pageHeader is the format's PageHeader, together with the struct that it holds for its type of page.
type pageHeader struct {
	kind             int
	size, storedSize int
	checksum         uint32
	hasChecksum      bool

	count    int // of values, NULLs included
	encoding parquet.Encoding

	definitionEncoding, repetitionEncoding parquet.Encoding // version 1 only

	definitionBytes, repetitionBytes int // version 2 only
	uncompressed                     bool

	body int64 // where the page's stored bytes start
}

func (h *pageHeader) end() int64 { return h.body + int64(h.storedSize) }

func (h *pageHeader) holdsValues() bool {
	return h.kind == dataPage || h.kind == dictionaryPage || h.kind == dataPageV2
}

// levelBytes is the leading bytes of the body that are never compressed.
func (h *pageHeader) levelBytes() (int, error) {
	total := h.definitionBytes + h.repetitionBytes
	if h.definitionBytes < 0 || h.repetitionBytes < 0 || total > min(h.storedSize, h.size) {
		return 0, errShortPage
	}
	return total, nil
}

// readHeader reads a page header. Its length is not stored, and statistics can make it large, so it tries larger and
// larger reads.
func readHeader(ctx context.Context, file *io.SectionReader, position int64) (pageHeader, error) {
	for size := int64(firstHeaderBytes); ; size *= 16 {
		left := file.Size() - position
		if position < 0 || left <= 0 {
			return pageHeader{}, corrupt("a column runs past the end of the file")
		}
		raw := make([]byte, min(size, left))
		if _, err := file.ReadAt(raw, position); err != nil {
			return pageHeader{}, err
		}
		var fields headerFields
		unread := bytes.NewBuffer(raw)
		if err := fields.read(ctx, compact(unread), true); err == nil && fields.given[fieldType] && fields.given[fieldStoredSize] {
			header := fields.named(position + int64(len(raw)-unread.Len()))
			if header.storedSize < 0 || header.end() > file.Size() || header.size < 0 || header.count < 0 {
				return pageHeader{}, corrupt("a page claims an impossible size")
			}
			return header, nil
		}
		if size >= min(left, maxHeaderBytes) {
			return pageHeader{}, corrupt("a page header cannot be read")
		}
	}
}

// The numbers of PageHeader's own fields.
const fieldType, fieldSize, fieldStoredSize, fieldChecksum = 1, 2, 3, 4

// headerFields holds a header's integers by their Thrift field numbers. They are named only afterwards, since the
// meaning of the inner struct's fields depends on the page's type, which need not come first.
type headerFields struct {
	outer, inner [9]int
	given        [9]bool // of outer
	uncompressed bool
}

func (f *headerFields) named(body int64) pageHeader {
	h := pageHeader{
		kind: f.outer[fieldType], size: f.outer[fieldSize], storedSize: f.outer[fieldStoredSize],
		checksum: uint32(f.outer[fieldChecksum]), hasChecksum: f.given[fieldChecksum],
		count: f.inner[1], uncompressed: f.uncompressed, body: body,
	}
	switch h.kind {
	case dictionaryPage:
		h.encoding = parquet.Encodings.Plain
	case dataPage:
		h.encoding, h.definitionEncoding, h.repetitionEncoding = parquet.Encoding(f.inner[2]), parquet.Encoding(f.inner[3]), parquet.Encoding(f.inner[4])
	case dataPageV2:
		h.encoding, h.definitionBytes, h.repetitionBytes = parquet.Encoding(f.inner[4]), f.inner[5], f.inner[6]
	}
	return h
}

func (f *headerFields) read(ctx context.Context, in thrift.TProtocol, outer bool) error {
	const fieldIsCompressed = 7 // of DataPageHeaderV2
	return readStruct(ctx, in, func(id int16, kind thrift.TType) (err error) {
		switch known := id > 0 && int(id) < len(f.outer); {
		case kind == thrift.I32 && known:
			var number int32
			if number, err = in.ReadI32(ctx); outer {
				f.outer[id], f.given[id] = int(number), true
			} else {
				f.inner[id] = int(number)
			}
		case kind == thrift.BOOL && id == fieldIsCompressed:
			var compressed bool
			compressed, err = in.ReadBool(ctx)
			f.uncompressed = !compressed
		case kind == thrift.STRUCT && known && outer:
			err = f.read(ctx, in, false)
		default:
			err = in.Skip(ctx, kind)
		}
		return err
	})
}
