package codec

import (
	"math"
	"unsafe"

	"golang.org/x/sys/cpu"
)

const (
	widestInLane   = 25      // a wider item may span five bytes
	steepestInLane = 1 << 20 // times TileRows, it still fits 31 bits
)

// laneTable tells each of eight 32-bit lanes where its item lies. The upper four load from the fifth item's first byte.
type laneTable struct {
	bytes  [32]uint8
	shifts [8]uint32
	mask   uint64
	width  uint64
}

var laneTables = func() (tables [widestInLane + 1]laneTable) {
	for width := range tables {
		table := &tables[width]
		table.mask, table.width = 1<<width-1, uint64(width)
		for i := range table.bytes {
			bit := i/4%4*width + i/16*(4*width%8)
			table.bytes[i], table.shifts[i/4] = uint8(bit/8+i%4), uint32(bit%8)
		}
	}
	return tables
}()

// unpackEights decodes as many whole eights as it can with AVX2. The first item is a multiple of eight.
func unpackEights[T integer](into []T, t *tile, packed []byte, first int) (done int, greatest uint32) {
	done, size := len(into)&^7, int(unsafe.Sizeof(T(0)))
	if done == 0 || !cpu.X86.HasAVX2 || t.width > widestInLane || t.slope < -steepestInLane || t.slope > steepestInLane ||
		size == 8 && uint64(t.factor) > math.MaxInt32 {
		return 0, 0
	}
	packed = packed[first/8*int(t.width):][:done/8*int(t.width)+slack]
	return done, unpackAVX2(unsafe.Pointer(&into[0]), size, done, &packed[0], &laneTables[t.width], t.base, t.factor, t.slope, first)
}

//go:noescape
func unpackAVX2(into unsafe.Pointer, size, count int, packed *byte, lanes *laneTable, base, factor, slope int64, first int) uint32
