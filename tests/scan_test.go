package tests

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/gsql/gsql"
)

// scannedType makes a column's values from a number x, in SQL and in Go.
type scannedType struct {
	sql   string
	value func(x int64) any
}

// The first has each width that a row's field can have.
var (
	scannedWidths = []scannedType{
		{"(x % 256 - 128)::TINYINT", func(x int64) any { return int8(x%256 - 128) }},
		{"(x % 65536 - 32768)::SMALLINT", func(x int64) any { return int16(x%65536 - 32768) }},
		{"(x * 2000 - 1000000000)::INTEGER", func(x int64) any { return int32(x*2000 - 1e9) }},
		{"x * -9000000000007", func(x int64) any { return x * -9000000000007 }},
		{"(x - 500000)::HUGEINT * 9000000000000000007", func(x int64) any { return new(big.Int).Mul(big.NewInt(x-500000), big.NewInt(9000000000000000007)) }},
		{"repeat('é', x % 11) || x::VARCHAR", func(x int64) any { return strings.Repeat("é", int(x%11)) + strconv.FormatInt(x, 10) }},
	}
	scannedTypes = append([]scannedType{
		{"x % 2 = 0", func(x int64) any { return x%2 == 0 }},
		{"x % 100 - 50", func(x int64) any { return x%100 - 50 }}, // stored narrower than its type
		{"x::FLOAT", func(x int64) any { return float32(x) }},
		{"x / 8", func(x int64) any { return float64(x) / 8 }},
		{"repeat('a', x % 4)", func(x int64) any { return strings.Repeat("a", int(x%4)) }}, // a dictionary
		{"to_months(x::INTEGER) + to_microseconds(-x)", func(x int64) any { return gsql.Interval{Months: int32(x), Micros: -x} }},
	}, scannedWidths...)
)

type scannedColumn struct {
	scannedType
	number, nullEvery int64 // no NULLs at 0
}

func (c scannedColumn) name() string { return fmt.Sprint("c", c.number) }

func (c scannedColumn) at(row int64) any {
	if c.nullEvery > 0 && (row+c.number)%c.nullEvery == 0 {
		return nil
	}
	return c.value((row*7919 + c.number*104729) % 1000003)
}

func (s *session) createScanned(columns []scannedColumn, rows int) {
	items := make([]string, len(columns))
	for i, c := range columns {
		items[i] = strings.ReplaceAll(c.sql, "x", fmt.Sprintf("((i * 7919 + %d) %% 1000003)", c.number*104729))
		if c.nullEvery > 0 {
			items[i] = fmt.Sprintf("CASE WHEN (i + %d) %% %d <> 0 THEN %s END", c.number, c.nullEvery, items[i])
		}
		items[i] += " AS " + c.name()
	}
	s.do("CREATE OR REPLACE TABLE t AS SELECT %s FROM range(%d) r(i)", strings.Join(items, ", "), rows)
}

// checkScan reads columns of t through Rows.Scan.
func (s *session) checkScan(columns []scannedColumn, count int, options ...any) {
	names, got, destinations := make([]string, len(columns)), make([]any, len(columns)), make([]any, len(columns))
	for i, column := range columns {
		names[i], destinations[i] = column.name(), &got[i]
	}
	query := "SELECT " + strings.Join(names, ", ") + " FROM t"
	rows, err := s.Query(s.Context(), query, s.onDevice(options...)...)
	if err != nil {
		s.Fatal(err)
	}
	defer func() { _ = rows.Close() }()
	row := 0
	for ; rows.Next(); row++ {
		if err := rows.Scan(destinations...); err != nil {
			s.Fatal(err)
		}
		for i, column := range columns {
			if want := column.at(int64(row)); got[i] != want && !sameBigInt(got[i], want) {
				s.Fatalf("%s to %.300s over %d rows: row %d, column %d is %v (%v), want %v", wrongAnswer, query, count, row+1, i+1, got[i], reflect.TypeOf(got[i]), want)
			}
		}
	}
	if rows.Err() != nil || row != count || s.device != gsql.CPU && count > 0 && rows.Stats().Kernels == 0 {
		s.Fatalf("%.300s: %d rows, want %d; %+v; error %v", query, row, count, rows.Stats(), rows.Err())
	}
}

func sameBigInt(a, b any) bool {
	x, isBig := a.(*big.Int)
	y, alsoBig := b.(*big.Int)
	return isBig && alsoBig && x.Cmp(y) == 0
}

// withAndWithoutNulls gives two columns of each type, that many times over.
func withAndWithoutNulls(types []scannedType, times int) (columns []scannedColumn) {
	for i := range times * 2 * len(types) {
		columns = append(columns, scannedColumn{types[i/2%len(types)], int64(i), int64(i % 2 * (2 + i%5))})
	}
	return columns
}

func TestScanOfEveryMixOfWidths(t *testing.T) {
	onBothDevices(t, func(s *session) {
		const rows, choices = 33, 12
		columns := withAndWithoutNulls(scannedWidths, 3)
		s.createScanned(columns, rows)
		for mix := range choices * choices * choices {
			s.checkScan([]scannedColumn{columns[mix%choices], columns[choices+mix/choices%choices], columns[2*choices+mix/choices/choices]}, rows)
		}
	})
}

func TestScanOfUpTo300Columns(t *testing.T) {
	onBothDevices(t, func(s *session) {
		const rows = 33
		columns, random := withAndWithoutNulls(scannedTypes, 13), rand.New(rand.NewPCG(1, 1))
		s.createScanned(columns, rows)
		for count := 1; count <= 300; count++ {
			random.Shuffle(len(columns), reflect.Swapper(columns))
			s.checkScan(columns[:count], rows)
		}
	})
}

func TestScanOfEverySize(t *testing.T) { onBothDevices(t, checkScanSizes) }

func checkScanSizes(s *session) {
	columns := withAndWithoutNulls(scannedTypes, 1)
	for _, rows := range []int{0, 1, 2, 31, 32, 33, 63, 64, 65, 255, 256, 257, 1023, 1024, 1025, 2049} {
		s.createScanned(columns, rows)
		s.checkScan(columns, rows)
		s.checkScan(columns, rows, gsql.WithBatchRows(3+rows/7))
	}
	// Narrow fields, with and without a string, in one batch.
	columns = []scannedColumn{columns[1], columns[12], columns[15], columns[23]}
	rows := 70_000
	if s.thorough() {
		rows = scaled(1_100_000, 5_000_000)
	}
	s.createScanned(columns, rows)
	s.checkScan(columns[:3], rows)
	s.checkScan(columns, rows)
}
