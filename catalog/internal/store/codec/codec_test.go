package codec

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/batch/batchtest"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/sys/mem"
)

func generate[T any](t types.Type, storage types.Physical, rows int, next func(row int) T) *batch.Vector {
	values := make([]T, rows)
	for row := range values {
		values[row] = next(row)
	}
	return &batch.Vector{Type: t, Storage: storage, Len: rows, Values: mem.Of(values)}
}

func bigints(rows int, next func(row int) int64) *batch.Vector {
	return generate(types.BigInt, types.Int64, rows, next)
}

func doubles(rows int, next func(row int) float64) *batch.Vector {
	return generate(types.Double, types.Float64, rows, next)
}

func texts(rows int, next func(row int) string) *batch.Vector {
	values := make([]value.Value, rows)
	for row := range values {
		values[row] = value.Value{Type: types.Blob, Str: next(row)}
	}
	return batch.FromValues(types.Blob, values)
}

var words = strings.Fields("the a river stone under over quickly slowly bridge winter morning carries across small old café of and \x00\x00 to")

// shape is data of a common kind, with what storing it may cost.
type shape struct {
	name       string
	vector     *batch.Vector
	encoding   Encoding
	bitsPerRow float64
}

func shapes(rows int) []shape {
	random := rand.New(rand.NewPCG(1, 2))
	var clock, user int64
	return []shape{
		{"constant", bigints(rows, func(int) int64 { return -7 }), Integers, 0.4},
		{"counter", bigints(rows, func(row int) int64 { return 1<<40 - 3*int64(row) }), Integers, 0.4},
		{"bytes", generate(types.Integer, types.Int8, rows, func(int) int8 { return int8(random.IntN(50)) - 20 }), Integers, 6.4},
		{"keys", generate(types.BigInt, types.Int32, rows, func(int) int32 { return random.Int32N(2e6) }), Integers, 21.4},
		{"hashes", bigints(rows, func(int) int64 { return int64(random.Uint64()) }), Integers, 64.4},
		{"whole seconds", bigints(rows, func(int) int64 { return (1.7e9 + random.Int64N(86400)) * 1e6 }), Integers, 17.4},
		{"clock", bigints(rows, func(int) int64 { clock += random.Int64N(1000); return clock }), Integers, 15.4},
		{"runs", bigints(rows, func(row int) int64 {
			if row%20 == 0 {
				user = random.Int64()
			}
			return user
		}), Integers, 5},
		{"prices", doubles(rows, func(int) float64 { return float64(random.IntN(100000)) / 100 }), Decimals, 17.6},
		{"products", doubles(rows, func(int) float64 { return float64(random.IntN(1000)) * 0.1 * 3 }), Decimals, 13},
		{"readings", generate(types.Float, types.Float32, rows, func(int) float32 { return float32(random.IntN(500)) / 10 }), Decimals, 9.6},
		{"prices and NaNs", doubles(rows, func(row int) float64 { return []float64{float64(random.IntN(1000)) / 10, math.NaN()}[row%100/99] }), Decimals, 11.6},
		{"reals", doubles(rows, func(int) float64 { return random.NormFloat64() }), Integers, 64.4},
		{"prose", texts(rows, func(int) (text string) {
			for range 1 + random.IntN(9) {
				text += words[random.IntN(len(words))] + " "
			}
			return text
		}), Symbols, 70},
		{"digests", texts(rows, func(int) string { return fmt.Sprintf("%016x", random.Uint64()) }), Symbols, 76},
		{"noise", texts(rows, func(int) string { return string(le.AppendUint64(nil, random.Uint64())) }), Text, 64.4},
	}
}

// checkRanges decodes the whole chunk, and then random parts.
func checkRanges(t *testing.T, random *rand.Rand, v *batch.Vector, parts int) (*Chunk, int) {
	t.Helper()
	data := Encode(nil, v)
	chunk, err := Parse(data, v.Type, v.Len, 0)
	if err != nil {
		t.Fatal(err)
	}
	pool := mem.NewPool(1 << 30)
	for start, end := 0, v.Len; parts >= 0; parts-- {
		got, err := chunk.Decode(pool, start, end)
		if err != nil {
			t.Fatal(err)
		}
		want := v.Slice(start, end)
		if hasBits := v.Storage.Width() > 0 && !v.Nullable(); hasBits && !bytes.Equal(got.Values.Bytes(), want.Values.Bytes()) ||
			!hasBits && !batchtest.Equal(batchtest.Read(got), batchtest.Read(want)) {
			t.Fatalf("rows %d to %d of %d, as %s, came back changed", start, end, v.Len, v.Type)
		}
		got.Release()
		start = random.IntN(v.Len + 1)
		end = start + random.IntN(min(v.Len-start, 1500)+1)
	}
	if pool.Used() != 0 {
		t.Fatalf("%d bytes leaked", pool.Used())
	}
	return chunk, len(data)
}

func TestShapes(t *testing.T) {
	for _, each := range shapes(20000) {
		t.Run(each.name, func(t *testing.T) {
			chunk, size := checkRanges(t, rand.New(rand.NewPCG(3, 4)), each.vector, 5)
			if bits := 8 * float64(size) / float64(chunk.rows); chunk.encoding != each.encoding || bits > each.bitsPerRow {
				t.Errorf("encoding %d with %.1f bits a row, want %d with %.1f", chunk.encoding, bits, each.encoding, each.bitsPerRow)
			}
		})
	}
}

func TestEveryWidthSlopeAndFactor(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for width := range 65 {
		for _, storage := range []types.Physical{types.Int8, types.Int16, types.Int32, types.Int64} {
			for range 4 {
				base, factor := int64(random.Uint64())>>random.IntN(64), 1+random.Int64N(2)*(random.Int64()>>random.IntN(64))
				slope, repeats := int64(random.Uint64())>>(30+random.IntN(34)), 1+random.IntN(2)*random.IntN(40)
				var number int64
				v := bigints(1+random.IntN(2500), func(row int) int64 {
					if row%repeats == 0 {
						number = base + factor*(int64(random.Uint64()>>(64-width))+slope*int64(row)>>8)
					}
					return number
				})
				batch.Convert(v.Values, storage, v)
				v.Storage, v.Values = storage, v.Values.Slice(0, v.Len*storage.Width())
				checkRanges(t, random, v, 3)
			}
		}
	}
}

func randomVector(random *rand.Rand, t types.Type, rows int) *batch.Vector {
	v, _ := batch.Plain(new(batch.Scratch), batchtest.Vector(random, t, batchtest.Values(random, t, rows)))
	return v
}

func TestEveryType(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, each := range batchtest.Types {
		for _, rows := range []int{0, 1, 2, 70, TileRows, 2100} {
			checkRanges(t, random, randomVector(random, each, rows), 2)
		}
	}
}

func TestCodesMustBeInTheirDictionary(t *testing.T) {
	for _, row := range []int{0, 98} { // in the fast loop, and after it
		codes := generate(types.Varchar, types.Int8, 99, func(int) int8 { return 1 })
		batch.Values[int8](codes)[row] = 5
		chunk, err := Parse(Encode(nil, codes), types.Varchar, codes.Len, 5)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := chunk.Decode(new(batch.Scratch), 0, codes.Len); err == nil {
			t.Errorf("the code in row %d was let through", row)
		}
	}
}

// FuzzDecode passes over the checksum, which in a database stops all of these.
func FuzzDecode(f *testing.F) {
	const rows = 1100
	random := rand.New(rand.NewPCG(9, 10))
	var vectors []*batch.Vector
	for _, each := range shapes(rows) {
		vectors = append(vectors, each.vector)
	}
	for _, each := range batchtest.Types {
		vectors = append(vectors, randomVector(random, each, rows))
	}
	var chunks [][]byte
	for i, v := range vectors {
		chunks = append(chunks, Encode(nil, v))
		f.Add(uint8(i), uint16(76), []byte{63}, uint16(0))
	}
	f.Fuzz(func(t *testing.T, which uint8, at uint16, damage []byte, cut uint16) {
		i := int(which) % len(chunks)
		data := bytes.Clone(chunks[i][:len(chunks[i])-int(cut)%len(chunks[i])])
		copy(data[int(at)%len(data):], damage)
		chunk, err := Parse(data[:len(data):len(data)], vectors[i].Type, rows, 0)
		if err != nil {
			return
		}
		if v, err := chunk.Decode(mem.NewPool(1<<24), int(at)%7, rows); err == nil {
			defer v.Release()
			if len(batchtest.Read(v)) != v.Len {
				t.Error("rows are missing")
			}
		}
	})
}

func BenchmarkShapes(b *testing.B) {
	const rows, blockRows = 1 << 17, 4096
	for _, each := range shapes(rows) {
		data := Encode(nil, each.vector)
		b.Run("encode/"+each.name, func(b *testing.B) {
			b.SetBytes(each.vector.Size())
			for b.Loop() {
				data = Encode(data[:0], each.vector)
			}
			b.ReportMetric(8*float64(len(data))/rows, "bits/row")
		})
		b.Run("decode/"+each.name, func(b *testing.B) {
			var scratch batch.Scratch
			b.SetBytes(each.vector.Size())
			for b.Loop() {
				chunk, err := Parse(data, each.vector.Type, rows, 0)
				for start := 0; start < rows && err == nil; start += blockRows {
					scratch.Reset()
					_, err = chunk.Decode(&scratch, start, start+blockRows)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
