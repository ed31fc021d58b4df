package catalog_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/batch/batchtest"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/sqlerr"
	"github.com/gsql/gsql/internal/types"
)

// survive reads any bytes as a format: rows or a clear error, within a small limit and with no leak.
func survive(t *testing.T, given options, data []byte) error {
	f := newFixture(t, catalog.Options{Stdin: bytes.NewReader(data)})
	f.pool.SetLimit(8 << 20)
	source, err := f.snapshot("").Read(named("-", given))
	if err == nil {
		request := plan.ScanRequest{Memory: f.pool}
		for ordinal := range source.Schema() {
			request.Ordinals = append(request.Ordinals, ordinal)
			source.Stats(ordinal)
		}
		err = each(source, request, func(rows *batch.Batch) error {
			for _, column := range rows.Columns {
				batchtest.Read(column.Slice(0, min(rows.Rows, 1000)))
			}
			return nil
		})
	}
	if err != nil && !slices.ContainsFunc([]sqlerr.Kind{sqlerr.File, sqlerr.Data, sqlerr.Resource, sqlerr.Unsupported}, func(kind sqlerr.Kind) bool { return sqlerr.Is(err, kind) }) {
		t.Fatalf("%#v for %q", err, data)
	}
	return err
}

// specimen is a small file with flat, coded and nested columns.
func specimen(t testing.TB, given options) []byte {
	f, random := newFixture(t, catalog.Options{}), rand.New(rand.NewPCG(5, 6))
	var columns []*batch.Vector
	for _, column := range []types.Type{types.Integer, types.Varchar, types.Boolean, types.Decimal(30, 2), types.Date,
		types.List(types.Struct(types.Field{Name: "x", Type: types.Double}, types.Field{Name: "y", Type: types.Varchar}))} {
		columns = append(columns, batch.FromValues(column, batchtest.Values(random, column, 9)))
	}
	path := t.TempDir() + "/specimen"
	f.check(f.write(named(path, given), streamOf(columns...)))
	return []byte(f.contents(path))
}

func TestDamagedFiles(t *testing.T) {
	for _, c := range []struct {
		format, compression string
		cutShows            bool
	}{{"parquet", "none", true}, {"parquet", "snappy", true}, {"arrows", "none", false}, {"csv", "none", false}, {"csv", "gzip", true}, {"json", "none", false}, {"json", "zstd", true}} {
		given := options{"format": str(c.format), "compression": str(c.compression)}
		whole, random := specimen(t, given), rand.New(rand.NewPCG(7, 8))
		if c.format == "parquet" || c.format == "arrows" {
			delete(given, "compression")
		}
		for range 100 {
			t.Run(c.format, func(t *testing.T) {
				damaged := bytes.Clone(whole)
				damaged[random.IntN(len(damaged))] = []byte{0, 0x7f, 0xff, byte(random.Uint32())}[random.IntN(4)]
				_ = survive(t, given, damaged)
			})
		}
		for size := 1; size < len(whole); size += 1 + len(whole)/50 {
			t.Run(c.format, func(t *testing.T) {
				if survive(t, given, whole[:size]) == nil && c.cutShows {
					t.Errorf("%d of %d bytes were read as a whole file", size, len(whole))
				}
			})
		}
	}
}

func fuzz(f *testing.F, format string, seeds ...string) {
	f.Add(specimen(f, options{"format": str(format), "compression": str("none")}))
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) { _ = survive(t, options{"format": str(format)}, data) })
}

func FuzzCSV(f *testing.F) {
	fuzz(f, "csv", "Title;;\r\n\r\na;b;c\r\n1.234,5;\"x\"\"\";1/2/24 3:04 PM\r\n;;\r\n;;\r\n", "sep=|\n31 Jan 2024|10:30|\"\\\"\"")
}
func FuzzJSON(f *testing.F)    { fuzz(f, "json", `[{"a":[{"b":"2024-01-01"}],"c":-1e5},{"a":"\u00e9"}]`) }
func FuzzParquet(f *testing.F) { fuzz(f, "parquet") }
func FuzzArrow(f *testing.F)   { fuzz(f, "arrows") }
