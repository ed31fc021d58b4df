package files

import (
	"math"

	"github.com/gsql/gsql/catalog/internal/hostcache"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Joining may expand dictionary codes to strings on the Go heap, so a vector's strings may take only 1/spelledShare of
// memory_limit.
const spelledShare = 64

// pieceBuilder joins vectors into a piece of a kept column, which shares no memory with them. Call release.
type pieceBuilder struct {
	to       hostcache.Memory
	expected int // rows, if they are known
	joined   *batch.Builder
	scratch  batch.Scratch
}

func (p *pieceBuilder) append(v *batch.Vector) (err error) {
	if v.Type.Physical().Width() == 0 && v.SpelledBytes() > p.to.Cache.Pool().Limit()/spelledShare {
		return mem.ErrNoSpare
	}
	if p.joined == nil {
		p.joined = batch.NewBuilder(p.to, v.Type)
		p.joined.Expect(p.expected)
	}
	if v.Type.IsNested() { // or its dictionaries would be shared
		p.scratch.Reset()
		if v, err = batch.Plain(&p.scratch, v); err != nil {
			return err
		}
	}
	return p.joined.Append(v)
}

// piece copies the rows at their exact size, with integers narrowed and a few different strings as codes. It is nil if there are none.
func (p *pieceBuilder) piece() (*batch.Vector, error) {
	if p.joined == nil || p.joined.Len() == 0 {
		return nil, nil
	}
	whole := *p.joined.View()
	if form := narrowest(&whole); form != whole.Storage {
		batch.Convert(whole.Values, form, &whole) // from the front, so nothing is overwritten before it is read
		whole.Storage, whole.Values = form, whole.Values.Slice(0, whole.Len*form.Width())
	}
	if whole.Storage == types.Bytes {
		whole = p.coded(whole)
	}
	if whole.Dict != nil {
		entries, err := batch.Copy(p.to, whole.Dict)
		if err != nil {
			return nil, err
		}
		defer entries.Release()
		whole.Dict = entries
	}
	return batch.Copy(p.to, &whole)
}

// coded dictionary-encodes plain strings, if they repeat and one-byte codes are enough. The result lies in the scratch.
func (p *pieceBuilder) coded(v batch.Vector) batch.Vector {
	most := min(math.MaxInt8, v.Len/4)
	known, codes := map[string]int8{}, batch.Temporary[int8](&p.scratch, v.Len)
	var entries []value.Value
	for row := range codes {
		if codes[row] = 0; v.IsNull(row) {
			continue
		}
		code, found := known[string(v.Bytes(row))]
		if !found {
			if len(entries) == most {
				return v
			}
			entry := v.Value(row)
			code, known[entry.Str], entries = int8(len(entries)), int8(len(entries)), append(entries, entry)
		}
		codes[row] = code
	}
	if entries != nil {
		v.Storage, v.Values, v.Offsets, v.Dict = types.Int8, mem.Of(codes), mem.Span{}, batch.FromValues(v.Type, entries)
	}
	return v
}

func (p *pieceBuilder) release() {
	if p.joined != nil {
		p.joined.Release()
	}
}

// narrowest is the smallest form that holds a vector's integers or codes, even those under its NULLs.
func narrowest(v *batch.Vector) types.Physical {
	switch v.Storage {
	case types.Int32:
		return narrowestOf(batch.Values[int32](v))
	case types.Int64:
		return narrowestOf(batch.Values[int64](v))
	}
	return v.Storage
}

func narrowestOf[T int32 | int64](values []T) types.Physical {
	least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
	for _, each := range values {
		least, greatest = min(least, int64(each)), max(greatest, int64(each))
	}
	return types.Narrowest(int128.From(least), int128.From(greatest))
}
