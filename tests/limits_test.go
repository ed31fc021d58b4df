package tests

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gsql/gsql"
)

func (r *rig) file(name string, contents []byte) string {
	r.Helper()
	path := filepath.Join(r.folder, name)
	if err := os.WriteFile(path, contents, 0o600); err != nil {
		r.Fatal(err)
	}
	return "'" + path + "'"
}

func listOf(count int, format string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ",")
}

func TestStatedLimitsRefuseQuickly(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	long := bytes.Repeat([]byte("x"), 65<<20)
	doubling := "WITH c0 AS NOT MATERIALIZED (SELECT 1 AS a)"
	aliases := "SELECT i AS a0"
	for i := range 40 {
		doubling += fmt.Sprintf(", c%d AS NOT MATERIALIZED (FROM c%d UNION ALL FROM c%[2]d)", i+1, i)
		aliases += fmt.Sprintf(", a%d + a%[1]d AS a%d", i, i+1)
	}
	for _, c := range []struct{ name, sql, limit string }{
		{"statement size", "SELECT '" + string(long) + "'", "64 MiB"},
		{"brackets", "SELECT " + strings.Repeat("(", 1e6) + "1" + strings.Repeat(")", 1e6), "1000 deep"},
		{"chain", "SELECT 1" + strings.Repeat("+1", 1e5), "10000 deep"},
		{"prefixes", "SELECT " + strings.Repeat("NOT ", 1e5) + "true", "10000 deep"},
		{"expression size", aliases + " FROM range(1) r(i)", "1048576 operations"},
		{"grouping sets", "SELECT 1 FROM range(1) r(i) GROUP BY CUBE (" + listOf(40, "i + %d") + ")", "grouping sets"},
		{"pivot columns", "PIVOT range(1000000) ON range", "4096 columns"},
		{"macro cycle", "CREATE MACRO f(x) AS x; CREATE MACRO g(x) AS f(x); CREATE OR REPLACE MACRO f(x) AS g(x); SELECT f(1)", "calls itself"},
		{"macro in a subquery", "CREATE MACRO h(x) AS (SELECT h(x) + h(x)); SELECT h(1)", "calls itself"},
		{"table macro", "CREATE MACRO r() AS TABLE FROM r() UNION ALL FROM r(); FROM r()", "calls itself"},
		{"macro size", "CREATE MACRO d(x) AS x + x; SELECT " + strings.Repeat("d(", 60) + "1" + strings.Repeat(")", 60), "100000 operations"},
		{"listed frame", "SELECT mode(range) OVER (ORDER BY range) FROM range(100000)", "10000 rows"},
		{"table columns", "CREATE TABLE wide (" + listOf(20_000, "c%d INTEGER") + ")", "16384"},
		{"file columns", "FROM " + r.file("wide.csv", []byte(listOf(20_000, "c%d")+"\n"+listOf(20_000, "%d")+"\n")), "16384"},
		{"CSV line", "FROM " + r.file("line.csv", slices.Concat([]byte("a,b\n1,"), long, []byte("\n"))), "64 MiB"},
		{"CSV field", "FROM " + r.file("field.csv", slices.Concat([]byte("a,b\n1,\"\n"), long)), "64 MiB"},
		{"JSON nesting", "FROM " + r.file("deep.json", []byte(strings.Repeat(`{"a":`, 1e5)+"1"+strings.Repeat("}", 1e5))), "64"},
	} {
		started := time.Now()
		_, err := r.engine.Exec(t.Context(), c.sql)
		if took := time.Since(started); err == nil || kindOf(err) == gsql.KindInternal || !strings.Contains(err.Error(), c.limit) || took > 5*time.Second {
			t.Errorf("%s: got %.300v after %v, want the limit of %s", c.name, err, took, c.limit)
		}
	}
	// Each level doubles the rows, but must not double the work of planning.
	started := time.Now()
	if _, err := r.engine.Exec(t.Context(), "EXPLAIN "+doubling+" FROM c40"); err != nil && kindOf(err) != gsql.KindResource || time.Since(started) > 5*time.Second {
		t.Errorf("doubling CTEs: got %v after %v", err, time.Since(started))
	}
}

func TestCorruptFilesFailWithinTheMemoryLimit(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU), gsql.WithMemoryLimit(16<<20))
	r.createPair("VIEW", 40)
	for _, name := range []string{"t.parquet", "t.arrow", "t.csv.gz", "t.json.zst"} {
		path := filepath.Join(r.folder, name)
		r.prepare("COPY (SELECT i, s, [k, g] AS l FROM t) TO '%s'", path)
		whole, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		read := func(contents []byte) error {
			_, err := r.engine.Exec(t.Context(), "FROM "+r.file(name, contents))
			if host, _ := r.hooks.InUse(); host != 0 || kindOf(err) == gsql.KindInternal {
				t.Fatalf("%s: got %v, with %d bytes in use", name, err, host)
			}
			return err
		}
		for size := 8; size < len(whole); size += 7 {
			if err := read(whole[:size]); kindOf(err) != gsql.KindFile {
				t.Fatalf("%s cut to %d bytes: got %v", name, size, err)
			}
		}
		// Any four bytes may be a length. Elsewhere they only change a value, which may pass.
		for at := 0; at+4 <= len(whole); at += 4 {
			claim := slices.Clone(whole)
			binary.LittleEndian.PutUint32(claim[at:], 1<<31-8)
			_ = read(claim)
		}
		if err := read(whole); err != nil {
			t.Error(err)
		}
	}
}
