package gsql_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestATimeKeepsItsInstantInAnyZone(t *testing.T) {
	engine := open(t)
	at := time.Date(2024, 7, 1, 0, 0, 0, 0, time.UTC)
	execute(t, engine, "SET TimeZone = 'America/Lima'; CREATE TABLE t (z TIMESTAMPTZ, w TIMESTAMP, d DATE)")
	_, err := engine.Exec(t.Context(), "INSERT INTO t VALUES ($1, $1, $1)", at)
	must(t, err)
	expect(t, engine, "2024-06-30 19:00:00-05", "SELECT z FROM t WHERE z = $1 AND w = $1 AND d = $1 AND z > $1 - INTERVAL 1 HOUR", at)
	db := engine.DB()
	defer func() { must(t, db.Close()) }()
	var z, w, d time.Time
	must(t, db.QueryRow("FROM t").Scan(&z, &w, &d))
	if !z.Equal(at) || z.Location().String() != "America/Lima" || !w.Equal(at) || !d.Equal(at) {
		t.Errorf("%v came back as %v, %v and %v", at, z, w, d)
	}
}

func TestTextFilesFollowTheZone(t *testing.T) {
	engine, path := open(t), filepath.Join(t.TempDir(), "t.csv")
	execute(t, engine, "SET TimeZone = 'Asia/Kolkata'; COPY (SELECT to_timestamp(0) z, [z] l, TIMESTAMP '2024-01-01' w) TO '"+path+"'")
	written, err := os.ReadFile(path)
	must(t, err)
	if want := "z,l,w\n1970-01-01 05:30:00+05:30,['1970-01-01 05:30:00+05:30'],2024-01-01 00:00:00\n"; string(written) != want {
		t.Errorf("wrote %q, want %q", written, want)
	}
	query := "SELECT epoch_ms(w) FROM read_csv('" + path + "', types = {'w': 'TIMESTAMPTZ'})"
	expect(t, engine, "1704047400000", query)
	execute(t, engine, "RESET TimeZone")
	expect(t, engine, "1704067200000", query)
}
