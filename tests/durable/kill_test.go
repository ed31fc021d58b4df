//go:build unix

package durable

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/gsql/gsql"
)

// The test binary is also the process that is killed: with these arguments it runs that function on the path that follows.
var children = map[string]func(path string) error{"child-bank": runBank, "child-full": fillUp}

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && children[os.Args[1]] != nil {
		if err := children[os.Args[1]](os.Args[2]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

const tellers = 2

// runBank has each teller commit numbered transfers for ever, and print each once it has returned.
func runBank(path string) error {
	fmt.Println("starting")
	e, err := tryOpen(path)
	if err != nil {
		return err
	}
	err = try(e, `BEGIN; CREATE SEQUENCE IF NOT EXISTS tickets;
		CREATE TABLE IF NOT EXISTS accounts AS SELECT i AS id, 100 AS balance FROM range(3000) r(i);
		CREATE TABLE IF NOT EXISTS journal (teller INTEGER, n INTEGER, ticket BIGINT UNIQUE DEFAULT nextval('tickets'), PRIMARY KEY (teller, n));
		CREATE TABLE IF NOT EXISTS batches (teller INTEGER, n INTEGER, i BIGINT); COMMIT`)
	failed := make(chan error, tellers)
	for teller := 0; teller < tellers && err == nil; teller++ {
		go func() {
			for {
				if err := transfer(e, teller); err != nil && !isKind(err, gsql.KindConflict) {
					failed <- err
					return
				}
			}
		}()
	}
	if err != nil {
		return err
	}
	return <-failed
}

func transfer(e *gsql.Engine, teller int) error {
	tx, err := e.Begin(context.Background())
	if err != nil {
		return err
	}
	last, err := tryAnswer(tx, fmt.Sprintf("SELECT count(*) FROM journal WHERE teller = %d", teller))
	if err != nil {
		return err
	}
	n, _ := strconv.Atoi(last)
	n++
	sql := fmt.Sprintf(`UPDATE accounts SET balance = balance - 7 WHERE id = %d; UPDATE accounts SET balance = balance + 7 WHERE id = %d;
		INSERT INTO journal (teller, n) VALUES (%d, %d)`, rand.IntN(20), rand.IntN(3000), teller, n)
	if n%3 == 0 { // enough rows for a file, which takes the place of another
		sql += fmt.Sprintf("; DELETE FROM batches WHERE teller = %[1]d; INSERT INTO batches SELECT %[1]d, %[2]d, i FROM range(2500) r(i)", teller, n)
	}
	if err = try(tx, sql); err == nil {
		err = tx.Commit()
	}
	if err == nil {
		fmt.Println(teller, n)
	}
	if err == nil && n%10 == 0 {
		err = try(e, "CHECKPOINT")
	}
	return err
}

// killBank lets the bank make some commits and run a moment longer. It moves acknowledged on to the last transfers that were printed.
func killBank(t *testing.T, path string, commits int, acknowledged *[tellers]int) {
	child := exec.Command(os.Args[0], "child-bank", path)
	child.Stderr = os.Stderr
	output, err := child.StdoutPipe()
	check(t, err)
	check(t, child.Start())
	lines := bufio.NewScanner(output)
	for seen := 0; lines.Scan(); seen++ {
		var teller, n int
		if _, err := fmt.Sscan(lines.Text(), &teller, &n); err == nil {
			acknowledged[teller] = n
		}
		if seen == commits {
			time.Sleep(rand.N(8 * time.Millisecond))
			_ = child.Process.Kill() // Wait says if it had ended
		}
	}
	if _ = child.Wait(); child.ProcessState.Exited() {
		t.Fatal("the bank stopped by itself")
	}
}

// auditBank only reads, so that recovery is left to the next process, which may be killed in it.
func auditBank(t *testing.T, path string, acknowledged *[tellers]int) {
	e, err := tryOpen(path, gsql.WithReadOnly())
	if *acknowledged == [tellers]int{} && err != nil {
		wantError(t, err, gsql.KindFile, "there is no database")
		return
	}
	check(t, err)
	defer func() { check(t, e.Close()) }()
	if *acknowledged == [tellers]int{} && stateOf(t, e) == "" {
		return
	}
	want(t, e, "SELECT count(*), sum(balance) FROM accounts", "3000 300000")
	for teller, least := range acknowledged {
		n, _ := strconv.Atoi(answer(t, e, fmt.Sprintf("SELECT count(*) FROM journal WHERE teller = %d", teller)))
		if n != least && n != least+1 {
			t.Fatalf("teller %d was told of %d commits, and %d are there", teller, least, n)
		}
		acknowledged[teller] = n
		batch := fmt.Sprintf("%d 2500 3123750", n/3*3)
		if n < 3 {
			batch = ""
		}
		want(t, e, fmt.Sprintf("SELECT n, count(*), sum(i) FROM batches WHERE teller = %d GROUP BY n", teller), batch)
	}
}

func TestKilledAtAnyMoment(t *testing.T) {
	t.Parallel()
	for range scaled(2, 10) {
		path, acknowledged := newPath(t), [tellers]int{}
		for round := range scaled(15, 50) {
			commits := 1 + rand.IntN(6)
			if round%3 == 0 { // while it creates the database, or recovers it
				commits = 0
			}
			killBank(t, path, commits, &acknowledged)
			auditBank(t, path, &acknowledged)
		}
		if damage := gsql.Check(t.Context(), path); len(damage) > 0 {
			t.Fatal(damage)
		}
		t.Log("commits:", acknowledged)
	}
}

// fillUp inserts rows until the system refuses a real write, and prints how many went in.
func fillUp(path string) error {
	e, err := tryOpen(path)
	if err != nil {
		return err
	}
	signal.Ignore(syscall.SIGXFSZ)
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100_000, Max: 100_000}); err != nil {
		return err
	}
	if err := try(e, "INSERT INTO t SELECT md5(i::VARCHAR) FROM range(20000) r(i)"); !isKind(err, gsql.KindFile) {
		return fmt.Errorf("a large insert gave %w", err)
	}
	count := 0
	for ; err == nil; count++ {
		err = try(e, "INSERT INTO t SELECT repeat(md5(?), 100)", strconv.Itoa(count))
	}
	if fmt.Print(count - 1); !isKind(err, gsql.KindFile) {
		return err
	}
	return e.Close()
}

func TestTheSystemRefusesToGrowAFile(t *testing.T) {
	t.Parallel()
	path := newPath(t)
	e := open(t, path)
	run(t, e, "CREATE TABLE t (s VARCHAR)")
	check(t, e.Close())
	child := exec.Command(os.Args[0], "child-full", path)
	child.Stderr = os.Stderr
	count, err := child.Output()
	if check(t, err); string(count) == "0" {
		t.Error("no row went in")
	}
	e = open(t, path)
	want(t, e, "SELECT count(*) FROM t", string(count))
	run(t, e, "INSERT INTO t FROM t")
}
