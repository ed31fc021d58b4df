package gsql_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/gsql/gsql"
)

// sqlRunner is an engine, a connection or a transaction.
type sqlRunner interface {
	Query(ctx context.Context, sql string, args ...any) (*gsql.Rows, error)
}

// firstInt runs statements, and gives the first cell of the last one's result, or 0.
func firstInt(on sqlRunner, sql string) (first int, err error) {
	rows, err := on.Query(context.Background(), sql)
	if err != nil {
		return 0, err
	}
	if rows.Next() {
		err = rows.Scan(&first)
	}
	return first, errors.Join(err, rows.Err(), rows.Close())
}

func wantInt(t *testing.T, on sqlRunner, sql string, want int) {
	t.Helper()
	if got, err := firstInt(on, sql); err != nil || got != want {
		t.Fatalf("%s: got %d and %v, want %d", sql, got, err, want)
	}
}

func wantKind(t *testing.T, on sqlRunner, sql string, kind gsql.Kind) {
	t.Helper()
	_, err := firstInt(on, sql)
	_ = expectError(t, err, kind)
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// withAccounts has the accounts 0 to 9, with 100 in each.
func withAccounts(t *testing.T) (e *gsql.Engine, a, b *gsql.Conn) {
	e, err := gsql.Open(gsql.WithDevice(gsql.CPU))
	noError(t, err)
	t.Cleanup(func() { noError(t, e.Close()) })
	wantInt(t, e, "CREATE TABLE accounts (id INTEGER PRIMARY KEY, balance INTEGER); INSERT INTO accounts SELECT i, 100 FROM range(10) r(i)", 0)
	a, err = e.Connect()
	noError(t, err)
	b, err = e.Connect()
	noError(t, err)
	return e, a, b
}

const total = "SELECT sum(balance) FROM accounts"

func TestATransactionSeesItsSnapshot(t *testing.T) {
	e, a, _ := withAccounts(t)
	tx, err := e.Begin(t.Context())
	noError(t, err)
	wantInt(t, tx, "CREATE TABLE mine AS SELECT 7; FROM mine", 7)
	wantKind(t, e, "FROM mine", gsql.KindName)
	wantInt(t, a, "DROP TABLE accounts; CREATE VIEW later AS SELECT 1", 0)
	wantInt(t, tx, total, 1000)
	wantKind(t, tx, "FROM later", gsql.KindName)
	wantInt(t, tx, "CREATE TABLE began AS SELECT now() AS t; SELECT count(*) FROM began WHERE t = now()", 1)
	noError(t, tx.Commit())
	wantInt(t, a, "FROM mine", 7)
	wantKind(t, tx, "CREATE TABLE late (i INTEGER)", gsql.KindUsage)
	_ = expectError(t, tx.Rollback(), gsql.KindUsage)
}

func TestTheLaterCommitConflicts(t *testing.T) {
	for _, pair := range [][2]string{
		{"UPDATE accounts SET balance = 1 WHERE id = 1", "DELETE FROM accounts WHERE id = 1"},
		{"INSERT INTO accounts VALUES (20, 1)", "INSERT INTO accounts VALUES (20, 2)"},
		{"INSERT INTO accounts VALUES (20, 1)", "DROP TABLE accounts"},
		{"INSERT INTO accounts VALUES (20, 1)", "CREATE OR REPLACE TABLE accounts AS SELECT 1 AS balance"},
		{"INSERT INTO accounts VALUES (20, 100)", "CREATE UNIQUE INDEX one ON accounts (id)"},
		{"CREATE TABLE u (i INTEGER); CREATE INDEX one ON u (i)", "CREATE UNIQUE INDEX One ON accounts (id)"},
		{"UPDATE accounts SET balance = 1", "ALTER TABLE accounts RENAME TO ledger"},
		{"CREATE TABLE n (i INTEGER)", "CREATE VIEW n AS SELECT 1"},
		{"CREATE TABLE s.t (i INTEGER)", "DROP SCHEMA s"},
		{"CREATE TABLE t (i BIGINT DEFAULT nextval('q'))", "DROP SEQUENCE q"},
	} {
		for first := range pair {
			_, a, b := withAccounts(t)
			wantInt(t, a, "CREATE SCHEMA s; CREATE SEQUENCE q; BEGIN; "+pair[first], 0)
			wantInt(t, b, "BEGIN; CREATE TABLE witness (i INTEGER); "+pair[1-first], 0)
			wantInt(t, a, "COMMIT", 0)
			wantKind(t, b, "COMMIT", gsql.KindConflict)
			wantKind(t, b, "FROM witness", gsql.KindName)
		}
	}
}

func TestOneOfManySimultaneousIndexesGetsTheName(t *testing.T) {
	e, _, _ := withAccounts(t)
	var all sync.WaitGroup
	for i := range 8 {
		wantInt(t, e, fmt.Sprintf("CREATE TABLE t%d AS FROM range(20000) r(i)", i), 0)
	}
	for i := range 8 {
		all.Go(func() {
			if _, err := firstInt(e, fmt.Sprintf("CREATE UNIQUE INDEX IF NOT EXISTS one ON t%d (i)", i)); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	wantInt(t, e, "SELECT count(*) FROM duckdb_indexes()", 1)
}

func TestAFailedStatementAbortsItsTransaction(t *testing.T) {
	_, a, _ := withAccounts(t)
	wantInt(t, a, "BEGIN; DELETE FROM accounts WHERE id = 1", 0)
	wantKind(t, a, "SELECT typo", gsql.KindName)
	wantInt(t, a, total, 900)
	wantKind(t, a, "INSERT INTO accounts VALUES (1, 5), (2, 5)", gsql.KindConstraint)
	wantKind(t, a, total, gsql.KindUsage)
	wantKind(t, a, "COMMIT", gsql.KindUsage)
	wantInt(t, a, total, 1000)

	wantKind(t, a, "BEGIN; DELETE FROM accounts; INSERT INTO typo VALUES (1); COMMIT", gsql.KindName)
	wantInt(t, a, total, 1000)
	wantKind(t, a, "BEGIN READ ONLY; DELETE FROM accounts; COMMIT", gsql.KindUsage)
}

func TestTemporaryThingsBelongToAConnection(t *testing.T) {
	e, a, b := withAccounts(t)
	wantInt(t, a, "CREATE TEMP TABLE accounts AS SELECT 1 AS balance; "+total, 1)
	wantInt(t, a, "SELECT sum(balance) FROM memory.accounts", 1000)
	wantInt(t, b, total, 1000)
	wantInt(t, a, "ATTACH ':memory:' AS other; USE other; CREATE TABLE t AS SELECT 5; FROM t", 5)
	wantKind(t, b, "FROM t", gsql.KindName)
	wantInt(t, b, "FROM other.t", 5)
	noError(t, a.Close())
	wantKind(t, a, "SELECT 1", gsql.KindUsage)

	wantInt(t, e, "CREATE TEMP TABLE own AS SELECT 3", 0)
	tx, err := e.Begin(t.Context())
	noError(t, err)
	wantInt(t, tx, "DELETE FROM own", 0)
	noError(t, tx.Rollback())
	wantInt(t, e, "FROM own", 3)
	wantKind(t, b, "FROM own", gsql.KindName)
}

func TestAContextEndsItsTransaction(t *testing.T) {
	e, a, _ := withAccounts(t)
	ctx, cancel := context.WithCancel(t.Context())
	tx, err := a.Begin(ctx)
	noError(t, err)
	wantInt(t, a, "DELETE FROM accounts", 0)
	wantInt(t, tx, "SELECT count(*) FROM accounts", 0)
	for cancel(); tx.InTransaction(); {
		runtime.Gosched()
	}
	wantKind(t, tx, total, gsql.KindCanceled)
	_ = expectError(t, tx.Commit(), gsql.KindCanceled)
	wantInt(t, e, total, 1000)
	wantInt(t, a, total, 1000)
}

// Statements outside a transaction race with transactions on the same rows, and only the latter may conflict.
func TestConcurrentTransfersKeepTheTotal(t *testing.T) {
	e, _, _ := withAccounts(t)
	var group sync.WaitGroup
	for worker := range 6 {
		group.Go(func() {
			for done := 0; done < 30; {
				sql := "UPDATE accounts SET balance = balance + 1 - 2 * id WHERE id < 2"
				if worker%2 == 0 {
					sql = "BEGIN; UPDATE accounts SET balance = balance + 1 WHERE id = 0; UPDATE accounts SET balance = balance - 1 WHERE id = 1; COMMIT"
				}
				sum, err := firstInt(e, sql+"; "+total)
				if failure, is := errors.AsType[*gsql.Error](err); is && failure.Kind == gsql.KindConflict && worker%2 == 0 {
					continue
				}
				if done++; err != nil || sum != 1000 {
					t.Errorf("%s: the total is %d, with %v", sql, sum, err)
					return
				}
			}
		})
	}
	group.Wait()
	wantInt(t, e, "SELECT balance FROM accounts WHERE id = 0", 100+6*30)
}

func TestDriverTransactions(t *testing.T) {
	source := "device=cpu&database=" + filepath.Join(t.TempDir(), "shop.gsql")
	db, err := sql.Open("gsql", source)
	noError(t, err)
	db.SetMaxOpenConns(1)
	exec := func(on interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
	}, text string) {
		t.Helper()
		_, err := on.ExecContext(t.Context(), text)
		noError(t, err)
	}
	exec(db, "CREATE TABLE t (i INTEGER)")
	for _, commit := range []bool{true, false} {
		tx, err := db.BeginTx(t.Context(), nil)
		noError(t, err)
		if exec(tx, "INSERT INTO t VALUES (1)"); commit {
			noError(t, tx.Commit())
		} else {
			noError(t, tx.Rollback())
		}
	}

	abandoned, err := db.Conn(t.Context())
	noError(t, err)
	exec(abandoned, "BEGIN")
	exec(abandoned, "INSERT INTO t VALUES (10)")
	noError(t, abandoned.Close())
	exec(db, "INSERT INTO t VALUES (100)")

	for _, text := range []string{"BEGIN", "DELETE FROM t", "INSERT INTO t VALUES (1000)", "ROLLBACK"} {
		exec(db, text)
	}
	noError(t, db.Close())

	db, err = sql.Open("gsql", source+"&read_only=true")
	noError(t, err)
	var sum int
	if noError(t, db.QueryRow("SELECT sum(i) FROM t").Scan(&sum)); sum != 101 {
		t.Errorf("the sum is %d", sum)
	}
	_, err = db.Exec("DELETE FROM t")
	_ = expectError(t, err, gsql.KindUsage)
	noError(t, db.Close())
}
