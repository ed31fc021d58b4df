package parquet

import (
	"context"
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/thrift/lib/go/thrift"
	"github.com/cespare/xxhash/v2"

	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
)

const (
	bloomHeaderBytes = 64 // more than any header that gsql understands
	bloomBlockBytes  = 32

	// Each value costs a read, and with more values than this, one is almost sure to be a false positive.
	maxBloomValues = 1000
)

// The format's multipliers, each of which picks a value's bit in one word of its block.
var bloomSalts = [...]uint32{0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31}

// bloomExcludes reports whether a flat column's Bloom filter shows that it holds none of the values. One that
// cannot be read shows nothing.
func (g groupReader) bloomExcludes(ctx context.Context, leaf *node, values []value.Value) bool {
	offset := g.group.chunks[leaf.index].bloomOffset
	if offset <= 0 || len(values) == 0 || len(values) > maxBloomValues {
		return false
	}
	start, blocks := g.bloomBlocks(ctx, offset)
	if blocks == 0 {
		return false
	}
	for _, each := range values {
		forms := leaf.storedForms(each)
		if forms == nil {
			return false
		}
		for _, form := range forms {
			if g.bloomMayHold(start, blocks, xxhash.Sum64(form)) {
				return false
			}
		}
	}
	return true
}

// bloomBlocks reads a BloomFilterHeader. It returns no blocks unless the filter is split-block, uses xxHash and is
// uncompressed.
func (g groupReader) bloomBlocks(ctx context.Context, offset int64) (start int64, blocks uint64) {
	const fieldNumBytes, fieldAlgorithm, fieldHash, fieldCompression = 1, 2, 3, 4
	const usualChoice = 1 // the first member of the header's unions for algorithm, hash and compression
	in, unread := g.thriftAt(extent{offset, bloomHeaderBytes})
	start = offset + int64(unread.Len())
	var size int32
	var usual [fieldCompression + 1]bool
	err := readStruct(ctx, in, func(id int16, kind thrift.TType) (err error) {
		switch {
		case id == fieldNumBytes && kind == thrift.I32:
			size, err = in.ReadI32(ctx)
			return err
		case id >= fieldAlgorithm && id <= fieldCompression && kind == thrift.STRUCT:
			return readStruct(ctx, in, func(choice int16, kind thrift.TType) error {
				usual[id] = choice == usualChoice
				return in.Skip(ctx, kind)
			})
		}
		return in.Skip(ctx, kind)
	})
	start -= int64(unread.Len())
	if err != nil || !usual[fieldAlgorithm] || !usual[fieldHash] || !usual[fieldCompression] ||
		size <= 0 || size%bloomBlockBytes != 0 || start+int64(size) > g.file.Size() {
		return 0, 0
	}
	return start, uint64(size / bloomBlockBytes)
}

func (g groupReader) bloomMayHold(start int64, blocks, hash uint64) bool {
	var block [bloomBlockBytes]byte
	if _, err := g.file.ReadAt(block[:], start+bloomBlockBytes*int64(hash>>32*blocks>>32)); err != nil {
		return true
	}
	for i, salt := range bloomSalts {
		if binary.LittleEndian.Uint32(block[4*i:])>>(uint32(hash)*salt>>27)&1 == 0 {
			return false
		}
	}
	return true
}

// storedForms lists the bytes that a writer may have hashed for a value, or gives nil if it cannot tell.
func (n *node) storedForms(v value.Value) [][]byte {
	plain := func(bits uint64) []byte { return binary.LittleEndian.AppendUint64(nil, bits)[:n.width] }
	switch n.conversion {
	case asStored, toSmallInteger, fromUnsigned32, fromUnsigned64:
	case fromUUID:
		id := text.UUIDBytes(v.Int)
		return [][]byte{id[:]}
	default:
		return nil
	}
	switch {
	case v.Null || n.physical == parquet.Types.Boolean || math.IsNaN(v.Float):
		return nil
	case n.storage() == types.Bytes:
		return [][]byte{[]byte(v.Str)}
	case !n.t.IsFloat():
		return [][]byte{plain(v.Int.Lo)}
	case v.Float == 0:
		return [][]byte{plain(0), plain(1 << (8*n.width - 1))}
	case n.physical == parquet.Types.Float:
		return [][]byte{plain(uint64(math.Float32bits(float32(v.Float))))}
	}
	return [][]byte{plain(math.Float64bits(v.Float))}
}
