package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"hash/crc32"
	"io"
	"sync"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/thrift/lib/go/thrift"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/mem"
	"github.com/gsql/gsql/internal/sqlerr"
)

// Page types, and the numbers of fields in the format's PageHeader.
const (
	dataPage       = 0
	dictionaryPage = 2
	dataPageV2     = 3

	fieldType, fieldSize, fieldStoredSize, fieldChecksum = 1, 2, 3, 4

	maxHeaderBytes = 16 << 20
)

// pageHeader holds a header's numbers by field: its own, and those of the struct for its page type.
type pageHeader struct {
	outer, inner [9]int
	given        [9]bool // of outer
	uncompressed bool    // version 2 only
}

// page is one decompressed page, valid until the next is read.
type page struct {
	dictionary               bool
	count                    int
	encoding                 parquet.Encoding
	repetitions, definitions []byte
	values                   []byte
	buffer                   mem.Span // which holds all three
}

// pageReader reads the pages of one column chunk.
type pageReader struct {
	file     *io.SectionReader
	pool     *mem.Pool
	leaf     *node
	codec    compress.Compression
	position int64
	buffer   mem.Span // of the current page
}

func (r *pageReader) release() {
	r.buffer.Release()
	r.buffer = mem.Span{}
}

func (r *pageReader) next(ctx context.Context) (page, error) {
	for {
		r.release()
		if err := parallel.Canceled(ctx); err != nil {
			return page{}, err
		}
		header, err := r.readHeader(ctx)
		if err != nil {
			return page{}, err
		}
		start, stored := r.position, header.outer[fieldStoredSize]
		if r.position += int64(stored); stored < 0 || r.position > r.file.Size() || header.outer[fieldSize] < 0 || header.inner[1] < 0 {
			return page{}, corrupt("a page claims an impossible size")
		}
		if kind := header.outer[fieldType]; kind == dataPage || kind == dictionaryPage || kind == dataPageV2 {
			body, err := r.readBody(&header, start)
			if err != nil {
				return page{}, err
			}
			return r.split(&header, body)
		}
	}
}

// readHeader cannot know a header's length, which its statistics make large at times.
func (r *pageReader) readHeader(ctx context.Context) (pageHeader, error) {
	for size := int64(256); ; size *= 16 {
		left := r.file.Size() - r.position
		if r.position < 0 || left <= 0 {
			return pageHeader{}, corrupt("a column runs past the end of the file")
		}
		raw := make([]byte, min(size, left))
		if _, err := r.file.ReadAt(raw, r.position); err != nil {
			return pageHeader{}, err
		}
		var header pageHeader
		unread := bytes.NewBuffer(raw)
		err := header.read(ctx, compact(unread), true)
		if err == nil && header.given[fieldType] && header.given[fieldStoredSize] {
			r.position += int64(len(raw) - unread.Len())
			return header, nil
		}
		if size >= min(left, maxHeaderBytes) {
			return pageHeader{}, corrupt("a page header cannot be read")
		}
	}
}

func (h *pageHeader) read(ctx context.Context, in thrift.TProtocol, outer bool) error {
	if _, err := in.ReadStructBegin(ctx); err != nil {
		return err
	}
	for {
		_, kind, id, err := in.ReadFieldBegin(ctx)
		known := id > 0 && int(id) < len(h.outer)
		switch {
		case err != nil:
		case kind == thrift.STOP:
			return in.ReadStructEnd(ctx)
		case kind == thrift.I32 && known:
			var number int32
			if number, err = in.ReadI32(ctx); outer {
				h.outer[id], h.given[id] = int(number), true
			} else {
				h.inner[id] = int(number)
			}
		case kind == thrift.BOOL && id == 7:
			var compressed bool
			compressed, err = in.ReadBool(ctx)
			h.uncompressed = !compressed
		case kind == thrift.STRUCT && known && outer:
			err = h.read(ctx, in, false)
		default:
			err = in.Skip(ctx, kind)
		}
		if err != nil {
			return err
		}
	}
}

func (r *pageReader) readBody(header *pageHeader, start int64) (_ []byte, err error) {
	size, levelBytes := header.outer[fieldStoredSize], 0
	if r.buffer, err = r.pool.Alloc(size + slack); err != nil {
		return nil, err
	}
	stored := r.buffer.Bytes()[:size]
	if _, err := r.file.ReadAt(stored, start); err != nil {
		return nil, err
	}
	if header.given[fieldChecksum] && crc32.ChecksumIEEE(stored) != uint32(header.outer[fieldChecksum]) {
		return nil, corrupt("a page does not match its checksum")
	}
	if header.outer[fieldType] == dataPageV2 {
		levelBytes = header.inner[5] + header.inner[6]
		if header.inner[5] < 0 || header.inner[6] < 0 || levelBytes > min(size, header.outer[fieldSize]) {
			return nil, errShortPage
		}
	}
	if r.codec == compress.Codecs.Uncompressed || header.uncompressed || levelBytes == header.outer[fieldSize] {
		return stored, nil
	}
	defer r.buffer.Release()
	if r.buffer, err = r.pool.Alloc(header.outer[fieldSize] + slack); err != nil {
		return nil, err
	}
	body := r.buffer.Bytes()[:header.outer[fieldSize]]
	copy(body, stored[:levelBytes])
	return body, decompress(r.codec, body[levelBytes:len(body):len(body)], stored[levelBytes:])
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

// decompress fills target exactly, and never allocates the size that a stream claims for itself.
func decompress(codec compress.Compression, target, stored []byte) error {
	library, err := compress.GetCodec(codec)
	if err != nil {
		return sqlerr.New(sqlerr.Unsupported, "the Parquet compression %s is not supported", codec)
	}
	var result []byte
	switch codec {
	case compress.Codecs.Zstd:
		var decoder *zstd.Decoder
		if decoder, err = zstdDecoder(); err == nil {
			result, err = decoder.DecodeAll(stored, target[:0])
		}
	case compress.Codecs.Snappy:
		if size, _ := snappy.DecodedLen(stored); size != len(target) {
			break
		}
		fallthrough
	default:
		result, err = compress.Decode(library, target, stored)
	}
	if err != nil || len(result) != len(target) || &result[0] != &target[0] {
		return corrupt("a page cannot be decompressed")
	}
	return nil
}

// split finds the levels and the values in a page.
func (r *pageReader) split(header *pageHeader, body []byte) (p page, err error) {
	p = page{count: header.inner[1], encoding: parquet.Encoding(header.inner[2]), values: body, buffer: r.buffer}
	switch header.outer[fieldType] {
	case dictionaryPage:
		p.dictionary, p.encoding = true, parquet.Encodings.Plain
	case dataPageV2:
		repeated, defined := header.inner[6], header.inner[6]+header.inner[5]
		p.encoding = parquet.Encoding(header.inner[4])
		p.repetitions, p.definitions, p.values = body[:repeated], body[repeated:defined], body[defined:]
	default:
		if r.leaf.repetition > 0 {
			p.repetitions, p.values, err = cutLevels(p.values, header.inner[4])
		}
		if r.leaf.definition > 0 && err == nil {
			p.definitions, p.values, err = cutLevels(p.values, header.inner[3])
		}
	}
	return p, err
}

func cutLevels(data []byte, encoding int) (levels, rest []byte, err error) {
	if parquet.Encoding(encoding) != parquet.Encodings.RLE {
		return nil, nil, sqlerr.New(sqlerr.Unsupported, "Parquet levels in the encoding %s are not supported", parquet.Encoding(encoding))
	}
	return cutPrefixed(data)
}

// cutPrefixed takes bytes that follow their own length.
func cutPrefixed(data []byte) (taken, rest []byte, err error) {
	if len(data) < 4 || int(binary.LittleEndian.Uint32(data)) > len(data)-4 {
		return nil, nil, errShortPage
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], nil
}
