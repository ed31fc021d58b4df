package columns

import (
	"math/bits"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/sys/mem"
)

// copyRule chooses how to copy the pieces that need no conversion. The driver's memcpy costs a call for each
// piece; the copy_pieces kernel costs one upload and one launch for them all. The fields say when to use memcpy.
type copyRule struct {
	fewPieces  int // for all pieces, if there are at most this many and none needs the kernel
	largeBytes int // otherwise, for pieces of at least this size
}

// plainCopies is the threshold. BenchmarkConcat times both sides of it: on an H100 the fused kernel
// wins from 4 small pieces on, and still for pieces of 16 MiB, and the two are level at 512 MiB.
var plainCopies = copyRule{fewPieces: 2, largeBytes: 256 << 20}

// pieces collects copies, to run them together.
type pieces struct {
	q        *device.Queue
	fused    []abi.CopyPiece
	tiles    int
	verbatim [][2]mem.Span // to and from
}

func (p *pieces) fuse(one abi.CopyPiece, units int) {
	one.FirstTile = p.tiles
	p.fused = append(p.fused, one)
	p.tiles += ceilDiv(units, abi.ConcatTileSize)
}

// addValues copies count values between the starts of two spans. Integers may widen, and gain an addend.
func (p *pieces) addValues(to mem.Span, toWidth int, from mem.Span, fromWidth, count int, addend int64) {
	switch {
	case count == 0:
	case toWidth == fromWidth && addend == 0:
		p.verbatim = append(p.verbatim, [2]mem.Span{to, from.Slice(0, count*fromWidth)})
	default:
		p.fuse(abi.CopyPiece{
			From: from.Address(), To: to.Address(), Count: count,
			FromWidth: fromWidth, ToWidth: toWidth, Addend: int(addend),
		}, count)
	}
}

// addValidity copies v's validity into a zeroed bitmap, from bit at on.
func (p *pieces) addValidity(to mem.Span, at int, v *batch.Vector) {
	p.fuse(abi.CopyPiece{From: ValidityOf(v).Bitmap, To: to.Address(), Count: v.Len, FromBit: v.ValidityOffset, ToBit: at},
		ceilDiv(at%32+v.Len, 32))
}

func (p *pieces) run() {
	few := len(p.fused) == 0 && len(p.verbatim) <= plainCopies.fewPieces
	for _, each := range p.verbatim {
		to, from := each[0], each[1]
		if few || from.Len() >= plainCopies.largeBytes {
			p.q.Copy(to, from)
			continue
		}
		width := 1 << bits.TrailingZeros64(to.Address()|from.Address()|uint64(from.Len())|16)
		count := from.Len() / width
		p.fuse(abi.CopyPiece{From: from.Address(), To: to.Address(), Count: count, FromWidth: width, ToWidth: width}, count)
	}
	if len(p.fused) > 0 {
		scratch := p.q.Scope()
		defer scratch.Close()
		table := scratch.Put(mem.Of(p.fused).Bytes())
		abi.CopyPieces.Launch(p.q, device.Grid{Blocks: p.tiles, Threads: abi.ConcatThreads}, abi.CopyPiecesParams{Pieces: table.Address(), PieceCount: len(p.fused)})
	}
	*p = pieces{q: p.q}
}
