package durable

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/gsql/gsql"
)

var rewriteSample = flag.Bool("rewrite-sample", false, "make the sample database again; never do so once its version is released")

const sample = "testdata/version1"

// The sample is compared with the tables that its script makes in memory.
func TestTheSampleOfVersion1Opens(t *testing.T) {
	script, err := os.ReadFile(sample + ".sql")
	check(t, err)
	if *rewriteSample {
		check(t, os.RemoveAll(sample+".gsql"))
		e := open(t, sample+".gsql")
		run(t, e, string(script))
		check(t, e.Close())
	}
	if damage := gsql.Check(t.Context(), sample+".gsql"); len(damage) > 0 {
		t.Fatal(damage)
	}
	path := newPath(t)
	writeFolder(t, path, readFolder(t, sample+".gsql"))
	stored, fresh := open(t, path), open(t, "")
	run(t, fresh, string(script))
	for _, sql := range []string{
		"SELECT other.plus(range), 'high'::level > 'low'::level, typeof(NULL::other.point) FROM upto(2)",
		"SELECT comment FROM duckdb_tables() UNION ALL SELECT comment FROM duckdb_columns()",
		"SELECT sql FROM duckdb_indexes()",
		"SELECT rowid FROM stored WHERE counter > 1990",
		"UPDATE stored SET small = 0 WHERE counter % 3 = 0; DELETE FROM inline WHERE flag; CHECKPOINT; INSERT INTO empty FROM stored",
	} {
		want(t, stored, sql, answer(t, fresh, sql))
		if got, expected := stateOf(t, stored), stateOf(t, fresh); got != expected {
			t.Fatalf("after %s the sample has\n%swant\n%s", sql, got, expected)
		}
	}
	want(t, stored, "SELECT count(*), sum(counter), count(DISTINCT coded) FROM stored", "2096 2203905 5")
	want(t, stored, "INSERT INTO other.rules (id, qty) VALUES (3, 6) RETURNING name, twice, serial", "none 12 20")
	for _, row := range strings.Fields("1,0,0 9,-1,0 9,4,0 9,0,10") {
		wantError(t, try(stored, "INSERT INTO other.rules (id, qty, serial) VALUES ("+row+")"), gsql.KindConstraint)
	}
}
