//go:build unix

package durable

import (
	"context"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/gsql/gsql"
)

func TestDetachWaitsForWritersEvenInATransaction(t *testing.T) {
	e, path, pipe := open(t, ""), newPath(t), filepath.Join(t.TempDir(), "rows.csv")
	check(t, syscall.Mkfifo(pipe, 0o600))
	run(t, e, "ATTACH '"+path+"' AS other; CREATE TABLE other.t (n INTEGER)")
	loading := make(chan error)
	go func() { loading <- try(e, "COPY other.t FROM '"+pipe+"'") }()
	rows, err := os.OpenFile(pipe, os.O_WRONLY, 0) // returns once the COPY has begun
	check(t, err)
	for _, sql := range []string{"DETACH other", "ATTACH OR REPLACE ':memory:' AS other"} {
		tx, err := e.Begin(t.Context())
		check(t, err)
		brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		_, err = tx.Exec(brief, sql)
		cancel()
		wantError(t, err, gsql.KindCanceled)
		check(t, tx.Rollback())
	}
	_, err = rows.WriteString("7\n")
	check(t, err)
	check(t, rows.Close())
	check(t, <-loading)
	run(t, e, "BEGIN; DETACH other; CREATE TABLE t AS SELECT 1; COMMIT")
	want(t, open(t, path), "FROM t", "7")
}
