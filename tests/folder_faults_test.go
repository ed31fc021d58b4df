package tests

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/engine"
	"github.com/gsql/gsql/internal/sys/vfs"
	"github.com/gsql/gsql/internal/sys/vfs/faultfs"
)

func TestAFailedExportLeavesTheOldOne(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	t.Chdir(r.folder)
	r.prepare("CREATE TABLE a AS SELECT 0 AS n; CREATE TABLE b AS FROM a; EXPORT DATABASE 'out'")
	if err := os.Chmod("out/a.csv", 0o600); err != nil {
		t.Fatal(err)
	}
	for _, operation := range []faultfs.Operation{faultfs.Writing, faultfs.Syncing, faultfs.Renaming} {
		inTurn(r, r.disk, operation, func(int) { r.prepare("UPDATE a SET n = n + 1") }, func(nth int) {
			old := r.contentsOf("out")
			_, err := r.engine.Exec(t.Context(), "EXPORT DATABASE 'out'")
			if r.disk.Fail(operation, 0); maps.Equal(r.contentsOf("out"), old) == (err == nil) {
				t.Fatalf("call %d of operation %d: got %v, and left %v", nth, operation, err, r.contentsOf("out"))
			}
		})
	}
	if info, err := os.Stat("out/a.csv"); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file lost its permissions: %v, %v", info, err)
	}
}

// mortal leaves a folder as a kill would: after so many renames and removals, it makes no more.
type mortal struct {
	vfs.FS
	left *atomic.Int64
}

var errKilled = errors.New("killed")

func (m mortal) Rename(from, to string) error {
	if m.left.Add(-1) < 0 {
		return errKilled
	}
	return m.FS.Rename(from, to)
}

func (m mortal) Remove(name string) error {
	if m.left.Add(-1) < 0 {
		return errKilled
	}
	return m.FS.Remove(name)
}

// newMortalRig's function runs SQL until that many changes are made, and reports whether it was cut short.
func newMortalRig(t *testing.T) (*rig, func(changes int64, sql string) bool) {
	const plenty = 1 << 40
	var left atomic.Int64
	left.Store(plenty)
	r := newRig(t, gsql.WithDevice(gsql.CPU), gsql.Option(engine.WithFileLayer(func(inner vfs.FS) vfs.FS { return mortal{inner, &left} })))
	t.Chdir(r.folder)
	return r, func(changes int64, sql string) bool {
		left.Store(changes)
		_, err := r.engine.Exec(t.Context(), sql)
		left.Store(plenty)
		return err != nil
	}
}

const (
	oldPartitions = "COPY (SELECT i AS k, 'old' AS s FROM range(2) r(i)) TO 'out' (PARTITION_BY k, OVERWRITE)"
	newPartitions = "COPY (SELECT i AS k, 'new' AS s FROM range(1, 3) r(i)) TO 'out' (PARTITION_BY k, OVERWRITE)"
	noPartitions  = "COPY (SELECT 1 a, 1 b LIMIT 0) TO 'out' (PARTITION_BY a, APPEND)"
)

func TestTheNextWriteUndoesAKilledOne(t *testing.T) {
	r, killAfter := newMortalRig(t)
	r.prepare(oldPartitions)
	old := r.contentsOf("out")
	for changes := int64(0); killAfter(changes, newPartitions); changes++ {
		r.wantFailure("COPY (FROM 'out') TO 'out' (PARTITION_BY k, OVERWRITE)", "was killed")
		killAfter(changes%5, noPartitions)
		r.prepare(noPartitions)
		got := r.contentsOf("out")
		// A hidden folder that has lost its place for old files is left for a minute.
		maps.DeleteFunc(got, func(name, _ string) bool {
			return strings.HasPrefix(name, ".gsql-") && !strings.Contains(name, "/old/")
		})
		if !maps.Equal(got, old) {
			t.Fatalf("a kill after %d changes left %v", changes, got)
		}
	}
	r.prepare(noPartitions) // the last kill came after the commit
	r.wantAnswer("FROM 'out'", "new 1\nnew 2")
	if left, _ := filepath.Glob("out/.gsql-*/old"); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestUndoingAKilledWriteSparesLaterFiles(t *testing.T) {
	r, killAfter := newMortalRig(t)
	r.prepare(oldPartitions)
	killAfter(4, newPartitions)
	r.prepare("COPY (SELECT 'later' AS s) TO 'out/k=1/data_0.csv'")
	r.wantFailure(noPartitions, "k=1/data_0.csv has been written since")
	r.wantAnswer("SELECT s FROM 'out/k=1/data_0.csv'", "later")
	kept, _ := filepath.Glob("out/.gsql-*/old")
	r.wantAnswer("SELECT s FROM '"+strings.Join(kept, "")+"'", "old\nold")
}

func TestAKilledExportIsNotImported(t *testing.T) {
	r, killAfter := newMortalRig(t)
	r.prepare("CREATE TABLE t AS SELECT 1 AS n; EXPORT DATABASE 'out'; UPDATE t SET n = 2")
	killAfter(4, "EXPORT DATABASE 'out'")
	r.wantFailure("DROP TABLE t; IMPORT DATABASE 'out'", "was killed")
	stale := "out/.gsql-1-" + strings.Repeat("A", 26) // of a writer that was killed before it had a lock
	if err := os.Mkdir(stale, 0o700); err != nil {
		t.Fatal(err)
	}
	r.wantAnswer(noPartitions+"; IMPORT DATABASE 'out'; FROM t", "1")
	r.wantNames("out", "load.sql schema.sql t.csv")
}

func TestAWriteSparesOneThatIsRunning(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	t.Chdir(r.folder)
	meanwhile := sync.OnceValue(func() error {
		_, err := r.engine.Exec(context.Background(), "COPY (SELECT 5 AS k, 10 AS n) TO 'out' (PARTITION_BY k, APPEND)")
		return err
	})
	slow := newRig(t, gsql.WithDevice(gsql.CPU), gsql.Option(engine.WithFileLayer(func(inner vfs.FS) vfs.FS { return beforeRename{inner, meanwhile} })))
	slow.prepare("COPY (SELECT i AS k, 1 AS n FROM range(3) r(i)) TO 'out' (PARTITION_BY k, APPEND)")
	r.wantAnswer("SELECT sum(n) FROM 'out'", "13")
}

type beforeRename struct {
	vfs.FS
	first func() error
}

func (b beforeRename) Rename(from, to string) error {
	return errors.Join(b.first(), b.FS.Rename(from, to))
}
