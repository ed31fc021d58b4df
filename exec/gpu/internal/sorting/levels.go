package sorting

import (
	"math/bits"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/sys/mem"
)

// level is one round of radix sorting: the rows that earlier rounds left tied, and the position in the keys
// (field and depth) up to which they are tied. Rows that are tied with each other form a segment.
type level struct {
	list  fieldList
	field int
	depth int // bits of a code, or bytes of a string

	rows   mem.Span // these two may be absent for 0, 1, 2 and so on
	places mem.Span // of each row in the whole order

	// The rows that go on, as Chosen in sort.cu lists them.
	chosen, segmentStarts, segmentsBefore mem.Span
	count, segments                       int
}

// sort orders the listed rows, or all of them if the list is absent.
func (o *Order) sort(q *device.Queue, list fieldList, rows mem.Span) {
	if o.count <= q.Info().MergedRows {
		o.Rows = mergeSort(q, list, rows, o.count)
		return
	}
	// Each level's memory must last until the next has read it.
	current, previous := q.Scope(), q.Scope()
	defer current.Close()
	defer previous.Close()
	l := &level{list: list, rows: rows, count: o.count, segments: 1}
	for first := true; l.count > 0 && q.Err() == nil; first = false {
		current, previous = previous, current
		current.Close()
		pieces, ends := l.nextPieces(current)
		if len(pieces) > 0 {
			sorted := radixSort(current, l.pack(current, pieces))
			l.rows, l.chosen = sorted.rows, mem.Span{}
			if first {
				o.packed, o.ends = sorted, ends
				q.Keep(sorted.keys)
			}
			if l.field < len(list.fields) {
				o.allocate(q)
				l.finishShortSegments(current, sorted, o.Rows)
				continue
			}
			if first {
				o.Rows = q.Keep(sorted.rows)
				return
			}
		}
		o.allocate(q)
		abi.PlaceRows.LaunchOver(q, l.count,
			abi.PlaceParams{Rows: l.rows.Address(), Indexes: l.chosen.Address(), Places: l.places.Address(), Count: l.count, Order: o.Rows.Address()})
		return
	}
}

func (o *Order) allocate(q *device.Queue) {
	if o.Rows.Len() == 0 {
		o.Rows = q.Alloc(4 * o.count)
	}
}

func (l *level) chosenRows() abi.Chosen {
	return abi.Chosen{Indexes: l.chosen.Address(), SegmentStarts: l.segmentStarts.Address(), SegmentsBefore: l.segmentsBefore.Address()}
}

func (l *level) segmentBits() int { return bits.Len(uint(l.segments - 1)) }

// nextPieces takes the next bits of the keys, as many as fit in 64 beside the segment's number, and advances the
// level past them. For each leading field that was taken whole, ends has the number of bits used up to its end.
func (l *level) nextPieces(q *device.Queue) (pieces []abi.KeyPiece, ends []int) {
	room := 64 - l.segmentBits()
	for l.field < len(l.list.fields) && room > 0 {
		f := l.list.fields[l.field]
		if f.Kind != abi.FieldText {
			taken := min(f.bits-l.depth, room)
			l.depth, room = l.depth+taken, room-taken
			pieces = append(pieces, abi.KeyPiece{Field: f.Field, Below: f.bits - l.depth, Bits: taken})
			if l.depth < f.bits {
				break
			}
			if len(ends) == l.field {
				ends = append(ends, 64-room)
			}
		} else if room < 8+abi.SortLengthBits {
			break
		} else if l.skipSharedBytes(q) {
			// Later fields must wait, as they may only order strings that have ended.
			bytes := (room - abi.SortLengthBits) / 8
			pieces = append(pieces, abi.KeyPiece{Field: f.Field, Below: l.depth, Bits: 8*bytes + abi.SortLengthBits})
			l.depth += bytes
			break
		}
		l.field, l.depth = l.field+1, 0
	}
	return pieces, ends
}

// skipSharedBytes moves to the first byte at which a segment's strings differ, if any do.
func (l *level) skipSharedBytes(q *device.Queue) (differ bool) {
	found := q.Zeroed(8)
	abi.FindFirstDifference.LaunchOver(q, l.count, abi.DifferenceParams{
		Field: l.list.from(l.field).First, Chosen: l.chosenRows(), Count: l.count, Rows: l.rows.Address(), Depth: l.depth, InvertedLeast: found.Address(),
	})
	inverted, _ := device.Words(q, found) // the queue keeps the error
	if inverted[0] != 0 {
		l.depth = int(^inverted[0])
	}
	return inverted[0] != 0
}

// pack builds the radix sort's input: for each chosen row, one key made of its segment's number and the pieces.
// The level keeps only the chosen rows from here on.
func (l *level) pack(q *device.Queue, pieces []abi.KeyPiece) pairs {
	packed := pairs{rows: l.rows, count: l.count, bits: l.segmentBits()}
	for _, each := range pieces {
		packed.bits += each.Bits
	}
	packed.keys = q.Alloc(keyWidth(packed.bits) * l.count)
	var chosenRows, chosenPlaces mem.Span
	if l.chosen.Len() > 0 {
		chosenRows, chosenPlaces = q.Alloc(4*l.count), q.Alloc(4*l.count)
		packed.rows = chosenRows
	}
	abi.PackKeys.LaunchOver(q, (l.count+3)/4, abi.PackParams{
		Pieces: q.Put(mem.Of(pieces).Bytes()).Address(), PieceCount: len(pieces), Chosen: l.chosenRows(), Count: l.count,
		Rows: l.rows.Address(), Places: l.places.Address(), Keys: packed.keys.Address(), KeyWidth: keyWidth(packed.bits),
		ChosenRows: chosenRows.Address(), ChosenPlaces: chosenPlaces.Address(),
	})
	l.places = chosenPlaces
	return packed
}

// finishShortSegments sorts each short segment by comparing its rows, and writes them to their final places in
// order. The rows of long segments become the chosen ones for the next level.
func (l *level) finishShortSegments(q *device.Queue, sorted pairs, order mem.Span) {
	starts := markStarts(q, sorted, 0, abi.Fields{})
	bytes := batch.BitmapBytes(l.count)
	inLong, startCounts := q.Alloc(bytes), q.Alloc(bytes)
	l.segmentStarts = q.Alloc(bytes)
	abi.FinishShortSegments.LaunchOver(q, l.count, abi.ShortSegmentParams{
		Rest: l.list.from(l.field), Rows: l.rows.Address(), Places: l.places.Address(), Starts: starts.Address(), Count: l.count,
		Order: order.Address(), InLong: inLong.Address(), LongStarts: l.segmentStarts.Address(), LongStartCounts: startCounts.Address(),
	})
	var segments int64
	l.segmentsBefore, segments = columns.Offsets(q, startCounts, bytes/4)
	if l.segments = int(segments); segments == 0 {
		l.count = 0
		return
	}
	l.chosen, l.count = columns.SelectBits(q, inLong, l.count)
}
