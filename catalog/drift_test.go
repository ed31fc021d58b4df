package catalog_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// column parses cells that are separated by |.
func (f *fixture) column(t types.Type, cells string) *batch.Vector {
	var values []value.Value
	for cell := range strings.SplitSeq(cells, "|") {
		parsed := value.Null(t)
		if cell != "NULL" {
			var err error
			parsed, err = text.Parse(cell, t)
			f.check(err)
		}
		values = append(values, parsed)
	}
	return batch.FromValues(t, values)
}

func (f *fixture) save(path string, columns ...*batch.Vector) {
	f.check(os.MkdirAll(filepath.Dir(path), 0o755))
	f.check(f.write(named(path, nil), streamOf(columns...)))
}

// The types are DuckDB's under union_by_name, except where DuckDB would round, or has none.
func TestColumnsThatDrift(t *testing.T) {
	f := inFolder(t)
	field := func(name string, of types.Type) types.Field { return types.Field{Name: name, Type: of} }
	older, newer := types.Struct(field("x", types.Integer), field("y", types.Date)), types.Struct(field("z", types.Varchar), field("X", types.Double))
	for _, c := range []struct {
		first, second *batch.Vector
		want          string
	}{
		{f.column(types.Decimal(9, 2), "1.25|NULL"), f.column(types.Decimal(4, 1), "-1.5"), "DECIMAL(9,2): 1.25|NULL|-1.50"},
		{f.column(types.Decimal(18, 0), "999999999999999999"), f.column(types.Decimal(4, 3), "1.5"), "DECIMAL(21,3): 999999999999999999.000|1.500"},
		{f.column(types.Decimal(38, 2), "1.5"), f.column(types.Decimal(38, 4), "1.1234"), "DECIMAL(38,4): 1.5000|1.1234"},
		{f.column(types.Integer, "-2147483648"), f.column(types.Decimal(4, 1), "1.5"), "DECIMAL(11,1): -2147483648.0|1.5"},
		{f.column(types.Decimal(30, 20), "0.1|NULL"), f.column(types.Float, "1.5"), "DOUBLE: 0.1|NULL|1.5"},
		{f.column(types.Boolean, "true|false"), f.column(types.SmallInt, "2"), "SMALLINT: 1|0|2"},
		{f.column(types.Date, "1969-12-31|NULL"), f.column(types.Timestamp, "2024-01-01 10:00:00"), "TIMESTAMP: 1969-12-31 00:00:00|NULL|2024-01-01 10:00:00"},
		{f.column(types.TimestampTZ, "2024-01-01 10:00:00+01"), f.column(types.Timestamp, "2024-01-01 10:00:00"), "TIMESTAMP WITH TIME ZONE: 2024-01-01 09:00:00+00|2024-01-01 10:00:00+00"},
		{f.column(types.BigInt, "1|NULL|22"), f.column(types.Varchar, "a"), "VARCHAR: 1|NULL|22|a"},
		{f.column(types.Varchar, "é|é|é"), f.column(types.Blob, `\xFF`), `BLOB: \xC3\xA9|\xC3\xA9|\xC3\xA9|\xFF`},
		{f.column(types.List(types.Integer), "[1]"), f.column(types.Double, "NULL"), "INTEGER[]: [1]|NULL"},
		{f.column(types.List(types.Integer), "[1, NULL]|NULL|[]"), f.column(types.List(types.Double), "[0.5]"), "DOUBLE[]: [1.0, NULL]|NULL|[]|[0.5]"},
		{f.column(types.List(older), "[{'x': 1, 'y': 2024-01-01}, NULL]"), f.column(types.List(newer), "[{'z': a, 'X': 2.5}]"),
			"STRUCT(x DOUBLE, y DATE, z VARCHAR)[]: [{'x': 1.0, 'y': 2024-01-01, 'z': NULL}, NULL]|[{'x': 2.5, 'y': NULL, 'z': a}]"},
	} {
		for _, extension := range []string{".parquet", ".arrow"} {
			f.save("1"+extension, c.first)
			f.save("2"+extension, c.second)
			f.want(named("?"+extension, nil), "a "+c.want)
		}
	}
	f.save("1.parquet", f.column(types.Double, "NULL"))
	f.save("2.parquet", f.column(types.Date, "2024-01-01"))
	f.want(named("?.parquet", nil), "a DATE: NULL|2024-01-01")

	f.put("1.arrow", string(f.arrowBytes(false, [][]arrow.Array{{f.arrowColumn(arrow.ListOf(arrow.Null), "[[null], []]")}})))
	f.want(named("1.arrow", nil), "c0 INTEGER[]: [NULL]|[]")
	f.put("2.arrow", string(f.arrowBytes(false, [][]arrow.Array{{f.arrowColumn(arrow.ListOf(arrow.FixedWidthTypes.Boolean), "[[true]]")}})))
	f.want(named("?.arrow", nil), "c0 BOOLEAN[]: [NULL]|[]|[true]")
}

func TestOnlyTheColumnsThatAreReadCanFail(t *testing.T) {
	f := inFolder(t)
	check := func(path string, want ...string) {
		t.Helper()
		if count, got, err := f.scanColumns(path, nil, 0); count != 2 || err != nil || got[0] != "1|2|" {
			t.Errorf("%s: got %d rows, %q and %v", path, count, got, err)
		}
		if _, _, err := f.scanColumns(path, nil, 1); !strings.Contains(fmt.Sprint(err), want[0]) || !strings.Contains(fmt.Sprint(err), want[1]) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
	for _, extension := range []string{".parquet", ".arrow", ".csv"} {
		f.save("1"+extension, bigints(1), f.column(types.Decimal(38, 0), strings.Repeat("9", 38)))
		f.save("2"+extension, bigints(2))
		check("?"+extension, "2"+extension+" has no column b", "union_by_name")
		if extension != ".csv" {
			f.save("2"+extension, bigints(2), f.column(types.Date, "2024-01-01"))
			check("?"+extension, "2"+extension, "the column b has DATE values here")
			f.save("2"+extension, bigints(2), f.column(types.Decimal(2, 1), "0.5"))
			check("?"+extension, "1"+extension, "does not fit the DECIMAL(38,1)")
		}

		// A filter does not pass over the file as if the column were NULL there.
		f.save("1"+extension, bigints(1), bigints(1))
		f.save("2"+extension, bigints(2))
		f.want(named("?"+extension, nil), "file error: 2"+extension+" has no column b...", plan.Hint{Ordinal: 1, Compare: function.Equal, Value: value.Int(types.BigInt, 1)})
	}
	f.put("2.csv", "x,y\n2,3\n")
	_, _, err := f.scanColumns("?.csv", nil)
	f.wantError(err, sqlerr.File, "2.csv has no column a")

	numbers := f.arrowColumn(arrow.PrimitiveTypes.Int32, "[1, 2]")
	for _, unsupported := range []arrow.Array{f.arrowColumn(&arrow.Decimal256Type{Precision: 50, Scale: -2}, `[null, null]`), array.NewRunEndEncodedArray(numbers, numbers, 2, 0)} {
		f.put("t.arrow", string(f.arrowBytes(false, [][]arrow.Array{{numbers, unsupported}})))
		check("t.arrow", "t.arrow", `"c1" is not supported`)
	}
}

func TestPathsNeverReplaceStoredValues(t *testing.T) {
	f := inFolder(t)
	f.put("h/y=2024/m=01/k=new/a.csv", "Y,m,k,v\n7,2,5,x\n")
	for _, given := range []options{nil, {"hive_partitioning": value.Bool(true)}, {"hive_partitioning": value.Bool(false)}} {
		f.want(named("h", given), "Y BIGINT: 7; m BIGINT: 2; k BIGINT: 5; v VARCHAR: x")
	}
	f.want(named("h", options{"hive_types": typesOption("y", "VARCHAR")}), "Y VARCHAR: 7; m BIGINT: 2; k BIGINT: 5; v VARCHAR: x")
	f.want(named("h", options{"hive_types": typesOption("y", "DATE")}), "type error: hive_types cannot make y DATE...")
	f.want(named("h", options{"filename": str("V")}), "name error: h already has a column V...")

	// The folder stands in where the value is absent.
	f.save("p/b=1/t.parquet", bigints(1), bigints(7))
	f.save("p/b=2/t.parquet", bigints(2))
	f.want(named("p", nil), "a BIGINT: 1|2; b BIGINT: 7|2")
	f.want(named("p", nil), "a BIGINT: 1; b BIGINT: 7", plan.Hint{Ordinal: 1, Compare: function.Equal, Value: value.Int(types.BigInt, 7)})
	f.save("p/b=new/t.parquet", bigints(3))
	f.want(named("p", nil), "a BIGINT: 1|2|3; b VARCHAR: 7|2|new")
	f.put("j/k=5/t.json", `{"k": 7} {"v": 1}`)
	f.want(named("j", nil), "k BIGINT: 7|5; v BIGINT: NULL|1")
	f.put("j/k=5/t.json", `{"v": 1}`)
	f.want(named("j", options{"columns": typesOption("k", "INTEGER")}), "k INTEGER: 5")
	f.want(named("j", options{"filename": str("k")}), "name error: j already has a column k, from its folders...")
}
