package parquet

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/pages"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// order says which of a leaf's statistics have a meaning that gsql knows.
type order uint8

const (
	unknownOrder order = iota
	legacyOrder        // only the old fields, which compare values as signed
	typeOrder          // min_value, max_value and the column index too
)

// orderOf reads column_orders, without which the format leaves min_value and max_value undefined.
func orderOf(meta *metadata.FileMetaData, leaf int, unknownType bool) order {
	switch declared := meta.ColumnOrders; {
	case unknownType:
		return unknownOrder
	case leaf >= len(declared):
		return legacyOrder
	case declared[leaf].IsSetTYPE_ORDER() || declared[leaf].IsSetIEEE_754_TOTAL_ORDER():
		return typeOrder
	}
	return unknownOrder
}

func (f *file) Claims(segment, ordinal int) plan.Stats {
	column, group := f.columns[ordinal], &f.groups[segment]
	stats := column.claims(group)
	stats.Bytes, stats.FileBytes = group.chunkBytes(column)
	if !column.decodesOnDevice() || deviceCodec(compress.Compression(group.chunks[column.index].codec)) == pages.OnHost {
		stats.CoreBytes = stats.Bytes
	}
	return stats
}

// claims returns the footer's statistics for a column in a row group. They are unchecked.
func (n *node) claims(group *rowGroup) plan.Stats {
	if n.t.IsNested() {
		return plan.Stats{NullsUnknown: true}
	}
	chunk := &group.chunks[n.index]
	stats := plan.Stats{Nulls: chunk.nulls, NullsUnknown: !chunk.countsNulls && n.definition > 0}
	if chunk.distinct < group.rows/8 { // otherwise the whole column may have far more distinct values than one chunk
		stats.Distinct = float64(chunk.distinct)
	}
	low, high := chunk.least, chunk.greatest
	if (low == nil || high == nil) && !n.unsigned && n.storage() != types.Bytes {
		low, high = chunk.legacyLeast, chunk.legacyGreatest
	}
	n.claimRange(&stats, low, high)
	return stats
}

// claimRange sets the range in stats from a stored min and max, if they are usable.
func (n *node) claimRange(stats *plan.Stats, low, high []byte) {
	if n.physical == parquet.Types.Int96 || n.t.ID == types.IntervalID { // which have no order
		return
	}
	if n.conversion == fromWideDecimal && n.t.IsText() { // the order is that of the numbers
		return
	}
	least, hasLeast := n.bound(low)
	greatest, hasGreatest := n.bound(high)
	if !hasLeast || !hasGreatest || math.IsNaN(least.Float) || math.IsNaN(greatest.Float) || n.zone != nil && mayBeRebased(least.Int.Int64()) {
		return
	}
	if n.t.IsFloat() { // writers do not tell the zeros apart
		if least.Float == 0 {
			least.Float = math.Copysign(0, -1)
		}
		if greatest.Float == 0 {
			greatest.Float = 0
		}
	}
	stats.HasRange, stats.Min, stats.Max = value.Compare(least, greatest) <= 0, least, greatest
}

func (n *node) bound(encoded []byte) (value.Value, bool) {
	if encoded == nil || n.width > 0 && len(encoded) != n.width {
		return value.Value{}, false
	}
	if n.conversion == asStored && (n.physical == parquet.Types.Int32 || n.physical == parquet.Types.Int64) { // most are, and this is quicker
		number := int64(int32(binary.LittleEndian.Uint32(encoded)))
		if n.width == 8 {
			number = int64(binary.LittleEndian.Uint64(encoded))
		}
		least, greatest := n.t.ValidRange()
		bound := value.Int(n.t, number)
		return bound, !bound.Int.Less(least) && !greatest.Less(bound.Int)
	}
	var heap batch.Scratch
	aligned := batch.Temporary[byte](&heap, len(encoded))
	copy(aligned, encoded)
	stored := &batch.Vector{Storage: n.storage(), Len: 1, Values: mem.Of(aligned), Offsets: mem.Of([]int64{0, int64(len(encoded))})}
	decoded, err := n.interpret(&heap, stored)
	if err != nil {
		return value.Value{}, false
	}
	return decoded.Value(0), true
}
