package catalog_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/batch/batchtest"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
)

// readWithArrow gives the rows of a flat column chunk of strings or 64-bit integers as statistics spell them, and nil for NULL.
func (f *fixture) readWithArrow(group *file.RowGroupReader, column int) (rows [][]byte) {
	reader, err := group.Column(column)
	f.check(err)
	count, definitions := group.NumRows(), make([]int16, group.NumRows())
	var values [][]byte
	switch typed := reader.(type) {
	case *file.Int64ColumnChunkReader:
		numbers := make([]int64, count)
		_, _, err = typed.ReadBatch(count, numbers, definitions, nil)
		for _, each := range numbers {
			values = append(values, binary.LittleEndian.AppendUint64(nil, uint64(each)))
		}
	case *file.ByteArrayColumnChunkReader:
		texts := make([]parquet.ByteArray, count)
		_, _, err = typed.ReadBatch(count, texts, definitions, nil)
		for _, each := range texts {
			values = append(values, append([]byte{}, each...))
		}
	}
	f.check(err)
	for _, defined := range definitions {
		if rows = append(rows, nil); defined == 1 {
			rows[len(rows)-1], values = values[0], values[1:]
		}
	}
	return rows
}

func spelled(v value.Value) []byte {
	if v.Null {
		return nil
	} else if v.Type.ID == types.VarcharID {
		return append([]byte{}, v.Str...)
	}
	return binary.LittleEndian.AppendUint64(nil, v.Int.Lo)
}

func TestParquetPagesAndTheirIndex(t *testing.T) {
	const rows, groupRows = 100_000, 70_000
	f, random := inFolder(t), rand.New(rand.NewPCG(1, 2))
	makers := []struct {
		coded bool
		at    func(int) value.Value
	}{
		{false, func(i int) value.Value { return bigint(i - 500) }},
		{true, func(i int) value.Value { return bigint(random.IntN(3000) - i/1000) }},
		{true, func(i int) value.Value { return bigint(i / 37 % 5) }},
		{false, func(i int) value.Value { return str(strings.Repeat("é", i%20) + strconv.Itoa(random.Int())) }},
		{true, func(i int) value.Value {
			if i < 40_000 || i%7 == 0 {
				return value.Null(types.Varchar)
			}
			return str(strings.Repeat("k", random.IntN(9)))
		}},
	}
	written, want := &stream{}, make([][]value.Value, len(makers))
	for start := 0; start < rows; start += 5000 {
		next := &batch.Batch{Rows: 5000}
		for column, maker := range makers {
			for i := range next.Rows {
				want[column] = append(want[column], maker.at(start+i))
			}
			next.Columns = append(next.Columns, batchtest.Vector(random, want[column][0].Type, want[column][start:]))
		}
		written.batches = append(written.batches, next)
	}
	f.check(f.write(named("t.parquet", options{"row_group_size": value.Int(types.Integer, groupRows)}), written))
	reader := f.openWithArrow("t.parquet")
	if reader.NumRowGroups() != 2 || len(reader.MetaData().ColumnOrders) != len(makers) {
		t.Fatalf("got %d row groups and %d column orders", reader.NumRowGroups(), len(reader.MetaData().ColumnOrders))
	}
	for number := range 2 {
		for column, maker := range makers {
			group := reader.RowGroup(number)
			want := want[column][number*groupRows:][:group.NumRows()]
			if !slices.EqualFunc(f.readWithArrow(group, column), want, func(got []byte, v value.Value) bool {
				return (got == nil) == v.Null && bytes.Equal(got, spelled(v))
			}) {
				t.Errorf("column %d of row group %d has other values", column, number)
			}
			if about, _ := group.MetaData().ColumnChunk(column); about.HasDictionaryPage() != maker.coded {
				t.Errorf("column %d has a dictionary: %v", column, !maker.coded)
			}
			f.checkPageIndex(reader, number, column, want)
		}
	}
}

func (f *fixture) checkPageIndex(reader *file.Reader, group, column int, want []value.Value) {
	indexes, err := reader.GetPageIndexReader().RowGroup(group)
	f.check(err)
	ranges, err := indexes.GetColumnIndex(column)
	f.check(err)
	offsets, err := indexes.GetOffsetIndex(column)
	f.check(err)
	about, err := reader.RowGroup(group).MetaData().ColumnChunk(column)
	f.check(err)
	pages, offset := offsets.GetPageLocations(), about.DataPageOffset()
	for i, page := range pages {
		rows := want[page.FirstRowIndex:]
		if i+1 < len(pages) {
			rows = want[page.FirstRowIndex:pages[i+1].FirstRowIndex]
		}
		if page.Offset != offset || page.CompressedPageSize > 256<<10 || len(rows) > 40_000 {
			f.Errorf("page %d of column %d has %d rows, and lies at %+v", i, column, len(rows), page)
		}
		offset += int64(page.CompressedPageSize)
		present := slices.DeleteFunc(slices.Clone(rows), func(v value.Value) bool { return v.Null })
		if ranges.GetNullCounts()[i] != int64(len(rows)-len(present)) || ranges.GetNullPages()[i] != (len(present) == 0) {
			f.Errorf("page %d of column %d miscounts its NULLs", i, column)
		}
		if len(present) > 0 && (!bytes.Equal(ranges.GetMinValues()[i], spelled(slices.MinFunc(present, value.Compare))) ||
			!bytes.Equal(ranges.GetMaxValues()[i], spelled(slices.MaxFunc(present, value.Compare)))) {
			f.Errorf("page %d of column %d has the range %q to %q", i, column, ranges.GetMinValues()[i], ranges.GetMaxValues()[i])
		}
	}
}

func TestEveryTypeSurvivesManyParquetPages(t *testing.T) {
	f, random := inFolder(t), rand.New(rand.NewPCG(5, 6))
	codecs := []string{"snappy", "zstd", "gzip", "brotli", "lz4", "none"}
	for i, column := range batchtest.Types {
		for _, distinct := range []int{1, 40, 5000} {
			choices, want, rows := batchtest.Values(random, column, distinct), []value.Value{}, &stream{}
			for i := range choices {
				storable(&choices[i])
			}
			for len(want) < 5000 {
				start := len(want)
				for range 1 + random.IntN(3000) {
					want = append(want, choices[random.IntN(distinct)])
				}
				rows.batches = append(rows.batches, rowsOf(batchtest.Vector(random, column, want[start:])))
			}
			f.check(f.write(named("t.parquet", options{"compression": str(codecs[i%len(codecs)])}), rows))
			if _, got, err := f.read(named("t.parquet", nil)); err != nil || !batchtest.Equal(got[0], want) {
				t.Errorf("%d values of %s changed: %v", distinct, column, err)
			}
		}
	}
}

func TestParquetFileDoesNotDependOnThreads(t *testing.T) {
	f := inFolder(t)
	rows := rowsOf(sequence(50_000, func(i int) int64 { return int64(i % 777) }), varchars(50_000, strconv.Itoa))
	fields := []types.Field{{Name: "a", Type: types.BigInt}, {Name: "b", Type: types.Varchar}}
	for _, threads := range []int{1, 16} {
		s, err := f.session.Snapshot(context.Background(), threads, writing(""))
		f.check(err)
		target := named(strconv.Itoa(threads)+".parquet", options{"row_group_size": value.Int(types.Integer, 1000)})
		_, err = s.Write(target, fields, &stream{batches: []*batch.Batch{rows}})
		s.Close()
		f.check(err)
	}
	if f.contents("1.parquet") != f.contents("16.parquet") {
		t.Error("the files differ")
	}
}

func TestParquetBoundsOfLongStrings(t *testing.T) {
	f := inFolder(t)
	for _, c := range []struct {
		v       value.Value
		bounded bool
	}{
		{str(strings.Repeat("a", 1000)), true},
		{str(strings.Repeat("語", 1000)), true},
		{str("a" + strings.Repeat("\U0010ffff", 1000)), true},
		{str(strings.Repeat("\U0010ffff", 1000)), false},
		{value.Value{Type: types.Blob, Str: "\x01" + strings.Repeat("\xff", 1000)}, true},
		{value.Value{Type: types.Blob, Str: strings.Repeat("\xff", 1000)}, false},
	} {
		f.check(f.write(named("t.parquet", nil), streamOf(batch.FromValues(c.v.Type, []value.Value{c.v}))))
		stats := f.openWithArrow("t.parquet").MetaData().RowGroups[0].Columns[0].MetaData.Statistics
		least, greatest := string(stats.MinValue), string(stats.MaxValue)
		valid := c.v.Type.ID == types.BlobID || utf8.ValidString(least) && utf8.ValidString(greatest)
		if stats.IsSetMaxValue() != c.bounded || c.bounded && (least > c.v.Str || greatest < c.v.Str || len(greatest) > 260 || !valid || stats.GetIsMaxValueExact()) {
			t.Errorf("%.9q has the bounds %q and %q", c.v.Str, least, greatest)
		}
	}
}

func TestParquetTimesHaveTheLegacyAnnotation(t *testing.T) {
	f := inFolder(t)
	one := func(t types.Type) *batch.Vector { return batch.FromValues(t, []value.Value{value.Int(t, 0)}) }
	f.check(f.write(named("t.parquet", nil), streamOf(one(types.Time), one(types.Timestamp), one(types.TimestampTZ))))
	is := &schema.ConvertedTypes
	for i, want := range []schema.ConvertedType{is.TimeMicros, is.TimestampMicros, is.TimestampMicros} {
		if got := f.openWithArrow("t.parquet").MetaData().GetSchema()[i+1].ConvertedType; got == nil || schema.ConvertedType(*got) != want {
			t.Errorf("column %d is annotated as %v", i, got)
		}
	}
	f.want(named("t.parquet", nil), "a TIME: 00:00:00; b TIMESTAMP: 1970-01-01 00:00:00; c TIMESTAMP WITH TIME ZONE: 1970-01-01 00:00:00+00")
}
