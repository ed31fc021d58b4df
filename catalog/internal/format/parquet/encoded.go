package parquet

import (
	"cmp"
	"context"
	"hash/crc32"
	"io"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/pages"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

// deviceConversions lists the conversions that the GPU can do. Decimals of over 38 digits and the hybrid calendar are
// left to the CPU.
var deviceConversions = map[conversion]pages.Conversion{
	asStored: pages.AsStored, toSmallInteger: pages.AsStored, fromUnsigned32: pages.Unsigned, fromUnsigned64: pages.Unsigned,
	fromMillis: pages.Millis, fromInt96: pages.Int96, fromInt96Nanos: pages.Int96Nanos, fromFloat16: pages.Half,
	fromInterval: pages.Interval, fromUUID: pages.UUID, fromBigEndian: pages.BigEndian,
}

func (n *node) decodesOnDevice() bool {
	_, converts := deviceConversions[n.conversion]
	return converts && !n.t.IsNested() && n.t.ID != types.JSONID // which only the CPU validates
}

// mostPageBytes keeps positions within a page, and sums of two, within 32 bits.
const mostPageBytes = 1<<29 - 1

// Pages reads only the pages' headers.
func (f *file) Pages(ctx context.Context, from *access.File, segment int, ordinals []int) ([]*pages.Chunk, error) {
	opened, err := from.OpenRanges(ctx)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	group, chunks := &f.groups[segment], make([]*pages.Chunk, len(ordinals))
	f.prefetch(ctx, from, groupReader{file: opened.SectionReader, group: group}, ordinals, []rowRange{{0, group.rows}})
	for i, ordinal := range ordinals {
		leaf := f.columns[ordinal]
		if !leaf.decodesOnDevice() {
			continue
		}
		if listed, sound := listPages(ctx, opened.SectionReader, group, leaf); sound {
			chunks[i] = encodedChunk(from, group, leaf, listed)
		}
	}
	if from.Prefetches() { // a failure to fetch is no reason to try on the CPU
		err = from.Unchanged()
	}
	return chunks, cmp.Or(parallel.Canceled(ctx), err)
}

func encodedChunk(from *access.File, group *rowGroup, leaf *node, listed []pages.Page) *pages.Chunk {
	codec := compress.Compression(group.chunks[leaf.index].codec)
	chunk := &pages.Chunk{Codec: deviceCodec(codec), Form: leaf.form(), Pages: listed}
	chunk.Expand = func(page *pages.Page, body, stored []byte) error {
		if page.HasChecksum && crc32.ChecksumIEEE(stored) != page.Checksum {
			return errChecksum
		}
		if !page.Compressed {
			copy(body, stored)
			return nil
		}
		copy(body, stored[:page.RawBytes])
		return leaf.decompress(codec, body[page.RawBytes:len(body):len(body)], stored[page.RawBytes:])
	}
	chunk.Dictionary = func(ctx context.Context, pool *mem.Pool) (*batch.Vector, error) {
		return readDictionary(ctx, from, groupReader{pool: pool, group: group}, leaf)
	}
	return chunk
}

func readDictionary(ctx context.Context, from *access.File, group groupReader, leaf *node) (*batch.Vector, error) {
	opened, err := from.OpenRanges(ctx)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	group.file = opened.SectionReader
	reader := group.leaf(leaf)
	defer reader.close()
	first, err := reader.next(ctx)
	if err != nil {
		return nil, err
	}
	return leaf.decode(group.pool, first, first.count, nil)
}

func deviceCodec(codec compress.Compression) pages.Codec {
	switch codec {
	case compress.Codecs.Uncompressed:
		return pages.Uncompressed
	case compress.Codecs.Snappy:
		return pages.Snappy
	case compress.Codecs.Lz4Raw:
		return pages.LZ4
	}
	return pages.OnHost
}

func (n *node) form() pages.Form {
	form := pages.Form{Width: max(n.width, 0), Boolean: n.physical == parquet.Types.Boolean, Conversion: deviceConversions[n.conversion]}
	switch n.t.ID {
	case types.BlobID:
		form.Conversion = pages.Blob
	case types.VarcharID:
		form.Conversion = pages.Text
	}
	return form
}

// listPages reads the page headers of a chunk. Sound is false if anything is damaged or unusual; the CPU then reads the
// chunk, and reports any error.
func listPages(ctx context.Context, file *io.SectionReader, group *rowGroup, leaf *node) (listed []pages.Page, sound bool) {
	chunk := &group.chunks[leaf.index]
	for position, left := chunk.start, group.rows; left > 0; {
		header, err := readHeader(ctx, file, position)
		if err != nil || ctx.Err() != nil || !header.holdsValues() {
			return nil, false
		}
		position = header.end()
		page, ok := leaf.describe(&header, compress.Compression(chunk.codec))
		hasDictionary := len(listed) > 0 && listed[0].IsDictionary
		if !ok || page.IsDictionary && len(listed) > 0 || page.Encoding == pages.Indexes && !hasDictionary {
			return nil, false
		}
		if listed = append(listed, page); page.IsDictionary {
			continue
		}
		if left -= int64(page.Count); left < 0 {
			return nil, false
		}
	}
	return listed, true
}

// mostExpansion is a compression ratio that Snappy and LZ4 cannot reach. A page that claims more is refused, since the
// device would allocate the size that it claims.
const mostExpansion = 256

func (n *node) describe(header *pageHeader, codec compress.Compression) (page pages.Page, ok bool) {
	levelBytes, err := header.levelBytes()
	page = pages.Page{
		Offset: header.body, StoredBytes: header.storedSize, Bytes: header.storedSize, Count: header.count,
		RawBytes: levelBytes, LevelsStart: header.repetitionBytes,
		Checksum: header.checksum, HasChecksum: header.hasChecksum,
		Compressed: header.isCompressed(codec), IsDictionary: header.kind == dictionaryPage,
	}
	if page.Compressed {
		page.Bytes = header.size
	}
	if err != nil || max(page.Bytes, page.StoredBytes) > mostPageBytes || deviceCodec(codec) != pages.OnHost && page.Bytes/mostExpansion > page.StoredBytes {
		return page, false
	}
	switch {
	case page.IsDictionary && page.Count > 8*page.Bytes:
		return page, false
	case page.IsDictionary || n.definition == 0:
	case header.kind == dataPageV2:
		page.Levels = pages.LeadingLevels
	case header.definitionEncoding == parquet.Encodings.RLE:
		page.Levels = pages.PrefixedLevels
	default:
		return page, false
	}
	page.Encoding, ok = n.deviceEncoding(header.encoding)
	return page, ok
}

func (n *node) deviceEncoding(encoding parquet.Encoding) (_ pages.Encoding, applies bool) {
	storage, boolean := n.storage(), n.physical == parquet.Types.Boolean
	switch is := &parquet.Encodings; encoding {
	case is.Plain:
		return pages.Plain, n.width > 0 || n.physical == parquet.Types.ByteArray
	case is.RLEDict, is.PlainDict:
		return pages.Indexes, true
	case is.RLE:
		return pages.Runs, boolean
	case is.DeltaBinaryPacked:
		return pages.DeltaBinaryPacked, storage == types.Int32 || storage == types.Int64
	case is.DeltaLengthByteArray:
		return pages.DeltaLengthByteArray, storage == types.Bytes
	case is.DeltaByteArray:
		return pages.DeltaByteArray, storage == types.Bytes
	case is.ByteStreamSplit:
		return pages.ByteStreamSplit, n.width > 0 && !boolean
	}
	return 0, false
}
