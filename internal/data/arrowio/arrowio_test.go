package arrowio

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/batch/batchtest"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

func checkedPool(t *testing.T) *mem.Pool {
	pool := mem.NewPool(1 << 28)
	t.Cleanup(func() {
		if pool.Used() != 0 {
			t.Errorf("%d bytes leaked", pool.Used())
		}
	})
	return pool
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func importOne(pool *mem.Pool, record arrow.RecordBatch) (*batch.Batch, error) {
	importer := NewImporter(pool, record.Schema(), must(Fields(record.Schema())))
	defer importer.Close()
	return importer.Import(record)
}

func TestRoundTripOfSlices(t *testing.T) {
	pool, random := checkedPool(t), rand.New(rand.NewPCG(1, 2))
	for range 20 {
		for _, column := range batchtest.Types {
			values := batchtest.Values(random, column, 20+random.IntN(200))
			owned := must(batch.Copy(pool, batchtest.Vector(random, column, values)))
			schema := Schema([]types.Field{{Name: "c", Type: column}})
			record, err := Export(pool, schema, &batch.Batch{Rows: owned.Len, Columns: []*batch.Vector{owned}})
			owned.Release()
			if column.ID == types.IntervalID && sqlerr.Is(err, sqlerr.Data) {
				continue // too long for nanoseconds
			}
			part := must(record, err).NewSlice(3, 17)
			back := must(importOne(pool, part))
			if !back.Columns[0].Type.Equal(column) || !batchtest.Equal(batchtest.Read(back.Columns[0]), values[3:17]) {
				t.Fatalf("%s changed", column)
			}
			back.Release()
			part.Release()
			record.Release()
		}
	}
}

func TestImport(t *testing.T) {
	pool := checkedPool(t)
	number, word := arrow.PrimitiveTypes.Int32, arrow.BinaryTypes.String
	for _, c := range []struct {
		t          arrow.DataType
		json, want string
	}{
		{arrow.PrimitiveTypes.Uint8, `[255]`, "UTINYINT 255"},
		{arrow.PrimitiveTypes.Uint32, `[4294967295]`, "UINTEGER 4294967295"},
		{arrow.PrimitiveTypes.Uint64, `["18446744073709551615"]`, "UBIGINT 18446744073709551615"},
		{arrow.FixedWidthTypes.Float16, `[1.5]`, "FLOAT 1.5"},
		{arrow.Null, `[null]`, "INTEGER NULL"},
		{&arrow.TimestampType{Unit: arrow.Nanosecond}, `[-1]`, "TIMESTAMP_NS 1969-12-31 23:59:59.999999999"},
		{arrow.FixedWidthTypes.Timestamp_s, `[60]`, "TIMESTAMP WITH TIME ZONE 1970-01-01 00:01:00+00"},
		{arrow.FixedWidthTypes.Time32ms, `[1500]`, "TIME 00:00:01.5"},
		{arrow.FixedWidthTypes.Date64, `["1969-12-30"]`, "DATE 1969-12-30"},
		{arrow.FixedWidthTypes.Duration_s, `[90]`, "INTERVAL 00:01:30"},
		{arrow.FixedWidthTypes.MonthDayNanoInterval, `[{"months":1,"days":2,"nanoseconds":3000}]`, "INTERVAL 1 month 2 days 00:00:00.000003"},
		{&arrow.Decimal32Type{Precision: 5, Scale: 2}, `["-1.25"]`, "DECIMAL(5,2) -1.25"},
		{arrow.BinaryTypes.StringView, `["a string that is not inline", null]`, "VARCHAR a string that is not inline NULL"},
		{&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Uint8, ValueType: word}, `["b", null, "a", "b"]`, "VARCHAR b NULL a b"},
		{&arrow.DictionaryType{IndexType: number, ValueType: number}, `[7, null, 7]`, "INTEGER 7 NULL 7"},
		{arrow.FixedSizeListOf(2, number), `[[1,2], null, [3,null]]`, "INTEGER[] [1, 2] NULL [3, NULL]"},
		{arrow.MapOf(word, number), `[[{"key":"k","value":1}]]`, "MAP(VARCHAR, INTEGER) {k=1}"},
	} {
		column, _, err := array.FromJSON(memory.DefaultAllocator, c.t, bytes.NewBufferString(c.json))
		schema := arrow.NewSchema([]arrow.Field{{Name: "c", Type: c.t}}, nil)
		rows := must(importOne(pool, array.NewRecordBatch(schema, []arrow.Array{must(column, err)}, -1)))
		got := rows.Columns[0].Type.String()
		for _, each := range batchtest.Read(rows.Columns[0]) {
			got += " " + text.Format(each)
		}
		if rows.Release(); got != c.want {
			t.Errorf("%s: got %s, want %s", c.t, got, c.want)
		}
	}
}

func TestExportedValues(t *testing.T) {
	fields := []types.Field{{Name: "d", Type: types.Decimal(5, 2)}, {Name: "i", Type: types.Interval}, {Name: "b", Type: types.List(types.Boolean)}}
	rows := &batch.Batch{Rows: 1}
	for i, spelled := range []string{"-1.25", "1 day 1 second", "[true, NULL, false]"} {
		rows.Columns = append(rows.Columns, batch.FromValues(fields[i].Type, []value.Value{must(text.Parse(spelled, fields[i].Type))}))
	}
	record := must(Export(checkedPool(t), Schema(fields), rows))
	defer record.Release()
	for i, want := range []string{"-1.25", `{"months":0,"days":1,"nanoseconds":1000000000}`, "[true,null,false]"} {
		if got := record.Column(i).ValueStr(0); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
