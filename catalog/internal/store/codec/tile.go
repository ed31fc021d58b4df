package codec

import (
	"math/bits"
	"slices"
)

// TileRows is how many numbers share a frame.
const TileRows = 1 << slopeShift

const (
	slopeShift      = 10
	tileHeaderBytes = 32
	runStartsBytes  = TileRows / 8

	// A wider number could span nine bytes, so it takes a whole word.
	widestPacked = 56
)

// tile is up to TileRows numbers. Its item i is base + factor * (packed[i] + (slope * i >> slopeShift)), modulo 2^64.
// The slope does for ascending keys and offsets what deltas would, and needs no running sum.
//
// An item is a row, or else a run of equal rows. The packed items then follow a bitmap of the rows that start a run.
type tile struct {
	base, factor, slope int64
	position            int // of its data, from the start of the tiles' headers
	width               uint
	runs                int // 0 if each row is an item
}

func (t *tile) put(to []byte) {
	le.PutUint64(to, uint64(t.base))
	le.PutUint64(to[8:], uint64(t.factor))
	le.PutUint64(to[16:], uint64(t.slope))
	le.PutUint32(to[24:], uint32(t.position/8))
	le.PutUint16(to[28:], uint16(t.width))
	le.PutUint16(to[30:], uint16(t.runs))
}

func readTile(from []byte) tile {
	from = from[:tileHeaderBytes]
	return tile{
		base: int64(le.Uint64(from)), factor: int64(le.Uint64(from[8:])), slope: int64(le.Uint64(from[16:])),
		position: 8 * int(le.Uint32(from[24:])), width: uint(le.Uint16(from[28:])), runs: int(le.Uint16(from[30:])),
	}
}

// appendNumbers appends the headers of all the tiles of count numbers, and then their data. Load fills in the numbers
// from a row on.
func appendNumbers(to []byte, count int, load func(into []int64, start int)) []byte {
	start := len(to)
	to = appendZeros(to, tileHeaderBytes*ceilDiv(count, TileRows))
	buffer := make([]int64, 2*min(count, TileRows))
	for row := 0; row < count; row += TileRows {
		values, position := buffer[:min(count-row, TileRows)], len(to)-start
		load(values, row)
		var t tile
		to, t = appendTile(to, values, buffer[len(values):])
		t.position = position
		t.put(to[start+row/TileRows*tileHeaderBytes:])
	}
	return to
}

// appendTile overwrites the values, and as many spare ones.
func appendTile(to []byte, values, spare []int64) ([]byte, tile) {
	// Runs decode several times more slowly, so they must halve the size, and save this much.
	const leastSavedBitsPerRow = 4

	runs := countRuns(values)
	if runs == 1 {
		return to, tile{base: values[0], factor: 1}
	}
	if 2*runs > len(values) {
		t := frame(values)
		return appendPacked(to, values, t.width), t
	}
	starts, items := splitRuns(values, spare)
	byRow, byRun := frame(values), frame(items)
	rowBits, runBits := len(values)*int(byRow.width), 8*runStartsBytes+runs*int(byRun.width)
	if 2*runBits > rowBits || rowBits-runBits < leastSavedBitsPerRow*len(values) {
		return appendPacked(to, values, byRow.width), byRow
	}
	byRun.runs = runs
	return appendPacked(append(to, starts[:]...), items, byRun.width), byRun
}

func countRuns(values []int64) int {
	runs, previous := 1, values[0]
	for _, each := range values {
		differs := uint64(each ^ previous)
		runs, previous = runs+int((differs|-differs)>>63), each
	}
	return runs
}

func splitRuns(values, spare []int64) (starts [runStartsBytes]byte, items []int64) {
	last := 0
	starts[0], spare[0] = 1, values[0]
	for row := 1; row < len(values); row++ {
		differs := uint64(values[row] ^ values[row-1])
		isStart := (differs | -differs) >> 63
		last += int(isStart)
		spare[last] = values[row]
		starts[row>>3] |= byte(isStart) << (row & 7)
	}
	return starts, spare[:last+1]
}

// frame replaces the values by what is to be packed.
func frame(values []int64) tile {
	least, greatest := bounds(values)
	t := tile{base: least, factor: int64(subtractAndDivide(values, least))}
	span := uint64(greatest-least) / uint64(t.factor)
	t.width = uint(bits.Len64(span))
	if rise := values[len(values)-1] - values[0]; t.width > 1 && t.width < 63-slopeShift && max(rise, -rise) > int64(span/2) {
		t.tilt(values, rise<<slopeShift/int64(len(values)-1))
	}
	if t.width > widestPacked {
		t.width = 64
	}
	return t
}

func bounds(values []int64) (least, greatest int64) {
	least, greatest = values[0], values[0]
	for ; len(values) >= 2; values = values[2:] { // two at a time, which halves the chains of dependent instructions
		least, greatest = min(least, min(values[0], values[1])), max(greatest, max(values[0], values[1]))
	}
	for _, each := range values {
		least, greatest = min(least, each), max(greatest, each)
	}
	return least, greatest
}

// tilt takes a slope out of the values, if that saves a bit.
func (t *tile) tilt(values []int64, slope int64) {
	least, greatest := values[0], values[0]
	for i, each := range values {
		each -= slope * int64(i) >> slopeShift
		least, greatest = min(least, each), max(greatest, each)
	}
	if width := uint(bits.Len64(uint64(greatest - least))); width < t.width {
		t.base, t.slope, t.width = t.base+t.factor*least, slope, width
		for i := range values {
			values[i] -= slope*int64(i)>>slopeShift + least
		}
	}
}

// subtractAndDivide leaves each value's distance from the least, in units of their greatest common divisor, which it
// returns. Whole seconds in a TIMESTAMP thus cost no more than in an integer.
func subtractAndDivide(values []int64, least int64) uint64 {
	var d divisor
	for _, each := range values {
		if distance := uint64(each - least); d.quotient(distance) > d.greatestQuotient || d.value == 0 && distance > 0 {
			if d = newDivisor(gcd(d.value, distance)); d.value == 1 {
				break
			}
		}
	}
	if d.value <= 1 {
		for i := range values {
			values[i] -= least
		}
		return 1
	}
	for i, each := range values {
		values[i] = int64(d.quotient(uint64(each - least)))
	}
	return d.value
}

func gcd(a, b uint64) uint64 {
	for a != 0 {
		a, b = b%a, a
	}
	return b
}

// divisor divides its multiples by multiplying. Any other number gives more than greatestQuotient.
type divisor struct {
	value, inverse, greatestQuotient uint64
	twos                             int
}

func newDivisor(value uint64) divisor {
	twos := bits.TrailingZeros64(value)
	odd := value >> twos
	inverse := odd // right in three bits, and each of Newton's steps doubles that
	for range 5 {
		inverse *= 2 - odd*inverse
	}
	return divisor{value: value, inverse: inverse, greatestQuotient: ^uint64(0) / value, twos: twos}
}

func (d *divisor) quotient(x uint64) uint64 { return bits.RotateLeft64(x*d.inverse, -d.twos) }

// appendPacked appends whole words, least significant bit first.
func appendPacked(to []byte, values []int64, width uint) []byte {
	if width == 0 {
		return to
	}
	size := 8 * ceilDiv(len(values)*int(width), 64)
	to = slices.Grow(to, size+8)
	out := to[len(to) : len(to)+size+8]
	if width == 64 {
		for i, each := range values {
			le.PutUint64(out[8*i:], uint64(each))
		}
		return to[:len(to)+size]
	}
	var word uint64
	var filled, at uint
	put := func(number uint64, width uint) { // storing every time spares a branch that no processor could predict
		word |= number << (filled & 7)
		le.PutUint64(out[at:], word)
		filled = filled&7 + width
		word, at = word>>(filled&56), at+filled>>3
	}
	for ; 4*width <= widestPacked && len(values) >= 4; values = values[4:] {
		put(uint64(values[0]|values[1]<<(width&63)|(values[2]|values[3]<<(width&63))<<(2*width&63)), 4*width)
	}
	for ; 2*width <= widestPacked && len(values) >= 2; values = values[2:] {
		put(uint64(values[0]|values[1]<<(width&63)), 2*width)
	}
	for _, each := range values {
		put(uint64(each), width)
	}
	le.PutUint64(out[at:], word)
	return to[:len(to)+size]
}
