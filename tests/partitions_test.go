package tests

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/engine"
	"github.com/gsql/gsql/internal/sys/vfs"
	"github.com/gsql/gsql/internal/sys/vfs/faultfs"
)

// contentsOf gives the files under a folder, and also its folders, with a final slash.
func (r *rig) contentsOf(folder string) map[string]string {
	r.Helper()
	found := map[string]string{}
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		var contents []byte
		if err == nil && entry.IsDir() {
			name += "/"
		} else if err == nil {
			contents, err = os.ReadFile(filepath.Join(folder, name))
		}
		found[name] = string(contents)
		return err
	})
	if err != nil {
		r.Fatal(err)
	}
	return found
}

func (r *rig) wantNames(folder, want string) {
	r.Helper()
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(r.contentsOf(folder))), func(name string) bool { return name == "./" })
	if got := strings.Join(names, " "); got != want {
		r.Errorf("%s holds\n     %s\nwant %s", folder, got, want)
	}
}

func TestPartitionValuesReadBack(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU), gsql.WithBatchRows(4))
	t.Chdir(r.folder)
	r.prepare(`CREATE TABLE t AS SELECT i, k AS "_a/b" FROM range(3) r(i), unnest([NULL, '', 'NULL', 'null', '__HIVE_DEFAULT_PARTITION__',
		'../../x', '/etc', '..', 'a\b', '007', '7', 'a=b', '%%2F', 'a b+c', '*', 'é', chr(10), 'x._COPYING_']) u(k)`)
	want := r.onCPU(probe{sql: "FROM t"})
	for _, format := range []string{"parquet", "csv, COMPRESSION gzip", "json", "xlsx", "arrow, WRITE_PARTITION_COLUMNS"} {
		r.prepare(`COPY t TO 'out' (PARTITION_BY "_A/b", OVERWRITE, FORMAT %s)`, format)
		r.want(probe{sql: "FROM 'out'"}, want)
		if found := len(r.contentsOf(".")); found != 2+2*18 {
			t.Errorf("%s: there are %d files and folders", format, found)
		}
	}
	// The names are DuckDB's.
	r.prepare(`COPY (SELECT 1 AS a, true AS b, 1.50 AS c, TIMESTAMP '2020-01-01 10:00:00' AS d, NULL::INT AS e) TO 'typed/' (PARTITION_BY (b, c, d, e), TIMESTAMPFORMAT '%%Y')`)
	if got := r.contentsOf("typed")["b=true/c=1.50/d=2020-01-01%2010%3A00%3A00/e=__HIVE_DEFAULT_PARTITION__/data_0.csv"]; got != "a\n1\n" {
		t.Errorf("got %v", r.contentsOf("typed"))
	}
	r.prepare("COPY (SELECT i, [INTERVAL 1 MONTH, INTERVAL 30 DAY][i %% 2 + 1] AS k FROM range(4) r(i)) TO 'equal' (PARTITION_BY k)")
	r.wantAnswer("FROM 'equal' ORDER BY i", "0 1 month\n1 30 days\n2 1 month\n3 30 days")
	for _, spelled := range []string{"007", "1e3", "+7", "-0", " 7", "7.0", "0x7", "1_000", "2020-1-2", "9223372036854775808"} {
		r.prepare("COPY (SELECT 1 AS n, unnest(['7', '%s']) AS k) TO 'spelled' (PARTITION_BY k, OVERWRITE)", spelled)
		r.wantAnswer("SELECT '|' || k FROM 'spelled' WHERE k <> '7'", "|"+spelled)
	}
	r.prepare("COPY (SELECT i, i %% 2 AS k FROM range(6) r(i) ORDER BY i DESC) TO 'sorted' (PARTITION_BY k)")
	r.wantAnswer("SELECT i FROM 'sorted'", "4\n2\n0\n5\n3\n1")
}

func TestPartitionModes(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	t.Chdir(r.folder)
	write := func(rows, options string) string {
		return "COPY (FROM (VALUES " + rows + ") v(k, n)) TO 'out' (PARTITION_BY k" + options + ");"
	}
	const total = "SELECT sum(n) FROM 'out/*/*.csv'"
	r.wantAnswer(write("(1, 1), (2, 2)", "")+total, "3")
	r.wantFailure(write("(3, 4)", ""), "the folder is not empty")
	r.wantAnswer(write("(2, 4), (3, 8)", ", OVERWRITE_OR_IGNORE")+total, "13")
	r.wantAnswer(write("(1, 16)", ", APPEND")+total, "29")
	r.wantAnswer("COPY (FROM 'out' WHERE k = 1) TO 'out' (PARTITION_BY k, OVERWRITE);"+total, "17")
	r.file("out/README", nil)
	r.wantAnswer(write("(4, 1)", ", OVERWRITE, FILENAME_PATTERN 'part'")+total, "1")
	r.wantNames("out", "README k=4/ k=4/part0.csv")
	r.file("out/mine.csv", nil)
	for options, want := range map[string]string{
		", OVERWRITE":                            "mine.csv would be read with the new ones",
		", OVERWRITE, APPEND":                    "only one of",
		", APPEND, FILENAME_PATTERN 'a'":         "needs {uuid}",
		", APPEND, FILENAME_PATTERN '../{uuid}'": "a name with no folder",
		", APPEND, FILE_EXTENSION '/../../x'":    "a name with no folder",
	} {
		r.wantFailure(write("(5, 1)", options), want)
	}
	r.wantFailure("COPY (SELECT 1 AS k) TO 'new' (PARTITION_BY k)", "WRITE_PARTITION_COLUMNS")
	r.wantFailure("COPY (SELECT 1 AS k) TO 'new' (PARTITION_BY j)", `"j", which is not a column`)
	r.wantFailure("EXPORT DATABASE 'new' (PARTITION_BY k)", "takes no PARTITION_BY")
	r.wantFailure("COPY (SELECT 1 AS k) TO 'new.csv' (APPEND)", "cannot append")
	r.wantFailure("COPY (SELECT i AS k, INTERVAL (1 - i) DAY FROM range(3) r(i)) TO 'new' (PARTITION_BY k, FORMAT parquet)", "negative")
	r.wantFailure("COPY (SELECT 1 AS n, repeat('x', 5000) AS k) TO 'new' (PARTITION_BY k)", "cannot write")
	r.wantNames(".", "out/ out/README out/k=4/ out/k=4/part0.csv out/mine.csv")
}

func TestAFailureLeavesTheOldPartitions(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	t.Chdir(r.folder)
	for _, mode := range []string{"OVERWRITE", "OVERWRITE_OR_IGNORE", "APPEND"} {
		for _, operation := range []faultfs.Operation{faultfs.Finding, faultfs.Opening, faultfs.Writing, faultfs.Renaming} {
			var old map[string]string
			inTurn(r, r.disk, operation, func(int) {
				if old == nil {
					r.prepare("COPY (SELECT i AS k, 'old' AS s FROM range(2) r(i)) TO 'out' (PARTITION_BY k, OVERWRITE)")
					old = r.contentsOf("out")
				}
			}, func(nth int) {
				_, err := r.engine.Exec(t.Context(), "COPY (SELECT i AS k, 'new' AS s FROM range(1, 3) r(i)) TO 'out' (PARTITION_BY k, "+mode+")")
				if r.disk.Fail(operation, 0); err == nil {
					r.wantAnswer("SELECT count(*) FROM 'out' WHERE s = 'new'", "2")
					old = nil
				} else if r.wantDiskFailure(err, "out", operation, nth); !maps.Equal(r.contentsOf("out"), old) {
					t.Fatalf("%s, call %d of operation %d: left %v", mode, nth, operation, r.contentsOf("out"))
				}
			})
		}
	}
}

// countedFiles notes the most files that are being written at once.
type countedFiles struct {
	vfs.FS
	open, most *atomic.Int64
}

type countedFile struct {
	vfs.Writer
	open *atomic.Int64
}

func (c countedFiles) Create(name string) (vfs.Writer, error) {
	c.most.Store(max(c.most.Load(), c.open.Add(1)))
	created, err := c.FS.Create(name)
	return countedFile{created, c.open}, err
}

func (c countedFile) Sync() error { return nil } // which would take most of the test's time

func (c countedFile) Close() {
	c.open.Add(-1)
	c.Writer.Close()
}

func TestManyPartitionsTakeFewFilesAndLittleMemory(t *testing.T) {
	var open, most atomic.Int64
	layer := func(inner vfs.FS) vfs.FS { return countedFiles{inner, &open, &most} }
	r := newRig(t, gsql.WithDevice(gsql.CPU), gsql.Option(engine.WithFileLayer(layer)))
	t.Chdir(r.folder)
	r.prepare("SET memory_limit = '32MB'")
	_, stats := r.answer(probe{sql: "COPY (SELECT i, least(i % 2000, 1000) AS k, repeat('x', 400) || i AS s FROM range(100000) r(i)) TO 'out' (PARTITION_BY k, FORMAT parquet)"})
	if stats.Rows != 100000 || stats.BytesSpilled == 0 || most.Load() > 9 {
		t.Errorf("wrote %d rows, spilled %d bytes, and had %d files open", stats.Rows, stats.BytesSpilled, most.Load())
	}
	r.wantAnswer("SELECT count(*), count(DISTINCT filename) FROM read_parquet('out', filename = true) WHERE k = least(i % 2000, 1000)", "100000 1001")
}

// caseless is a file system that ignores the case of the value A.
type caseless struct{ vfs.FS }

func folded(name string) string { return strings.ReplaceAll(name, "k=A", "k=a") }

func (c caseless) Stat(name string) (vfs.Info, error) { return c.FS.Stat(folded(name)) }
func (c caseless) MakeFolder(name string) error       { return c.FS.MakeFolder(folded(name)) }
func (c caseless) Remove(name string) error           { return c.FS.Remove(folded(name)) }
func (c caseless) Rename(from, to string) error       { return c.FS.Rename(folded(from), folded(to)) }

func TestPartitionsThatDifferInCaseDoNotReplaceEachOther(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU), gsql.Option(engine.WithFileLayer(func(inner vfs.FS) vfs.FS { return caseless{inner} })))
	t.Chdir(r.folder)
	r.wantFailure("COPY (SELECT 1 AS n, unnest(['a', 'A']) AS k) TO 'out' (PARTITION_BY k)", "differs only in case")
	r.wantNames(".", "")
}

func TestCSVForOtherPrograms(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	t.Chdir(r.folder)
	r.prepare(`COPY (SELECT DATE '2020-01-02' AS é, TIMESTAMP '2020-01-01 10:00:00' AS b, NULL::DATE AS c) TO 't.csv' (BOM, DATEFORMAT '%%d/%%m/%%Y', TIMESTAMPFORMAT '%%H:%%M, %%d')`)
	if got := r.contentsOf(".")["t.csv"]; got != "\ufeffé,b,c\n02/01/2020,\"10:00, 01\",\n" {
		t.Errorf("got %q", got)
	}
	r.wantFailure("COPY (SELECT DATE '2020-01-02') TO 't.parquet' (DATEFORMAT '%d')", "dateformat is not supported")
	r.wantFailure("COPY (SELECT DATE '2020-01-02') TO 't.csv' (DATEFORMAT '%Q')", "%Q")
}
