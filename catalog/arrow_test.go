package catalog_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/batch/batchtest"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// arrowBytes is a file or a stream that has those records, each a list of columns.
func (f *fixture) arrowBytes(asStream bool, records [][]arrow.Array, settings ...ipc.Option) []byte {
	var fields []arrow.Field
	for i, column := range records[0] {
		fields = append(fields, arrow.Field{Name: fmt.Sprint("c", i), Type: column.DataType(), Nullable: true})
	}
	described := arrow.NewSchema(fields, nil)
	var data bytes.Buffer
	var writer interface {
		io.Closer
		Write(arrow.RecordBatch) error
	}
	var err error
	if settings = append(settings, ipc.WithSchema(described)); asStream {
		writer = ipc.NewWriter(&data, settings...)
	} else {
		writer, err = ipc.NewFileWriter(&data, settings...)
	}
	for _, columns := range records {
		err = errors.Join(err, writer.Write(array.NewRecordBatch(described, columns, -1)))
	}
	f.check(errors.Join(err, writer.Close()))
	return data.Bytes()
}

func (f *fixture) arrowColumn(of arrow.DataType, values string) arrow.Array {
	column, _, err := array.FromJSON(memory.DefaultAllocator, of, strings.NewReader(values))
	f.check(err)
	return column
}

// blobs has three rows, of which the first has that many bytes and starts with noise.
func blobs(size, noise int) arrow.Array {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data[:noise]) // never fails
	builder := array.NewBinaryBuilder(memory.DefaultAllocator, arrow.BinaryTypes.Binary)
	builder.AppendValues([][]byte{data, nil, nil}, nil)
	return builder.NewArray()
}

// scanColumns counts a file's rows and prints some of its columns, each as "value|value|".
func (f *fixture) scanColumns(path string, given options, ordinals ...int) (count int, shown []string, err error) {
	source, err := f.snapshot("").Read(named(path, given))
	if err != nil {
		return 0, nil, err
	}
	shown = make([]string, len(ordinals))
	err = each(source, plan.ScanRequest{Memory: f.pool, Ordinals: ordinals}, func(rows *batch.Batch) error {
		count += rows.Rows
		for i, column := range rows.Columns {
			for _, cell := range batchtest.Read(column) {
				shown[i] += text.Format(cell) + "|"
			}
		}
		return nil
	})
	return count, shown, err
}

// The last column is larger than the memory limit, so a scan that loaded it would fail.
func TestArrowScansLoadOnlyTheColumnsNeeded(t *testing.T) {
	const texts, lists = `["a", null, "a string too long to lie in a view"]`, `[[1, 2], null, [3, null]]`
	const shownTexts, shownLists = "a|NULL|a string too long to lie in a view|", "[1, 2]|NULL|[3, NULL]|"
	f, number := inFolder(t), arrow.PrimitiveTypes.Int16
	var columns []arrow.Array
	var want []string
	for _, c := range []struct {
		of            arrow.DataType
		values, shown string
	}{
		{arrow.BinaryTypes.StringView, texts, shownTexts},
		{arrow.Null, `[null, null, null]`, "NULL|NULL|NULL|"},
		{&arrow.DictionaryType{IndexType: number, ValueType: arrow.BinaryTypes.String}, texts, shownTexts},
		{arrow.ListOf(arrow.BinaryTypes.StringView), `[["a string too long to lie in a view"], [], null]`, "[a string too long to lie in a view]|[]|NULL|"},
		{arrow.FixedSizeListOf(2, number), lists, shownLists},
		{arrow.ListViewOf(number), lists, shownLists},
		{arrow.LargeListOf(number), lists, shownLists},
		{arrow.MapOf(number, number), `[[{"key": 1, "value": 2}], null, []]`, "{1=2}|NULL|{}|"},
		{arrow.StructOf(arrow.Field{Name: "x", Type: number, Nullable: true}), `[{"x": 1}, null, {"x": null}]`, "{'x': 1}|NULL|{'x': NULL}|"},
		{arrow.FixedWidthTypes.Boolean, `[true, null, false]`, "true|NULL|false|"},
		{&arrow.FixedSizeBinaryType{ByteWidth: 1}, `["YQ==", null, "Yg=="]`, "a|NULL|b|"},
		{&arrow.Decimal128Type{Precision: 5, Scale: 1}, `["1.5", null, "2.5"]`, "1.5|NULL|2.5|"},
		{arrow.BinaryTypes.LargeString, texts, shownTexts},
	} {
		columns, want = append(columns, f.arrowColumn(c.of, c.values)), append(want, c.shown+c.shown)
	}
	columns = append(columns, blobs(600<<10, 100<<10))
	f.pool.SetLimit(512 << 10)
	for _, settings := range [][]ipc.Option{nil, {ipc.WithZstd()}} {
		for _, asStream := range []bool{false, true} {
			f.put("t.arrow", string(f.arrowBytes(asStream, [][]arrow.Array{columns, columns}, settings...)))
			for i := range want {
				other := (i + 5) % len(want)
				if _, got, err := f.scanColumns("t.arrow", nil, i, other); err != nil || !slices.Equal(got, []string{want[i], want[other]}) {
					t.Errorf("columns %d and %d, as a stream %t: %q, %v", i, other, asStream, got, err)
				}
			}
			if count, _, err := f.scanColumns("t.arrow", nil); count != 6 || err != nil {
				t.Errorf("counted %d rows: %v", count, err)
			}
			if _, _, err := f.scanColumns("t.arrow", nil, len(want)); err == nil || !strings.Contains(err.Error(), "memory_limit") {
				t.Errorf("the large column gave %v", err)
			}
		}
	}
}

func TestDamagedArrowWithColumnsLeftOut(t *testing.T) {
	const blobBytes = 70 << 10
	f, given := inFolder(t), options{"format": str("arrow")}
	numbers := f.arrowColumn(arrow.PrimitiveTypes.Int32, `[1, null, 3]`)
	records := [][]arrow.Array{{numbers, blobs(blobBytes, 0)}}
	stream := f.arrowBytes(true, records)
	piped := newFixture(t, catalog.Options{Stdin: bytes.NewReader(stream[:len(stream)-1000])})
	_, _, err := piped.scanColumns("-", given, 0)
	f.wantError(err, sqlerr.File, "cut short")
	f.pool.SetLimit(8 << 20)
	for _, whole := range [][]byte{stream, f.arrowBytes(false, records)} {
		for at := 3; at < len(whole); at += 4 {
			if at > 600 && at < blobBytes {
				continue
			}
			damaged := bytes.Clone(whole)
			damaged[at] = 0x7f
			f.put("t.arrow", string(damaged))
			if count, _, err := f.scanColumns("t.arrow", given, 0); err == nil && count != 3 || sqlerr.Is(err, sqlerr.Internal) {
				t.Errorf("damage at %d gave %d rows: %v", at, count, err)
			}
		}
	}
}

func TestArrowStreamWithAGrowingDictionary(t *testing.T) {
	f := inFolder(t)
	coded := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.BinaryTypes.String}
	var records [][]arrow.Array
	for _, values := range []string{`["a"]`, `["a", "b"]`, `["a", "b", null, "c"]`} {
		records = append(records, []arrow.Array{f.arrowColumn(coded, values)})
	}
	f.put("t.arrows", string(f.arrowBytes(true, records, ipc.WithDictionaryDeltas(true))))
	f.want(named("t.arrows", nil), "c0 VARCHAR: a|a|b|a|b|NULL|c")
}

func TestArrowRecordsShareTheirDictionary(t *testing.T) {
	f := inFolder(t)
	coded := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.BinaryTypes.String}
	column := []arrow.Array{f.arrowColumn(coded, `["b", "a", "b"]`)}
	for _, asStream := range []bool{false, true} {
		f.put("t.arrow", string(f.arrowBytes(asStream, [][]arrow.Array{column, column, column}, ipc.WithLZ4())))
		source, err := f.snapshot("").Read(named("t.arrow", nil))
		f.check(err)
		uses := map[*batch.Vector]int{}
		f.check(each(source, plan.ScanRequest{Memory: f.pool, Ordinals: []int{0}}, func(rows *batch.Batch) error {
			uses[rows.Columns[0].Dict]++
			return nil
		}))
		if len(uses) != 1 || uses[nil] > 0 {
			t.Errorf("as a stream %t: the dictionaries are %v", asStream, uses)
		}
		f.want(named("t.arrow", nil), "c0 VARCHAR: b|a|b|b|a|b|b|a|b")
	}
}

// A stream need not mark its end, so a cut between two messages cannot be seen. Any other must be.
func TestArrowStreamCutWithinAMessage(t *testing.T) {
	f, given := inFolder(t), options{"format": str("arrows")}
	record := []arrow.Array{f.arrowColumn(arrow.PrimitiveTypes.Int32, `[1, null, 3]`)}
	whole, unseen := f.arrowBytes(true, [][]arrow.Array{record, record}), 0
	for size := range len(whole) {
		if survive(t, given, whole[:size]) == nil {
			unseen++
		}
	}
	if unseen != 3 {
		t.Errorf("%d cuts of 3 messages went unseen", unseen)
	}
}

func TestDamagedArrowDictionary(t *testing.T) {
	f, given := inFolder(t), options{"format": str("arrows")}
	coded := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.BinaryTypes.String}
	whole := f.arrowBytes(true, [][]arrow.Array{{f.arrowColumn(coded, `["a", "b", "c"]`)}})
	for at := 3; at < len(whole); at += 4 {
		damaged := bytes.Clone(whole)
		damaged[at] = 0x7f
		_ = survive(t, given, damaged) // which checks the error, and that nothing leaks
	}
}
