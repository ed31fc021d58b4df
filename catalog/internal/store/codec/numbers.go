package codec

import "github.com/gsql/gsql/internal/data/batch"

type integer interface{ int8 | int16 | int32 | int64 }

// numbers is what appendNumbers wrote, and the rest of its chunk.
type numbers []byte

// holds reports whether count numbers can be decoded without leaving the chunk.
func (n numbers) holds(count int) bool {
	if tileHeaderBytes*ceilDiv(count, TileRows)+slack > len(n) {
		return false
	}
	for row := 0; row < count; row += TileRows {
		t, rows := n.tile(row), min(count-row, TileRows)
		items, start := rows, t.position
		if t.runs > 0 {
			items, start = t.runs, start+runStartsBytes
		}
		if t.width > widestPacked && t.width != 64 || start+ceilDiv(items*int(t.width), 8)+slack > len(n) {
			return false
		}
		if t.runs > 0 && (n[t.position]&1 == 0 || batch.CountBits(n[t.position:], 0, rows) != t.runs) {
			return false
		}
	}
	return true
}

func (n numbers) tile(row int) tile { return readTile(n[row/TileRows*tileHeaderBytes:]) }

func (n numbers) at(row int) int64 {
	var one [1]int64
	unpack(one[:], n, row)
	return one[0]
}

// unpack decodes numbers from a row on, keeping their low bits. It returns the greatest of their low 32 bits, unless T
// is wider than that.
func unpack[T integer](into []T, n numbers, row int) (greatest uint32) {
	for len(into) > 0 {
		t, first := n.tile(row), row%TileRows
		count := min(len(into), TileRows-first)
		if t.runs == 0 {
			greatest = max(greatest, unpackItems(into[:count], &t, n[t.position:], first))
		} else {
			greatest = max(greatest, unpackRuns(into[:count], &t, n[t.position:], first))
		}
		into, row = into[count:], row+count
	}
	return greatest
}

func unpackRuns[T integer](into []T, t *tile, data []byte, first int) uint32 {
	var items [TileRows]T
	greatest := unpackItems(items[:t.runs], t, data[runStartsBytes:], 0)
	item := uint(batch.CountBits(data, 0, first) - 1)
	for len(into) > 0 {
		starts, count := le.Uint64(data[first/64*8:])>>(first%64), min(len(into), 64-first%64)
		for i := range into[:count] {
			item, starts = item+uint(starts&1), starts>>1
			into[i] = items[item%TileRows]
		}
		into, first = into[count:], first+count
	}
	return greatest
}

// unpackItems decodes a tile's items from the first on. Eight packed items start on a byte, where the fast loop must.
func unpackItems[T integer](into []T, t *tile, packed []byte, first int) uint32 {
	lead := min(-first&7, len(into))
	done, greatest := unpackEights(into[lead:], t, packed, first+lead)
	done += lead
	return max(greatest, unpackEach(into[:lead], t, packed, first), unpackEach(into[done:], t, packed, first+done))
}

func unpackEach[T integer](into []T, t *tile, packed []byte, first int) (greatest uint32) {
	base, factor, slope, width := t.base, t.factor, t.slope, t.width
	mask, bit, rise := uint64(1)<<width-1, uint(first)*width, slope*int64(first)
	for i := range into {
		number := base + factor*(int64(le.Uint64(packed[bit>>3:])>>(bit&7)&mask)+rise>>slopeShift)
		into[i], greatest = T(number), max(greatest, uint32(number))
		bit, rise = bit+width, rise+slope
	}
	return greatest
}
