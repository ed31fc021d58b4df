package durable

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gsql/gsql"
)

// Under load, all clients move money between the same accounts, and log each transfer. Each also owns some runs of rows in
// items, where v is i plus a number that only it changes. So a client knows its own rows exactly, and the invariants of all.
const loadSchema = `
	CREATE TABLE accounts (id INTEGER PRIMARY KEY, balance BIGINT NOT NULL);
	INSERT INTO accounts SELECT i, 100 FROM range(5000) r(i);
	CREATE TABLE transfers (client INTEGER, serial INTEGER, payer INTEGER, payee INTEGER, amount INTEGER CHECK (amount > 0));
	CREATE TABLE items (client INTEGER, run INTEGER, i INTEGER, v BIGINT, note VARCHAR, PRIMARY KEY (client, run, i))`

// expectation is a query and its answer.
type expectation struct{ sql, answer string }

// invariants hold in every snapshot.
var invariants = []expectation{
	{"SELECT count(*), sum(balance) FROM accounts", "5000 500000"},
	{`SELECT count(*) FROM accounts LEFT JOIN (
		SELECT id, sum(amount) AS gain FROM (SELECT payee AS id, amount FROM transfers UNION ALL SELECT payer, -amount FROM transfers) GROUP BY id
	  ) USING (id) WHERE balance <> 100 + coalesce(gain, 0)`, "0"},
	{`SELECT count(*) FROM (FROM (SELECT client, run, count(*) AS n, min(v - i) AS low, max(v - i) AS high FROM items GROUP BY ALL)
	  WHERE n <> 10 + run % 3 * 2000 OR low <> high)`, "0"},
	{"SELECT count(*) FROM items WHERE note <> 'note ' || (run + i) % 500", "0"},
	{"SELECT count(*) FROM (SELECT i, row_number() OVER (PARTITION BY client, run ORDER BY v) AS place FROM items) WHERE place <> i + 1", "0"},
}

// runLength has some runs stay in the catalog, and others go to files.
func runLength(run int) int { return 10 + run%3*2000 }

type payment struct{ serial, payer, payee, amount int }

// client is one connection, and the model of what it has committed.
type client struct {
	*rand.Rand
	t      *testing.T
	id     int
	conn   *gsql.Conn
	counts *tally
	folder string

	serial    int
	runs      map[int]int // what was added to each
	transfers []payment
}

// step does one thing, and in one case of four cancels it at some moment. An error must mean that nothing changed.
func (c *client) step() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	if c.IntN(4) == 0 {
		defer time.AfterFunc(time.Duration(c.Int64N(int64(20*time.Microsecond)<<c.IntN(16))), cancel).Stop()
	}
	c.serial++
	var err error
	switch choice := c.IntN(100); {
	case choice < 25:
		err = c.moveMoney(ctx)
	case choice < 45:
		err = c.changeItem(ctx, c.conn, c.runs)
		if err == nil {
			c.counts.committed.Add(1)
		}
	case choice < 60:
		err = c.changeItems(ctx)
	case choice < 80:
		err = c.expect(ctx, c.conn, c.ownItems(c.runs), c.ownTransfers())
	case choice < 90:
		err = c.expect(ctx, c.conn, invariants[c.IntN(len(invariants))])
	case choice < 94:
		err = c.abandonResult(ctx)
	case choice < 98:
		err = c.copyItems(ctx)
	case choice < 99:
		err = c.expect(ctx, c.conn, expectation{"SELECT count(*), sum(n) FROM (SELECT count(*) AS n FROM range(200000) r(i) GROUP BY repeat('x', 200) || i % 100000)", "100000 200000"})
	default:
		_, err = c.conn.Exec(ctx, "CHECKPOINT")
	}
	switch {
	case err == nil:
	case isKind(err, gsql.KindCanceled) && ctx.Err() != nil:
		c.counts.canceled.Add(1)
	case isKind(err, gsql.KindResource):
		c.counts.outOfMemory.Add(1)
	default:
		c.t.Errorf("connection %d: %v", c.id, err)
	}
}

func (c *client) expect(ctx context.Context, on runner, expectations ...expectation) error {
	for _, each := range expectations {
		got, err := answerWithin(ctx, on, each.sql)
		if err != nil {
			return err
		}
		if got != each.answer {
			return fmt.Errorf("%s\n got %.500s\nwant %.500s", each.sql, got, each.answer)
		}
	}
	return nil
}

func (c *client) ownItems(runs map[int]int) expectation {
	var rows []string
	for _, run := range slices.Sorted(maps.Keys(runs)) {
		n := runLength(run)
		rows = append(rows, fmt.Sprint(run, n, n*(n-1)/2+n*runs[run]))
	}
	return expectation{fmt.Sprintf("SELECT run, count(*), sum(v) FROM items WHERE client = %d GROUP BY run ORDER BY run", c.id), strings.Join(rows, ",")}
}

func (c *client) ownTransfers() expectation {
	var rows []string
	for _, each := range c.transfers {
		rows = append(rows, fmt.Sprint(each.serial, each.payer, each.payee, each.amount))
	}
	return expectation{fmt.Sprintf("SELECT * EXCLUDE (client) FROM transfers WHERE client = %d", c.id), strings.Join(rows, ",")}
}

// transact commits some work, or now and then rolls it back.
func (c *client) transact(ctx context.Context, work func(*gsql.Tx) error) (committed bool, err error) {
	tx, err := c.conn.Begin(ctx)
	if err != nil {
		return false, err
	}
	defer func() { _ = tx.Rollback() }()
	if err := work(tx); err != nil {
		return false, err
	}
	if c.IntN(4) == 0 {
		c.counts.rolledBack.Add(1)
		return false, nil
	}
	if err = tx.Commit(); err == nil {
		c.counts.committed.Add(1)
	}
	return err == nil, err
}

// moveMoney makes a transfer, or takes the oldest back. Half of the accounts that it picks are among a few, so that commits conflict.
func (c *client) moveMoney(ctx context.Context) error {
	account := func() int { return c.IntN([]int{10, 5000}[c.IntN(2)]) }
	moved := payment{c.serial, account(), account(), 1 + c.IntN(50)}
	log := fmt.Sprintf("INSERT INTO transfers VALUES (%d, %d, %d, %d, %d)", c.id, moved.serial, moved.payer, moved.payee, moved.amount)
	after := append(slices.Clone(c.transfers), moved)
	if len(c.transfers) > c.IntN(200) {
		moved, after = c.transfers[0], c.transfers[1:]
		moved.amount, log = -moved.amount, fmt.Sprintf("DELETE FROM transfers WHERE client = %d AND serial = %d", c.id, moved.serial)
	}
	committed, err := c.transact(ctx, func(tx *gsql.Tx) error {
		const pay = "UPDATE accounts SET balance = balance + ? WHERE id = ?;"
		_, err := tx.Exec(ctx, pay+pay+log, -moved.amount, moved.payer, moved.amount, moved.payee)
		if err == nil && c.IntN(4) == 0 {
			err = c.expect(ctx, tx, invariants[:2]...)
		}
		return err
	})
	if committed {
		c.transfers = after
	}
	if isKind(err, gsql.KindConflict) {
		c.counts.conflicts.Add(1)
		return nil
	}
	return err
}

// changeItem inserts, updates or deletes a run in one statement, and then does so in runs.
func (c *client) changeItem(ctx context.Context, on runner, runs map[int]int) (err error) {
	run, add := c.serial, c.IntN(1000)
	if c.serial++; len(runs) > c.IntN(4) {
		run = slices.Sorted(maps.Keys(runs))[c.IntN(len(runs))]
	}
	insert := fmt.Sprintf("INSERT INTO items SELECT %d, %d, i, i + %d, 'note ' || (%[2]d + i) %% 500 FROM range(%[4]d) r(i)", c.id, run, add, runLength(run))
	where, deletes := fmt.Sprintf(" WHERE client = %d AND run = %d", c.id, run), false
	sql := insert
	if _, exists := runs[run]; exists {
		switch c.IntN(3) {
		case 0:
			sql = fmt.Sprint("UPDATE items SET v = v + ", add, where)
		case 1:
			sql = insert + " ON CONFLICT DO UPDATE SET v = v + excluded.v - i"
		default:
			sql, deletes = "DELETE FROM items"+where, true
		}
	}
	stats, err := on.Exec(ctx, sql)
	switch {
	case err != nil:
		return err
	case stats.Rows != int64(runLength(run)):
		return fmt.Errorf("%s changed %d rows", sql, stats.Rows)
	case deletes:
		delete(runs, run)
	default:
		runs[run] += add
	}
	return nil
}

// changeItems makes several changes in a transaction, which sees its own and none of the others'. No other touches its rows,
// so it cannot conflict.
func (c *client) changeItems(ctx context.Context) error {
	runs := maps.Clone(c.runs)
	committed, err := c.transact(ctx, func(tx *gsql.Tx) (err error) {
		others := expectation{sql: fmt.Sprintf("SELECT count(*), sum(v) FROM items WHERE client <> %d", c.id)}
		others.answer, err = answerWithin(ctx, tx, others.sql)
		for left := 1 + c.IntN(3); left > 0 && err == nil; left-- {
			err = c.changeItem(ctx, tx, runs)
		}
		if err != nil {
			return err
		}
		return c.expect(ctx, tx, c.ownItems(runs), others)
	})
	if committed {
		c.runs = runs
	}
	return err
}

func (c *client) abandonResult(ctx context.Context) error {
	rows, err := c.conn.Query(ctx, []string{"FROM items", "FROM items ORDER BY note, v"}[c.IntN(2)])
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for range c.IntN(3000) {
		rows.Next()
	}
	return rows.Err()
}

// copyItems takes the client's rows through a temporary table, a stored one or a file.
func (c *client) copyItems(ctx context.Context) error {
	own, name := fmt.Sprintf("(FROM items WHERE client = %d)", c.id), fmt.Sprint("copy", c.id)
	sql := []string{"CREATE OR REPLACE TEMP TABLE ", "CREATE OR REPLACE TABLE "}[c.IntN(2)] + name + " AS " + own
	if c.IntN(3) == 0 {
		name = "'" + filepath.Join(c.folder, name) + ".parquet'"
		sql = "COPY " + own + " TO " + name
	} else {
		defer func() {
			if err := try(c.conn, "DROP TABLE IF EXISTS "+name); err != nil {
				c.t.Errorf("connection %d: %v", c.id, err)
			}
		}()
	}
	if _, err := c.conn.Exec(ctx, sql); err != nil {
		return err
	}
	copied := c.ownItems(c.runs)
	copied.sql = strings.Replace(copied.sql, "items", name, 1)
	return c.expect(ctx, c.conn, copied)
}
