package large

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/gsql/gsql"
)

// Database runs statements in any engine.
type Database interface {
	Exec(ctx context.Context, statements string) error

	// Number runs a query that gives one BIGINT.
	Number(ctx context.Context, query string) (int64, error)
}

// Engine is a Database.
type Engine struct{ *gsql.Engine }

// Exec implements Database.
func (e Engine) Exec(ctx context.Context, statements string) error {
	_, err := e.Engine.Exec(ctx, statements)
	return err
}

// Number implements Database.
func (e Engine) Number(ctx context.Context, query string) (number int64, err error) {
	records, err := e.QueryArrow(ctx, query)
	if err != nil {
		return 0, err
	}
	defer records.Release()
	for records.Next() {
		number = integers(records.RecordBatch(), 0)[0]
	}
	return number, records.Err()
}

// Accounts is a table with a primary key, and the checksum that it should have. Its changes are timed.
type Accounts struct {
	Database
	rows      int64 // at first
	scattered bool  // the keys are in no order, so that statistics rule no segment out

	random   *rand.Rand
	changed  map[int64]bool // rows are changed only once, so that their values are known
	inserted int64
	checksum int64
}

// checksumQuery is the query that is timed. Row i has the balance i % 1000, and a status of i % 5 + 1 letters.
const checksumQuery = `SELECT sum(length(status) * total)::BIGINT FROM (SELECT status, sum(balance) AS total FROM accounts WHERE branch % 100 <> 100 GROUP BY status)`

func weight(row int64) int64 { return row%5 + 1 }

// LoadAccounts makes the table.
func LoadAccounts(ctx context.Context, db Database, rows int64, scattered bool) (*Accounts, error) {
	a := &Accounts{Database: db, rows: rows, scattered: scattered, random: rand.New(rand.NewPCG(1, 1)), changed: map[int64]bool{}}
	for row := range rows {
		a.checksum += weight(row) * (row % 1000)
	}
	return a, db.Exec(ctx, `CREATE OR REPLACE TABLE accounts (id BIGINT PRIMARY KEY, branch INTEGER, balance BIGINT, status VARCHAR, note VARCHAR);
		INSERT INTO accounts `+a.selecting(fmt.Sprintf("range(%d) r(i)", rows)))
}

// key is SQL for the key of a row.
func (a *Accounts) key(row string) string {
	if a.scattered {
		return fmt.Sprintf("%s * %d %% %d", row, shuffle, modulus)
	}
	return row
}

func (a *Accounts) keyOf(row int64) string { return a.key(strconv.FormatInt(row, 10) + "::BIGINT") }

func (a *Accounts) selecting(from string) string {
	return fmt.Sprintf("SELECT %s AS id, (i %% 997)::INTEGER AS branch, i %% 1000 AS balance, left('state', i %% 5 + 1) AS status, 'note ' || i AS note FROM %s", a.key("i"), from)
}

func timed(work func() error) (float64, error) {
	start := time.Now()
	err := work()
	return time.Since(start).Seconds(), err
}

// Query times a scan of the table, and checks its answer.
func (a *Accounts) Query(ctx context.Context) (float64, error) {
	return timed(func() error {
		got, err := a.Number(ctx, checksumQuery)
		if err == nil && got != a.checksum {
			err = fmt.Errorf("the checksum is %d, want %d", got, a.checksum)
		}
		return err
	})
}

// OneRowChanges are the names that Change takes.
var OneRowChanges = []string{"insert", "update", "delete"}

// Change times a statement that changes one row.
func (a *Accounts) Change(ctx context.Context, name string) (float64, error) {
	row := a.random.Int64N(a.rows)
	for a.changed[row] {
		row = a.random.Int64N(a.rows)
	}
	var statement string
	switch a.changed[row] = true; name {
	case "insert":
		statement = fmt.Sprintf("INSERT INTO accounts VALUES (%s, 1, 7, 'st', 'a new account')", a.keyOf(a.rows+a.inserted))
		a.inserted, a.checksum = a.inserted+1, a.checksum+2*7
	case "update":
		statement = "UPDATE accounts SET balance = balance + 1 WHERE id = " + a.keyOf(row)
		a.checksum += weight(row)
	default:
		statement = "DELETE FROM accounts WHERE id = " + a.keyOf(row)
		a.checksum -= weight(row) * (row % 1000)
	}
	return timed(func() error { return a.Exec(ctx, statement) })
}

// Upsert times one of a tenth as many rows as the table has, in no order. Half are new, and half add to balances that are
// spread over the table. It must come before any Change, and be the only one.
func (a *Accounts) Upsert(ctx context.Context) (float64, error) {
	count := a.rows / 10
	err := a.Exec(ctx, "CREATE OR REPLACE TEMPORARY TABLE arrivals AS "+a.selecting(fmt.Sprintf(
		"(SELECT CASE WHEN j %% 2 = 0 THEN j * 10 + j // 2 %% 5 ELSE %d + j // 2 END AS i FROM (SELECT n * %d %% %d AS j FROM range(%[3]d) r(n)))", a.rows, shuffle, count)))
	if err != nil {
		return 0, err
	}
	for j := range count {
		row := a.rows + j/2
		if j%2 == 0 {
			row = j*10 + j/2%5
			a.changed[row] = true
		}
		a.checksum += weight(row) * (row % 1000)
	}
	a.inserted = count
	return timed(func() error {
		return a.Exec(ctx, "INSERT INTO accounts FROM arrivals ON CONFLICT (id) DO UPDATE SET balance = accounts.balance + excluded.balance")
	})
}
