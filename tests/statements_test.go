package tests

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/exec/gpu/hal"
)

// wantRows compares a statement's rows on the CPU, in order, with lines of values between spaces.
func (r *rig) wantRows(sql string, want ...string) {
	r.Helper()
	for i := range want {
		want[i] += "\n"
	}
	r.want(probe{sql: sql, ordered: true}, want, gsql.WithDevice(gsql.CPU))
}

func (r *rig) wantRefusal(sql string, kind gsql.Kind, message string) {
	r.Helper()
	if _, err := r.engine.Exec(r.Context(), sql); kindOf(err) != kind || !strings.Contains(err.Error(), message) {
		r.Errorf("%s: got %v, want a %s error about %q", sql, err, kind, message)
	}
}

const numberedTable = `DROP SEQUENCE IF EXISTS s CASCADE; CREATE SEQUENCE s; CREATE TABLE w (id BIGINT DEFAULT nextval('s'), n DOUBLE)`

func TestASequenceHasNoGapAfterTheGPUFails(t *testing.T) {
	needDevice(t)
	r := newRig(t, gsql.WithDevice(device), gsql.WithBatchRows(100), gsql.WithVerify())
	inTurn(r, r.hooks, hal.Launching, func(int) { r.prepare(numberedTable) }, func(nth int) {
		if _, err := r.engine.Exec(t.Context(), "INSERT INTO w (n) SELECT i * 3 FROM range(400) r(i) WHERE i % 2 = 0"); err != nil {
			t.Fatalf("launch %d: %v", nth, err)
		}
		r.wantRows("SELECT count(*), count(*) FILTER (n = (id - 1) * 6), currval('s') FROM w", "200 200 200")
	})
}

func TestASequenceHasNoGapAfterAWrongGuessOfTypes(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	path := filepath.Join(r.folder, "late.csv")
	r.prepare("COPY (SELECT CASE WHEN i < 299999 THEN i::VARCHAR ELSE i || '.5' END AS n FROM range(300000) r(i)) TO '%s'", path)
	r.prepare(numberedTable+"; INSERT INTO w (n) FROM '%s'", path)
	r.wantRows("SELECT max(n), count(*) FILTER (id = floor(n) + 1), currval('s') FROM w", "299999.5 300000 300000")
}

func TestChangesOnDevice(t *testing.T) {
	needDevice(t)
	r := newRig(t, gsql.WithDevice(device), gsql.WithVerify())
	r.prepare("CREATE TABLE w (k BIGINT PRIMARY KEY, n BIGINT CHECK (n >= 0)); INSERT INTO w SELECT i, i FROM range(4) r(i); DELETE FROM w WHERE k = 0")
	stats := r.want(probe{ordered: true, sql: `INSERT INTO w SELECT 5 - i % 4, 10 + i FROM range(6) r(i)
		ON CONFLICT DO UPDATE SET n = n + excluded.n RETURNING k, n`}, []string{"5 10\n", "4 11\n", "3 15\n", "2 15\n"})
	if !stats.Verified || stats.CPUOperators > 0 || stats.Statement != "INSERT" || stats.Rows != 4 {
		t.Errorf("got %+v", stats)
	}
	r.wantRefusal("UPDATE w SET n = n - 11 RETURNING k::VARCHAR", gsql.KindConstraint, "CHECK")
	r.wantRows("FROM w", "1 1", "2 15", "3 15", "5 10", "4 11")
}

func TestAFewChangesByKeyScanNothing(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	for _, keyType := range []string{"BIGINT", "VARCHAR"} {
		r.prepare("CREATE OR REPLACE TABLE w (k %s PRIMARY KEY, n BIGINT); INSERT INTO w SELECT i * 7919 %% 50021, 0 FROM range(50021) r(i)", keyType)
		two := fmt.Sprintf("(VALUES ('7'::%[1]s, 1), ('49000'::%[1]s, 1))", keyType)
		for _, statement := range []string{
			"UPDATE w SET n = 1 WHERE k IN ('7', '49000')",
			"INSERT OR IGNORE INTO w FROM " + two,
			"INSERT INTO w FROM " + two + " ON CONFLICT DO UPDATE SET n = n + excluded.n",
			"MERGE INTO w USING " + two + " s(k, n) USING (k) WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT",
		} {
			_, scan, _ := strings.Cut(r.analyze(statement), "Scan w")
			if scan, _, _ = strings.Cut(scan, "\n"); !strings.Contains(scan, "(rows 2,") {
				t.Errorf("%s read more than two rows: %s", statement, scan)
			}
		}
	}
}

func TestStoredTextKeepsItsMeaning(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	path := filepath.Join(t.TempDir(), "shop.gsql")
	r.prepare(`ATTACH '%s' AS shop; USE shop; CREATE SCHEMA a; CREATE SCHEMA b; CREATE SEQUENCE a.ids START 10;
		CREATE TABLE a.t AS SELECT 'a' AS place; USE shop.a;
		CREATE VIEW b.found AS FROM t; CREATE VIEW own AS FROM t; CREATE VIEW b.spelled AS SELECT shop.a.t.place FROM shop.a.t;
		CREATE TABLE b.numbered (id INTEGER DEFAULT nextval('ids'));
		USE memory; DETACH shop; ATTACH '%[1]s' AS other;
		CREATE TABLE other.b.t AS SELECT 'b' AS place; CREATE TEMP TABLE t AS SELECT 'temp' AS place; CREATE SEQUENCE other.b.ids;
		USE other.b`, path)
	r.wantRows("FROM found UNION ALL FROM a.own UNION ALL FROM spelled", "a", "a", "a")
	r.wantRows("INSERT INTO numbered DEFAULT VALUES RETURNING id", "10")
	r.prepare("DROP TABLE a.t")
	r.wantRefusal("FROM a.own", gsql.KindName, `"t" does not exist`)
	r.prepare("USE memory; DETACH other")
}

const backedUp = `CREATE SCHEMA "my s"; CREATE SEQUENCE "my s".ids START 5; CREATE SEQUENCE spent START 2 MAXVALUE 2; SELECT nextval('spent');
	CREATE TABLE "my s"."../t" (id INTEGER PRIMARY KEY DEFAULT nextval('"my s".ids'), s VARCHAR, twice AS (id * 2), CHECK (s <> 'bad'));
	INSERT INTO "my s"."../t" (s) VALUES (''), (NULL), (e'a,"b\nc'), (' x '), ('NULL');
	CREATE UNIQUE INDEX once ON "my s"."../t" (s); COMMENT ON COLUMN "my s"."../t".s IS 'it''s text';
	CREATE TABLE odd AS SELECT 170141183460469231731687303715884105727 AS h, -0.0::DOUBLE AS z, '\x00\xFF'::BLOB AS b,
		INTERVAL '1 month -2 days' AS i, ['a,b', NULL, 'NULL', '', '\'] AS l, {'a b': 'x}'} AS r;
	CREATE MACRO "my s".less(x) AS x - 1; CREATE TABLE lone AS FROM (VALUES (NULL), (1), (NULL)) v(n);
	CREATE VIEW z AS FROM lone; CREATE VIEW a (total) AS SELECT "my s".less(count(*)) FROM z;
	CREATE SCHEMA metrics; CREATE MACRO metrics.m(x) AS x + 1; CREATE MACRO early(x) AS metrics.m(x) * 2; CREATE TABLE ruled (n INTEGER DEFAULT early(1));
	CREATE TABLE gone (n INTEGER); CREATE VIEW broken AS FROM gone; DROP TABLE gone`

func TestACopyOfADatabaseHoldsAllOfIt(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	r.prepare("ATTACH ':memory:' AS original; USE original; %s", backedUp)
	contents := probe{ordered: true, sql: `SELECT t::VARCHAR FROM "my s"."../t" t UNION ALL SELECT odd::VARCHAR FROM odd UNION ALL SELECT total::VARCHAR FROM a
		UNION ALL SELECT sql FROM duckdb_tables() WHERE database_name = current_database()`}
	want := r.onCPU(contents)
	for i, options := range []string{"", "(FORMAT parquet)", "(FORMAT arrow)", "(FORMAT json)", "(DELIMITER '|', COMPRESSION gzip)", "direct"} {
		r.prepare("USE original; ATTACH ':memory:' AS restored")
		if folder := filepath.Join(r.folder, fmt.Sprint(i)); options == "direct" {
			r.prepare("COPY FROM DATABASE original TO restored; USE restored")
		} else {
			r.prepare("EXPORT DATABASE '%s' %s", folder, options)
			if err := os.Rename(folder, folder+"moved"); err != nil {
				t.Fatal(err)
			}
			r.prepare("USE restored; IMPORT DATABASE '%smoved'", folder)
		}
		r.want(contents, want)
		r.wantRows(`INSERT INTO "my s"."../t" (s) VALUES ('new') RETURNING id, twice`, "10 20")
		r.wantRows("SELECT comment FROM duckdb_columns() WHERE comment IS NOT NULL AND database_name = 'restored'", "it's text")
		r.wantRefusal(`INSERT INTO "my s"."../t" (s) VALUES (' x ')`, gsql.KindConstraint, " x ")
		r.wantRefusal("SELECT nextval('spent')", gsql.KindData, "maximum")
		r.wantRows("INSERT INTO ruled DEFAULT VALUES RETURNING n", "4")
		r.wantRefusal("DROP MACRO metrics.m", gsql.KindConstraint, "ruled")
		r.wantRefusal("FROM broken", gsql.KindName, "gone")
		r.prepare("USE memory; DETACH restored")
	}
	r.prepare("DETACH original")
}

// DuckDB binds a macro when it is made, so it needs this order.
func TestAnExportDefinesEachThingAfterThoseThatItNames(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	r.prepare(`CREATE MACRO z() AS 1; CREATE MACRO y() AS z(); CREATE TABLE x (n INTEGER DEFAULT y()); CREATE VIEW w AS FROM x;
		CREATE MACRO v() AS TABLE FROM w; CREATE VIEW u AS FROM v(); EXPORT DATABASE '%s'`, r.folder)
	script, err := os.ReadFile(filepath.Join(r.folder, "schema.sql"))
	if err != nil {
		t.Fatal(err)
	}
	var names string
	for line := range strings.Lines(string(script)) {
		if name := strings.TrimSuffix(strings.Fields(line)[2], "()"); len(name) == 1 {
			names += name
		}
	}
	if names != "zyxwvu" {
		t.Errorf("the order is %s in\n%s", names, script)
	}
}

func TestAnImportTakesViewsInAnyOrder(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	const script = `CREATE VIEW a (i) AS SELECT * FROM b; COMMENT ON COLUMN a.i IS 'kept'; CREATE VIEW b AS SELECT * FROM c;
		CREATE VIEW broken (j) AS SELECT * FROM gone; CREATE VIEW c AS SELECT 7 AS n;`
	if err := errors.Join(os.WriteFile(filepath.Join(r.folder, "schema.sql"), []byte(script), 0o600), os.WriteFile(filepath.Join(r.folder, "load.sql"), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	r.prepare("IMPORT DATABASE '%s'; CREATE TABLE gone AS SELECT 8 AS n", r.folder)
	r.wantRows("SELECT i, j FROM a, broken", "7 8")
	r.wantRows("SELECT table_name, column_name, comment FROM duckdb_columns() WHERE table_name IN ('a', 'b') ORDER BY 1", "a i kept", "b n <nil>")
}

func TestAFailedImportOrExportLeavesNoHalf(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	r.prepare("CREATE TABLE a AS SELECT 1 AS n; CREATE TABLE b AS SELECT 2 AS n; EXPORT DATABASE '%s'", r.folder)
	last, export, restore := filepath.Join(r.folder, "b.csv"), "EXPORT DATABASE '"+r.folder+"'", "IMPORT DATABASE '"+r.folder+"'"
	if err := errors.Join(os.Remove(last), os.Mkdir(last, 0o700)); err != nil {
		t.Fatal(err)
	}
	r.prepare("ATTACH ':memory:' AS restored; USE restored")
	r.wantRefusal(restore, gsql.KindFile, "b.csv")
	r.wantRows("SHOW TABLES")
	old := r.contentsOf(r.folder)
	r.wantRefusal("USE memory; UPDATE a SET n = 3; "+export, gsql.KindFile, "b.csv")
	if got := r.contentsOf(r.folder); !maps.Equal(got, old) {
		t.Errorf("the folder holds %v", got)
	}
}

func TestAConfinedEngineExportsOnlyWithinItsFolders(t *testing.T) {
	inside, outside := t.TempDir(), t.TempDir()
	newRig(t).prepare("CREATE TABLE w (n INTEGER); EXPORT DATABASE '%s/theirs'", outside)
	if err := os.Symlink(outside, filepath.Join(inside, "link")); err != nil {
		t.Skip(err)
	}
	r := newRig(t, gsql.WithFolders(inside))
	for _, folder := range []string{outside, inside + "/link", inside + "/../" + filepath.Base(outside)} {
		r.wantRefusal("EXPORT DATABASE '"+folder+"/new'", gsql.KindFile, "new")
		r.wantRefusal("IMPORT DATABASE '"+folder+"/theirs'", gsql.KindFile, "theirs")
	}
	if left, _ := os.ReadDir(outside); len(left) != 1 {
		t.Errorf("the folder outside holds %v", left)
	}
	r.prepare("CREATE TABLE w AS SELECT 7 AS n; EXPORT DATABASE '%s/own'; DROP TABLE w; IMPORT DATABASE '%[1]s/own'", inside)
	r.wantRows("FROM w", "7")
}
