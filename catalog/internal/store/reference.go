package store

import (
	"encoding/binary"
	"math"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// flagsOf lists a reference's flags, from its lowest bit up.
func flagsOf(s *plan.Stats) []*bool {
	return []*bool{&s.HasRange, &s.Ascending, &s.Unique, &s.NoNegativeZero, &s.Dictionary}
}

// AppendRef appends all that Folder.Chunk needs but the type. The caller must guard it with a checksum.
func (c *Chunk) AppendRef(to []byte) []byte {
	stats, flags := c.Stats(), uint64(0)
	for bit, flag := range flagsOf(stats) {
		if *flag {
			flags |= 1 << bit
		}
	}
	to = appendExtent(appendNumbers(to, uint64(c.file), flags, uint64(stats.Nulls), uint64(stats.Bytes)), c.extent)
	if stats.Dictionary {
		to = appendExtent(to, c.dictionary.extent)
	}
	if stats.HasRange {
		to = appendValue(appendValue(to, &stats.Min), &stats.Max)
	}
	return to
}

func appendExtent(to []byte, e extent) []byte {
	return appendNumbers(to, uint64(e.offset), uint64(e.size), uint64(e.checksum), uint64(e.rows), uint64(e.textBytes))
}

func appendNumbers(to []byte, numbers ...uint64) []byte {
	for _, each := range numbers {
		to = binary.AppendUvarint(to, each)
	}
	return to
}

func appendValue(to []byte, v *value.Value) []byte {
	switch v.Type.Physical() {
	case types.Bytes:
		return append(appendNumbers(to, uint64(len(v.Str))), v.Str...)
	case types.Float32, types.Float64:
		return appendNumbers(to, math.Float64bits(v.Float))
	case types.Months:
		return appendNumbers(to, uint64(uint32(v.Interval.Months)), uint64(uint32(v.Interval.Days)), uint64(v.Interval.Micros))
	}
	return appendNumbers(to, v.Int.Lo, uint64(v.Int.Hi))
}

// Chunk makes a chunk of that type from its reference, and reads nothing. It does not keep ref.
func (f *Folder) Chunk(ref []byte, t types.Type) (*Chunk, error) {
	in := &refReader{left: ref}
	file, flags := FileID(in.number()), in.number()
	stats := &plan.Stats{Nulls: in.size(), Bytes: in.size()}
	for bit, flag := range flagsOf(stats) {
		*flag = flags>>bit&1 != 0
	}
	var entries extent
	own := in.extent()
	if stats.Dictionary {
		entries = in.extent()
	}
	if stats.HasRange {
		stats.Min, stats.Max = in.value(t), in.value(t)
	}
	if in.failed || len(in.left) > 0 || stats.Dictionary && entries.rows == 0 {
		return nil, sqlerr.New(sqlerr.File, "the database is damaged: a reference to the file %s is malformed", f.pathOf(file))
	}
	return f.newChunk(t, file, own, entries, stats), nil
}

// refReader gives zeros once it has failed.
type refReader struct {
	left   []byte
	failed bool
}

func (r *refReader) number() uint64 {
	number, size := binary.Uvarint(r.left)
	r.left, r.failed = r.left[max(size, 0):], r.failed || size <= 0
	return number
}

func (r *refReader) atMost(limit uint64) uint64 {
	number := r.number()
	if r.failed = r.failed || number > limit; r.failed {
		return 0
	}
	return number
}

func (r *refReader) size() int64 { return int64(r.atMost(1 << 48)) }

func (r *refReader) extent() extent {
	e := extent{offset: r.size(), size: int(r.size()), checksum: uint32(r.number()), rows: int(r.atMost(batch.MaxRows)), textBytes: r.size()}
	r.failed = r.failed || e.size%8 != 0 // or the next chunk on the GPU would be misaligned
	return e
}

func (r *refReader) value(t types.Type) value.Value {
	v := value.Value{Type: t}
	switch t.Physical() {
	case types.Bytes:
		length := int(r.size())
		if r.failed = r.failed || length > len(r.left); !r.failed {
			v.Str, r.left = string(r.left[:length]), r.left[length:]
		}
	case types.Float32, types.Float64:
		v.Float = math.Float64frombits(r.number())
	case types.Months:
		v.Interval = types.IntervalValue{Months: int32(r.number()), Days: int32(r.number()), Micros: int64(r.number())}
	default:
		v.Int = int128.Int{Lo: r.number(), Hi: int64(r.number())}
	}
	return v
}
