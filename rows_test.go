package gsql_test

import (
	"database/sql"
	"encoding/json"
	"math"
	"math/big"
	"reflect"
	"testing"
	"time"

	"github.com/gsql/gsql"
)

func scanOne(t *testing.T, engine *gsql.Engine, destination any, expression string, args ...any) error {
	t.Helper()
	rows, err := engine.Query(t.Context(), "SELECT "+expression, args...)
	must(t, err)
	defer func() { must(t, rows.Close()) }()
	if !rows.Next() {
		t.Fatalf("%s: no row: %v", expression, rows.Err())
	}
	return rows.Scan(destination)
}

var (
	moment     = time.Date(1969, 7, 20, 20, 17, 40, 123456000, time.UTC)
	oneAndHalf = gsql.Decimal{Unscaled: big.NewInt(150), Scale: 2}
)

func TestScan(t *testing.T) {
	type trip struct {
		CityName string
		Fares    []float64 `db:"f"`
	}
	engine := open(t)
	for expression, wants := range map[string][]any{
		"7::hugeint":                             {7, int8(7), uint64(7), 7.0, "7", *big.NewInt(7), sql.NullInt32{Int32: 7, Valid: true}, new(7)},
		"1.50":                                   {1.5, float32(1.5), "1.50", oneAndHalf, json.RawMessage("1.50"), sql.NullFloat64{Float64: 1.5, Valid: true}},
		"2.00":                                   {2},
		"1234567890123456789.012":                {1234567890123456789.012},
		"NULL::int":                              {(*int)(nil), []byte(nil), sql.RawBytes(nil), sql.Null[int]{}, json.RawMessage("null")},
		"''":                                     {"", []byte{}, sql.RawBytes{}, new("")},
		"'a\\x00'::blob":                         {[]byte{'a', 0}, `a\x00`},
		"true":                                   {true, "true"},
		"TIMESTAMP '1969-07-20 20:17:40.123456'": {moment, sql.NullTime{Time: moment, Valid: true}},
		"DATE '1969-07-20'":                      {moment.Truncate(24 * time.Hour), sql.NullString{String: "1969-07-20", Valid: true}},
		"INTERVAL '1 day 2 seconds'":             {24*time.Hour + 2*time.Second, gsql.Interval{Days: 1, Micros: 2e6}},
		"MAP {'a': 1}": {map[string]int{"a": 1}, []struct {
			Key   string
			Value int
		}{{"a", 1}}, json.RawMessage(`{"a":1}`), "{a=1}"},
		`'{"a": 1}'::JSON`:                    {`{"a": 1}`, []byte(`{"a": 1}`), json.RawMessage(`{"a":1}`)},
		"[1, NULL]":                           {[]*int{new(1), nil}, []any{int32(1), nil}, "[1, NULL]"},
		"{'city_name': 'Oslo', 'f': [2.5e0]}": {trip{"Oslo", []float64{2.5}}, map[string]any{"city_name": "Oslo", "f": []any{2.5}}},
	} {
		for _, want := range wants {
			got := reflect.New(reflect.TypeOf(want))
			if err := scanOne(t, engine, got.Interface(), expression); err != nil || !reflect.DeepEqual(got.Elem().Interface(), want) {
				t.Errorf("%s as %T: got %#v, error %v", expression, want, got.Elem(), err)
			}
		}
	}
}

func TestScanLosesNothing(t *testing.T) {
	engine := open(t)
	for expression, destination := range map[string]any{
		"NULL::int": new(0), "128": new(int8(0)), "-1": new(uint(0)), "1.5": new(0), "'nan'::double": new(0), "'1'": new(0),
		"1e300": new(float32(0)), "2": new(time.Time{}), "INTERVAL 1 MONTH": new(time.Duration(0)), "[1]": new(0),
		"{'a': 1}": new(struct{ B int }{}), "MAP {[1]: 1}": new(map[any]int{}), "3": 0, "4": (*int)(nil),
	} {
		_ = expectError(t, scanOne(t, engine, destination, expression), gsql.KindUsage)
	}
}

func TestArgumentsComeBackTheSame(t *testing.T) {
	engine := open(t)
	for _, want := range []any{
		nil, true, int8(-3), int32(5), int64(math.MinInt64), new(big.Int).Lsh(big.NewInt(1), 100), float32(0.1), 0.1, "it's", []byte{0, 255},
		moment, oneAndHalf, gsql.Interval{Months: 1, Days: -2, Micros: 3}, []any{"a", nil},
	} {
		var got any
		if must(t, scanOne(t, engine, &got, "?", want)); !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v, want %#v", got, want)
		}
	}
	expect(t, engine, "18446744073709551615 NULL x 00:00:01 true", "SELECT ?, ?, ?, ?, 2 IN ?",
		uint64(math.MaxUint64), sql.NullInt64{}, new("x"), time.Second, []int{1, 2})
	for _, bad := range []any{make(chan int), "\xff", []any{1, "a"}, new(big.Int).Lsh(big.NewInt(1), 127)} {
		_, err := engine.Exec(t.Context(), "SELECT ?", bad)
		_ = expectError(t, err, gsql.KindUsage)
	}
}

func TestDatabaseSQL(t *testing.T) {
	db, err := sql.Open("gsql", "device=cpu&threads=2")
	must(t, err)
	defer func() { must(t, db.Close()) }()
	db.SetMaxIdleConns(0) // so each statement has a connection of its own
	_, err = db.Exec("CREATE TABLE t (d DECIMAL(5, 2), w TIMESTAMP, l INT[])")
	must(t, err)
	result, err := db.Exec("INSERT INTO t VALUES (?, ?, [1]), (NULL, NULL, NULL)", oneAndHalf, moment, gsql.WithThreads(1))
	must(t, err)
	if count, _ := result.RowsAffected(); count != 2 {
		t.Errorf("%d rows affected", count)
	}

	var (
		exact   gsql.Decimal
		nearest float64
		when    time.Time
		list    []any
	)
	must(t, db.QueryRow("SELECT d, d, w, l FROM t WHERE d > $1", 1).Scan(&exact, &nearest, &when, &list))
	if exact.String() != "1.50" || nearest != 1.5 || !when.Equal(moment) || !reflect.DeepEqual(list, []any{int32(1)}) {
		t.Errorf("got %v, %v, %v, %v", exact, nearest, when, list)
	}

	rows, err := db.Query("FROM t")
	must(t, err)
	columns, err := rows.ColumnTypes()
	must(t, err)
	must(t, rows.Close())
	if precision, scale, _ := columns[0].DecimalSize(); precision != 5 || scale != 2 ||
		columns[2].DatabaseTypeName() != "INTEGER[]" || columns[1].ScanType() != reflect.TypeFor[time.Time]() {
		t.Errorf("got %+v, %+v, %+v", columns[0], columns[1], columns[2])
	}

	var nested []*struct{ Price gsql.Decimal }
	var absent map[string]int
	var narrow []int8
	must(t, db.QueryRow("SELECT [{'price': 1.50}, NULL], NULL::STRUCT(a INT)").Scan(gsql.Into(&nested), gsql.Into(&absent)))
	if len(nested) != 2 || nested[0].Price.String() != "1.50" || nested[1] != nil || absent != nil {
		t.Errorf("got %v, %v", nested, absent)
	}
	if db.QueryRow("SELECT [300]").Scan(gsql.Into(&narrow)) == nil {
		t.Errorf("300 was scanned as %v", narrow)
	}

	_, err = db.BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelSerializable})
	_ = expectError(t, err, gsql.KindUnsupported)
	_, err = sql.Open("gsql", "trips.db")
	_ = expectError(t, err, gsql.KindUsage)
}
