package durable

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/engine"
	"github.com/gsql/gsql/internal/sys/vfs"
)

var long = flag.Bool("long", false, "try many more kills, bits and seeds")

func scaled(usually, ifLong int) int {
	if *long {
		return ifLong
	}
	return usually
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, kind gsql.Kind, parts ...string) {
	t.Helper()
	if !isKind(err, kind) {
		t.Fatalf("got %v, want an error of kind %s", err, kind)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%q does not mention %q", err, part)
		}
	}
}

func isKind(err error, kind gsql.Kind) bool {
	failure, is := errors.AsType[*gsql.Error](err)
	return is && failure.Kind == kind
}

func newPath(t testing.TB) string { return filepath.Join(t.TempDir(), "shop.gsql") }

func tryOpen(path string, options ...gsql.Option) (*gsql.Engine, error) {
	return gsql.Open(append(options, gsql.WithDatabase(path), gsql.WithDevice(gsql.CPU))...)
}

// open gives an engine that is closed when the test ends, if not before.
func open(t testing.TB, path string, options ...gsql.Option) *gsql.Engine {
	t.Helper()
	opened, err := tryOpen(path, options...)
	check(t, err)
	t.Cleanup(func() { _ = opened.Close() })
	return opened
}

func through(layer vfs.Layer) gsql.Option { return gsql.Option(engine.WithFileLayer(layer)) }

// runner is an engine, a connection or a transaction.
type runner interface {
	Query(ctx context.Context, sql string, args ...any) (*gsql.Rows, error)
	Exec(ctx context.Context, sql string, args ...any) (gsql.Stats, error)
}

func try(on runner, sql string, args ...any) error {
	_, err := on.Exec(context.Background(), sql, args...)
	return err
}

func run(t testing.TB, on runner, sql string, args ...any) {
	t.Helper()
	if err := try(on, sql, args...); err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
}

// tryAnswer gives a result with spaces between its cells, and commas between its rows.
func tryAnswer(on runner, sql string) (string, error) {
	return answerWithin(context.Background(), on, sql)
}

func answerWithin(ctx context.Context, on runner, sql string) (string, error) {
	rows, err := on.Query(ctx, sql)
	if err != nil {
		return "", err
	}
	defer func() { _ = rows.Close() }()
	cells := make([]*string, len(rows.Columns()))
	destinations := make([]any, len(cells))
	for i := range cells {
		destinations[i] = &cells[i]
	}
	var text strings.Builder
	for separator := ""; rows.Next(); separator = "," {
		if err := rows.Scan(destinations...); err != nil {
			return "", err
		}
		for _, cell := range cells {
			if text.WriteString(separator); cell == nil {
				text.WriteString("NULL")
			} else {
				text.WriteString(*cell)
			}
			separator = " "
		}
	}
	return text.String(), rows.Err()
}

func answer(t testing.TB, on runner, sql string) string {
	t.Helper()
	got, err := tryAnswer(on, sql)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return got
}

func want(t testing.TB, on runner, sql, expected string) {
	t.Helper()
	if got := answer(t, on, sql); got != expected {
		t.Fatalf("%s\n got %.500s\nwant %.500s", sql, got, expected)
	}
}

// tryState describes every table and view, with a hash of its rows. It leaves out the values of columns named ticket, since a
// crash may make their sequence skip some.
func tryState(e *gsql.Engine) (state string, err error) {
	tables, err := e.Tables(context.Background())
	for i := 0; i < len(tables) && err == nil; i++ {
		table, columns, sum := tables[i], "*", fnv.New64()
		if slices.ContainsFunc(table.Columns, func(c gsql.Column) bool { return c.Name == "ticket" }) {
			columns = "* EXCLUDE (ticket)"
		}
		var rows string
		rows, err = tryAnswer(e, fmt.Sprintf("SELECT %s FROM %s.%s", columns, table.Schema, table.Name))
		sum.Write([]byte(rows))
		state += fmt.Sprintf("%s %x\n", table.SQL, sum.Sum64())
	}
	return state, err
}

func stateOf(t testing.TB, e *gsql.Engine) string {
	t.Helper()
	state, err := tryState(e)
	check(t, err)
	return state
}

// readFolder gives the contents of a folder's files by name.
func readFolder(t testing.TB, path string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(path)
	check(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(path, entry.Name()))
		check(t, err)
		files[entry.Name()] = string(data)
	}
	return files
}

func writeFolder(t testing.TB, path string, files map[string]string) {
	t.Helper()
	check(t, os.RemoveAll(path))
	check(t, os.Mkdir(path, 0o700))
	for name, data := range files {
		check(t, os.WriteFile(filepath.Join(path, name), []byte(data), 0o600))
	}
}

// nightly is a load in which each step is one commit. Together they write and remove files, inline rows and definitions.
var nightly = []string{
	`BEGIN; CREATE SCHEMA sales; CREATE SEQUENCE sales.tickets;
	 CREATE TABLE sales.stock (sku INTEGER PRIMARY KEY, name VARCHAR, qty INTEGER CHECK (qty >= 0), ticket BIGINT UNIQUE DEFAULT nextval('sales.tickets'));
	 CREATE VIEW sales.low AS SELECT count(*) AS n FROM stock WHERE qty < 3; COMMIT`,
	`INSERT INTO sales.stock (sku, name, qty) SELECT i, 'item ' || i, i % 10 FROM range(2100) r(i)`,
	`INSERT INTO sales.stock (sku, name, qty) VALUES (5000, 'fig', 1)`,
	`BEGIN; CREATE TABLE feed AS SELECT i AS sku, i % 7 AS qty FROM range(1000, 3100) r(i);
	 DELETE FROM sales.stock WHERE sku < 50; UPDATE sales.stock SET qty = 9 WHERE sku = 5000; COMMIT`,
	`INSERT INTO sales.stock (sku, qty) FROM feed ON CONFLICT (sku) DO UPDATE SET qty = excluded.qty`,
	`BEGIN; ALTER TABLE sales.stock ADD COLUMN price DOUBLE DEFAULT 1.5; ALTER TABLE feed RENAME TO fed; COMMIT`,
	`BEGIN; DROP TABLE fed; DELETE FROM sales.stock WHERE sku % 4 = 1; COMMIT`,
	`CHECKPOINT`,
}

// nightlyStates is the state before each step of the load and after the last, as an engine in memory has them.
func nightlyStates(t testing.TB) []string {
	e := open(t, "")
	states := []string{stateOf(t, e)}
	for _, step := range nightly {
		run(t, e, step)
		states = append(states, stateOf(t, e))
	}
	want(t, e, "SELECT count(*), sum(qty), count(name), (FROM sales.low) FROM sales.stock", "2289 7824 1539 913")
	return states
}

// finish reopens a database that stopped in the step after done, and takes the load to its end. That step may have been
// committed too if it was in doubt.
func finish(t testing.TB, path string, states []string, done int, inDoubt bool) {
	t.Helper()
	e := open(t, path)
	if state := stateOf(t, e); state != states[done] {
		if done++; !inDoubt || done == len(states) || state != states[done] {
			t.Fatalf("after %d steps the database has\n%swant\n%s", done-1, state, states[done-1])
		}
	}
	for _, step := range nightly[done:] {
		run(t, e, step)
	}
	if state := stateOf(t, e); state != states[len(nightly)] {
		t.Fatalf("at the end the database has\n%s", state)
	}
	run(t, e, "DROP SCHEMA sales CASCADE")
	check(t, e.Close())
	if files := readFolder(t, path); len(files) != 1 {
		t.Fatalf("a database with no tables has %d files", len(files))
	}
}
