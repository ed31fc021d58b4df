package durable

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gsql/gsql"
)

func TestAttachUnderAnotherName(t *testing.T) {
	path, _ := loaded(t, 3)
	e := open(t, "")
	run(t, e, "CREATE TABLE stock (qty INTEGER); ATTACH '"+path+"' AS old")
	want(t, e, "FROM old.sales.low", "631")
	want(t, e, "INSERT INTO old.sales.stock (sku) VALUES (-1) RETURNING ticket", "2102")
	wantError(t, try(e, "DROP SEQUENCE old.sales.tickets"), gsql.KindConstraint, "stock")
	want(t, e, "USE old.sales; SELECT count(*) FROM stock", "2102")
	wantError(t, try(e, "DETACH old"), gsql.KindUsage, "in use")
	run(t, e, "USE memory; DETACH old")
	want(t, open(t, path), "SELECT count(*), nextval('sales.tickets') FROM sales.stock", "2102 2103")
}

func TestATransactionChangesOneStoredDatabase(t *testing.T) {
	e := open(t, newPath(t))
	run(t, e, "ATTACH '"+newPath(t)+"' AS other; ATTACH ':memory:' AS scratch")
	run(t, e, "BEGIN; CREATE TABLE other.t AS SELECT 1; CREATE TABLE scratch.t AS SELECT 2")
	wantError(t, try(e, "CREATE TABLE t AS SELECT 3"), gsql.KindUsage, "only one stored database")
	wantError(t, try(e, "DETACH other"), gsql.KindUsage, "has changed")
	want(t, e, "COMMIT; FROM other.t UNION ALL FROM scratch.t", "1,2")

	tx, err := e.Begin(t.Context())
	check(t, err)
	run(t, tx, "INSERT INTO other.t FROM range(3000)")
	run(t, e, "DETACH other")
	wantError(t, tx.Commit(), gsql.KindConflict, "detached")

	wantError(t, try(e, "ATTACH OR REPLACE '"+os.Args[0]+"' AS scratch"), gsql.KindFile)
	want(t, e, "FROM scratch.t", "2")
}

func TestAFileLastsAsLongAsItIsRead(t *testing.T) {
	t.Chdir(t.TempDir())
	e := open(t, "shop.gsql")
	path, err := filepath.Abs("shop.gsql")
	check(t, err)
	t.Chdir(t.TempDir())
	wantFiles := func(count int) {
		t.Helper()
		if files := readFolder(t, path); len(files) != 1+count {
			t.Fatalf("%d segment files, want %d", len(files)-1, count)
		}
	}
	run(t, e, "CREATE TABLE t AS FROM range(5000) r(i); BEGIN; CREATE TABLE u AS FROM range(5000)")
	wantFiles(2)
	run(t, e, "ROLLBACK")
	wantFiles(1)
	reader, err := e.Begin(t.Context())
	check(t, err)
	run(t, e, "DROP TABLE t")
	want(t, reader, "SELECT sum(i) FROM t", "12497500")
	check(t, reader.Commit())
	wantFiles(0)
}

func TestABackupTakenDuringChanges(t *testing.T) {
	path, state := loaded(t, 5)
	e, backup := open(t, path), newPath(t)
	run(t, e, "ATTACH '"+backup+"' AS backup")
	tx, err := e.Begin(t.Context())
	check(t, err)
	run(t, e, "DELETE FROM sales.stock; DROP TABLE feed")
	run(t, tx, "COPY FROM DATABASE shop TO backup")
	check(t, tx.Commit())
	check(t, e.Close())
	if got := stateOf(t, open(t, backup)); got != state {
		t.Errorf("the backup has\n%swant\n%s", got, state)
	}
}
