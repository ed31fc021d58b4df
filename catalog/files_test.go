package catalog_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/batch/batchtest"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

type options = map[string]value.Value

var str = value.Varchar

// inFolder is a fixture whose working directory is a new folder.
func inFolder(t testing.TB) *fixture {
	t.Chdir(t.TempDir())
	return newFixture(t, catalog.Options{})
}

func named(path string, given options) schema.Files {
	return schema.Files{Paths: []string{path}, Options: given, ParseType: func(name string) (types.Type, error) {
		return map[string]types.Type{"DATE": types.Date, "INTEGER": types.Integer, "VARCHAR": types.Varchar, "MONEY": types.Decimal(9, 2)}[name], nil
	}}
}

func (f *fixture) put(path, contents string) {
	f.check(os.MkdirAll(filepath.Dir(path), 0o755))
	f.check(os.WriteFile(path, []byte(contents), 0o644))
}

func (f *fixture) contents(path string) string {
	data, err := os.ReadFile(path)
	f.check(err)
	return string(data)
}

func (f *fixture) write(target schema.Files, rows *stream) error {
	var fields []types.Field
	for i, column := range rows.batches[0].Columns {
		fields = append(fields, types.Field{Name: string(rune('a' + i)), Type: column.Type})
	}
	_, err := f.snapshot("").Write(target, fields, rows)
	return err
}

func streamOf(columns ...*batch.Vector) *stream {
	return &stream{batches: []*batch.Batch{rowsOf(columns...)}}
}

func (f *fixture) read(files schema.Files, hints ...plan.Hint) ([]types.Field, [][]value.Value, error) {
	s, err := f.session.Snapshot(context.Background(), 4, writing(""))
	f.check(err)
	defer s.Close()
	source, err := s.Read(files)
	if err != nil {
		return nil, nil, err
	}
	columns, err := f.scan(source, hints...)
	return source.Schema(), columns, err
}

// show prints files as "name TYPE: value|value; name TYPE: ...", or their error.
func (f *fixture) show(files schema.Files, hints ...plan.Hint) string {
	fields, columns, err := f.read(files, hints...)
	if known, ok := errors.AsType[*sqlerr.Error](err); ok {
		return fmt.Sprintf("%s error: %v", known.Kind, err)
	}
	f.check(err)
	var shown []string
	for i, column := range columns {
		var cells []string
		for _, cell := range column {
			cells = append(cells, text.Format(cell))
		}
		shown = append(shown, fmt.Sprintf("%s %s: %s", fields[i].Name, fields[i].Type, strings.Join(cells, "|")))
	}
	return strings.Join(shown, "; ")
}

// want compares with show. A wanted text that ends in ... is a prefix.
func (f *fixture) want(files schema.Files, want string, hints ...plan.Hint) {
	f.Helper()
	got := f.show(files, hints...)
	if prefix, open := strings.CutSuffix(want, "..."); got != want && (!open || !strings.HasPrefix(got, prefix)) {
		f.Errorf("\n got %s\nwant %s", got, want)
	}
}

func sharedData(t *testing.T, folder string) string {
	path := filepath.Join("..", "..", "shared", "data", folder)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("the sample files are not at %s", path)
	}
	return path
}

// storable changes values that some format cannot hold.
func storable(v *value.Value) {
	v.Interval = types.IntervalValue{Months: v.Interval.Months & 0xff, Days: v.Interval.Days & 0xff, Micros: v.Interval.Micros & 0xffff * 1000}
	if v.Type.ID == types.HugeIntID {
		v.Int = v.Int.Shr(1)
	}
	for i := range v.Children {
		storable(&v.Children[i])
	}
}

func TestEveryTypeSurvivesEveryFormat(t *testing.T) {
	f, random := inFolder(t), rand.New(rand.NewPCG(3, 4))
	for _, path := range []string{"t.parquet", "t.arrow", "t.arrows", "t.csv", "t.tsv.gz", "t.jsonl.zst", "t.json"} {
		for _, column := range slices.Repeat(batchtest.Types, 2) {
			var want []value.Value
			rows := &stream{}
			for range 3 {
				values := batchtest.Values(random, column, 1+random.IntN(100))
				for i := range values {
					storable(&values[i])
				}
				want, rows.batches = append(want, values...), append(rows.batches, rowsOf(batchtest.Vector(random, column, values)))
			}
			f.check(f.write(named(path, nil), rows))
			back := named(path, nil)
			back.Into = []types.Field{{Name: "a", Type: column}}
			_, got, err := f.read(back)
			if err != nil || !batchtest.Equal(got[0], want) {
				t.Errorf("%s changed in %s: %v", column, path, err)
			}
		}
	}
}

func TestFailedWriteLeavesTheOldFile(t *testing.T) {
	f, broken := inFolder(t), errors.New("broken")
	for _, path := range []string{"t.parquet", "t.arrow", "t.csv.gz", "t.json"} {
		f.put(path, "old")
		rows := streamOf(sequence(200_000, func(i int) int64 { return int64(i) }))
		rows.err = broken
		err := f.write(named(path, nil), rows)
		left, _ := os.ReadDir(".")
		if !errors.Is(err, broken) || f.contents(path) != "old" || len(left) != 1 {
			t.Errorf("%s: got %v, and left %v", path, err, left)
		}
		f.check(os.Remove(path))
	}
	f.wantError(f.write(named("missing/t.csv", nil), streamOf(bigints(1))), sqlerr.File, "missing/t.csv")
	f.wantError(f.write(named("t.csv", options{"per_thread_output": str("a")}), streamOf(bigints(1))), sqlerr.Unsupported, "per_thread_output")
}

func TestGlobsListsAndPartitions(t *testing.T) {
	f := inFolder(t)
	f.put("d/year=2023/city=New%20York/a.csv", "n,day\n1,01/02/2023\n")
	f.put("d/year=2024/city=NULL/b.csv", "day,n\n13/02/2024,2.5\n")
	f.put("d/_SUCCESS", "x")
	const all = "n DOUBLE: 1.0|2.5; day DATE: 2023-02-01|2024-02-13; city VARCHAR: New York|NULL; year BIGINT: 2023|2024"
	for _, path := range []string{"d/*/*/*.csv", "d/**/?.csv", "d"} {
		f.want(named(path, nil), all)
	}
	f.want(named("d", nil), "n DOUBLE: 2.5;...", plan.Hint{Ordinal: 3, Compare: function.Greater, Value: value.Int(types.BigInt, 2023)})
	f.want(named("d/*.parquet", nil), "file error: no files match d/*.parquet")
	f.want(named("https://example.invalid/a.csv", nil), "unsupported error: URLs...")

	f.check(f.write(named("1.parquet", nil), streamOf(batch.FromValues(types.TinyInt, []value.Value{value.Int(types.TinyInt, 1)}))))
	f.check(f.write(named("2.parquet", nil), streamOf(bigints(2), bigints(3))))
	f.want(named("*.parquet", nil), "file error: 1.parquet has no column b...")
	both := schema.Files{Paths: []string{"2.parquet", "1.parquet"}, Options: options{"union_by_name": value.Bool(true), "filename": value.Bool(true)}}
	f.want(both, "a BIGINT: 2|1; b BIGINT: 3|NULL; filename VARCHAR: 2.parquet|1.parquet")
}

func TestConfinement(t *testing.T) {
	open := inFolder(t)
	open.put("inside/a.csv", "a\n1\n")
	open.put("inside-not/b.csv", "b\n2\n")
	if err := os.Symlink("../inside-not/b.csv", "inside/link.csv"); err != nil {
		t.Skip("symbolic links cannot be made here")
	}
	f := newFixture(t, catalog.Options{Folders: []string{"inside"}})
	f.want(named("inside/a*.csv", nil), "a BIGINT: 1")
	f.check(f.write(named("inside/new.csv", nil), streamOf(bigints(1))))
	for _, path := range []string{"inside-not/b.csv", "inside/../inside-not/b.csv", "inside/link.csv", "inside/l*.csv", "*/b.csv"} {
		f.want(named(path, nil), "file error: cannot...")
		if !strings.Contains(path, "*") {
			f.wantError(f.write(named(path, nil), streamOf(bigints(1))), sqlerr.File)
		}
	}
	if f.contents("inside-not/b.csv") != "b\n2\n" {
		t.Error("a file outside the folder changed")
	}
	none := newFixture(t, catalog.Options{NoFiles: true})
	none.want(named("inside/a.csv", nil), "file error: cannot use inside/a.csv: file access is turned off")
	none.wantError(none.write(named("c.csv", nil), streamOf(bigints(1))), sqlerr.File, "turned off")
}

func TestStandardInput(t *testing.T) {
	f := inFolder(t)
	for _, format := range []string{"csv", "json", "parquet", "arrow", "arrows"} {
		given := options{"format": str(format)}
		f.check(f.write(named("saved", given), streamOf(bigints(1, 2))))
		newFixture(t, catalog.Options{Stdin: strings.NewReader(f.contents("saved"))}).want(named("/dev/stdin", given), "a BIGINT: 1|2")
	}

	// The rows arrive while the pipe is still open, and only once.
	reader, writer := io.Pipe()
	saved := []byte(f.contents("saved"))
	go func() { _, _ = io.Copy(writer, bytes.NewReader(saved[:len(saved)-8])) }()
	piped := newFixture(t, catalog.Options{Stdin: reader})
	source, err := piped.snapshot("").Read(named("-", options{"format": str("arrow")}))
	f.check(err)
	rows := 0
	f.check(each(source, plan.ScanRequest{Memory: piped.pool}, func(b *batch.Batch) error { rows += b.Rows; return writer.Close() }))
	if _, err = piped.scan(source); rows != 2 {
		t.Errorf("read %d rows", rows)
	}
	f.wantError(err, sqlerr.File, "only once")
}

func TestUnreadPartsAndChangedFiles(t *testing.T) {
	f := inFolder(t)
	f.put("t.csv", "a\n1\n")
	source, err := f.snapshot("").Read(named("t.csv", nil))
	f.check(err)
	scanner, err := source.Open(context.Background(), plan.ScanRequest{Memory: f.pool})
	f.check(err)
	_, err = scanner.Next(context.Background())
	f.check(err)
	scanner.Close()
	f.put("t.csv", "a\nother\n")
	_, err = f.scan(source)
	f.wantError(err, sqlerr.File, "changed")
}
