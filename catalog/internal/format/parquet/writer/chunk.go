package writer

import (
	"context"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

const (
	stripRows  = 2048
	stripBytes = 64 << 10

	// A page ends after the strip that brings it to either of these limits.
	pageRows  = 1 << 15
	pageBytes = 128 << 10
)

// chunk describes the pages of one leaf in one row group. Their offsets count from the first.
type chunk struct {
	pages           []pageLocation // the data pages
	dictionaryPage  bool
	distinct        int // or 0 if it is not known
	entries, nulls  int64
	bytes, stored   int64 // with the pages' headers, before and after compression
	least, greatest []byte
	exactRange      bool
	columnIndex     []byte // nil if some page has no range
	start           int64  // in the file
}

type pageLocation struct {
	offset, firstRow int64
	stored           int32
}

// chunkEncoder encodes one column chunk after another, and keeps its buffers between them.
type chunkEncoder struct {
	ctx   context.Context
	codec compress.Compression

	shredder   shredder
	dictionary dictionary
	scratch    batch.Scratch // for one strip
	strips     []strip
	codes      []uint16 // of all the chunk's values, if it has a dictionary
	levels     []uint16
	body       []byte
	compressor compressor

	inputBytes int64 // of the latest chunk
	column     *schema.Column
	chunk      chunk
	out        []byte
}

// encode appends the pages of one leaf of the pieces to out, which is empty.
func (e *chunkEncoder) encode(out []byte, column *schema.Column, path leafPath, pieces []*batch.Batch) (_ chunk, _ []byte, err error) {
	e.column, e.chunk, e.out = column, chunk{}, out
	if err := e.shred(path, pieces); err != nil {
		return chunk{}, nil, err
	}
	if e.chunk.dictionaryPage = e.buildDictionary(); e.chunk.dictionaryPage {
		if err := e.writeDictionary(); err != nil {
			return chunk{}, nil, err
		}
	}
	var ranges []pageRange
	for strips, codes, row := e.strips, e.codes, int64(0); len(strips) > 0; {
		if err := parallel.Canceled(e.ctx); err != nil {
			return chunk{}, nil, err
		}
		p := e.nextPage(strips)
		offset := len(e.out)
		if e.chunk.dictionaryPage {
			p.codes, codes = codes[:p.values], codes[p.values:]
		}
		bounds, err := e.writePage(p)
		if err != nil {
			return chunk{}, nil, err
		}
		e.chunk.pages = append(e.chunk.pages, pageLocation{int64(offset), row, int32(len(e.out) - offset)})
		e.chunk.entries, e.chunk.nulls = e.chunk.entries+int64(p.entries), e.chunk.nulls+int64(p.entries-p.values)
		ranges = append(ranges, pageRange{bounds, int64(p.entries - p.values)})
		strips, row = strips[len(p.strips):], row+int64(p.rows)
	}
	e.chunk.stored = int64(len(e.out))
	err = e.chunk.describe(column.PhysicalType(), ranges)
	return e.chunk, e.out, err
}

func (e *chunkEncoder) shred(path leafPath, pieces []*batch.Batch) (err error) {
	e.shredder.ctx, e.strips, e.inputBytes = e.ctx, e.strips[:0], 0
	e.shredder.scratch.Reset()
	for _, piece := range pieces {
		leaf := &batch.Batch{Rows: piece.Rows, Columns: []*batch.Vector{prune(piece.Columns[path[0]], path[1:])}}
		for start := 0; start < leaf.Rows; start += stripRows {
			eachPiece(leaf.Slice(start, min(start+stripRows, leaf.Rows)), stripBytes, func(rows *batch.Batch, bytes int64) {
				if e.inputBytes += bytes; err == nil {
					var next strip
					if next, err = e.shredder.strip(rows.Columns[0]); err == nil {
						next.values = asText(next.values)
					}
					e.strips = append(e.strips, next)
				}
			})
		}
		if err == nil {
			err = parallel.Canceled(e.ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// buildDictionary gives every value a code, and reports whether dictionary encoding is worth using.
func (e *chunkEncoder) buildDictionary() bool {
	values := 0
	for _, each := range e.strips {
		values += each.values.Len
	}
	if values == 0 || e.column.PhysicalType() == parquet.Types.Boolean {
		return false
	}
	e.dictionary.reset(e.strips[0].values.Type, storage(e.strips[0].values.Type, e.column.PhysicalType()), values)
	e.codes = slices.Grow(e.codes[:0], values)[:values]
	codes := e.codes
	for _, each := range e.strips {
		e.scratch.Reset()
		if !e.dictionary.encode(codes[:each.values.Len], widened(&e.scratch, each.values, e.dictionary.storage), &e.scratch) {
			return false
		}
		codes = codes[each.values.Len:]
	}
	return true
}

func (e *chunkEncoder) writeDictionary() (err error) {
	entries := e.dictionary.vector()
	if e.body, err = appendPlain(e.body[:0], entries); err != nil {
		return err
	}
	if e.chunk.distinct = entries.Len; entries.Type.IsFloat() {
		e.chunk.distinct = 0 // entries that differ in their bits may be equal
	}
	return e.appendPage(dictionaryPage, field{7, "dictionary_page_header", record{
		{1, "num_values", int32(entries.Len)},
		{2, "encoding", int32(parquet.Encodings.Plain)},
	}})
}

// page is the strips of one data page.
type page struct {
	strips                []strip
	rows, entries, values int
	codes                 []uint16
}

func (e *chunkEncoder) nextPage(strips []strip) (p page) {
	for bytes := 0; len(p.strips) < len(strips) && p.rows < pageRows && bytes < pageBytes; {
		next := strips[len(p.strips)]
		p.strips, p.rows, p.entries, p.values = strips[:len(p.strips)+1], p.rows+next.rows, p.entries+next.entries, p.values+next.values.Len
		if bytes += len(next.repetitions) / 2; e.chunk.dictionaryPage {
			bytes += next.values.Len * e.dictionary.codeBits() / 8
		} else {
			bytes += plainBytes(next.values, e.column.PhysicalType())
		}
	}
	return p
}

func (e *chunkEncoder) writePage(p page) (found bounds, err error) {
	e.body = e.body[:0]
	if greatest := e.column.MaxRepetitionLevel(); greatest > 0 {
		e.appendLevels(p, greatest, func(s strip) []uint16 { return s.repetitions })
	}
	e.appendLevels(p, e.column.MaxDefinitionLevel(), func(s strip) []uint16 { return s.definitions })
	encoding := parquet.Encodings.Plain
	if e.chunk.dictionaryPage {
		encoding = parquet.Encodings.RLEDict
		found, err = e.appendCodes(p.codes)
	} else {
		found, err = e.appendValues(p.strips)
	}
	if err != nil {
		return bounds{}, err
	}
	return found, e.appendPage(dataPage, field{5, "data_page_header", record{
		{1, "num_values", int32(p.entries)},
		{2, "encoding", int32(encoding)},
		{3, "definition_level_encoding", int32(parquet.Encodings.RLE)},
		{4, "repetition_level_encoding", int32(parquet.Encodings.RLE)},
	}})
}

// appendLevels writes a page's levels, prefixed by their length. A strip with nil levels has the greatest level in
// every entry.
func (e *chunkEncoder) appendLevels(p page, greatest int16, of func(strip) []uint16) {
	start, width := len(e.body), bits.Len(uint(greatest))
	e.body = append(e.body, 0, 0, 0, 0)
	if slices.ContainsFunc(p.strips, func(s strip) bool { return of(s) != nil }) {
		e.levels = e.levels[:0]
		for _, each := range p.strips {
			e.levels = append(e.levels, of(each)...)
			for range each.entries - len(of(each)) {
				e.levels = append(e.levels, uint16(greatest))
			}
		}
		e.body = appendRuns(e.body, e.levels, width)
	} else {
		e.body = appendRepeated(e.body, uint16(greatest), p.entries, width)
	}
	binary.LittleEndian.PutUint32(e.body[start:], uint32(len(e.body)-start-4))
}

func (e *chunkEncoder) appendCodes(codes []uint16) (found bounds, err error) {
	width := e.dictionary.codeBits()
	e.body = appendRuns(append(e.body, byte(width)), codes, width)
	e.scratch.Reset()
	used, err := e.dictionary.used(&e.scratch, codes)
	if err == nil {
		found.include(used)
	}
	return found, err
}

func (e *chunkEncoder) appendValues(strips []strip) (found bounds, err error) {
	start := len(e.body)
	for _, each := range strips {
		e.scratch.Reset()
		values, err := batch.Plain(&e.scratch, each.values)
		if err != nil {
			return bounds{}, err
		}
		values = widened(&e.scratch, values, storage(values.Type, e.column.PhysicalType()))
		if e.body, err = appendPlain(e.body, values); err != nil {
			return bounds{}, err
		}
		found.include(values)
	}
	if e.column.PhysicalType() == parquet.Types.Boolean {
		e.body = e.body[:start+packBooleans(e.body[start:])]
	}
	return found, nil
}

// Page types.
const (
	dataPage       = 0
	dictionaryPage = 2
)

// appendPage compresses the body, and puts it after its header.
func (e *chunkEncoder) appendPage(kind int32, details field) (err error) {
	// No codec makes its input a quarter larger, so the compressed size fits 32 bits too.
	if len(e.body) > math.MaxInt32/5*4 {
		return sqlerr.New(sqlerr.Data, "Parquet cannot hold a value of %d bytes in the column %s", len(e.body), e.column.Path())
	}
	stored, err := e.compressor.compress(e.codec, e.body)
	if err != nil {
		return err
	}
	start := len(e.out)
	e.out, err = appendThrift(e.out, record{
		{1, "type", kind},
		{2, "uncompressed_page_size", int32(len(e.body))},
		{3, "compressed_page_size", int32(len(stored))},
		details,
	})
	e.chunk.bytes += int64(len(e.out) - start + len(e.body))
	e.out = append(e.out, stored...)
	return err
}
