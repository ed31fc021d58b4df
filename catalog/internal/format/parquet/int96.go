package parquet

import (
	"context"
	"encoding/binary"
	"errors"
	"io"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

var errInt96Nanos = errors.New("an INT96 timestamp has nanoseconds, which TIMESTAMP would lose; read the file with the option int96_as = 'timestamp_ns'")

const julianDayOfEpoch = 2440588

// readInt96 refuses what the result's type cannot hold. INT96 has the range of TIMESTAMP and the precision of
// TIMESTAMP_NS, and a file does not say which of them it uses.
func readInt96(result, stored *batch.Vector) error {
	values := batch.Values[int64](result)
	for row := range values {
		each := stored.Bytes(row)
		days, nanos := int64(int32(binary.LittleEndian.Uint32(each[8:])))-julianDayOfEpoch, int64(binary.LittleEndian.Uint64(each))
		if result.Type.IsNanos() {
			sum := int128.Mul64(days, result.Type.TicksPerDay()).Add(int128.From(nanos))
			if values[row] = sum.Int64(); !sum.IsInt64() {
				return errors.New("an INT96 timestamp lies outside the years 1677 to 2262 of TIMESTAMP_NS")
			}
		} else if nanos%1000 != 0 {
			return errInt96Nanos
		} else {
			// This overflows on purpose: Spark overflows in the same way when it writes late dates, and the two cancel out.
			values[row] = days*types.MicrosPerDay + nanos/1000
		}
	}
	return nil
}

// findNanos makes a TIMESTAMP_NS of each INT96 column whose first page shows that it needs one. Any other fault of that
// page is left to a query that reads it.
func (f *file) findNanos(ctx context.Context, pool *mem.Pool, opened *io.SectionReader) {
	for i, column := range f.columns {
		if column.conversion != fromInt96 || len(f.groups) == 0 {
			continue
		}
		reader := groupReader{file: opened, pool: pool, group: &f.groups[0]}.leaf(column)
		first, err := reader.nextData(ctx)
		if err == nil && !isCoded(first.encoding) {
			var values *batch.Vector
			values, err = column.decode(pool, first, len(first.values)/column.width, nil)
			values.Release()
		}
		if reader.close(); errors.Is(err, errInt96Nanos) {
			column.t, column.conversion, f.fields[i].Type = types.TimestampNS, fromInt96Nanos, types.TimestampNS
		}
	}
}
