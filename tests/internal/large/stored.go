package large

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gsql/gsql"
)

// StoredSteps are the names that Stored takes, in the order in which they must run.
var StoredSteps = []string{"load", "query", "update", "update_join", "delete"}

// Attach is the SQL that makes a database the default one.
func Attach(path string) string {
	return "ATTACH '" + strings.ReplaceAll(path, "'", "''") + "' AS stored; USE stored"
}

// Stored makes one step with a table, in a database in the folder, that takes at least ten times limit bytes in memory. Its
// primary key is in no order. Like Spill, it checks the answer and the process's resident memory.
func Stored(ctx context.Context, step, folder string, limit int64, threads int) (result SpillResult, err error) {
	opened, err := gsql.Open(gsql.WithDevice(gsql.CPU), gsql.WithMemoryLimit(limit), gsql.WithTempDirectory(folder), gsql.WithThreads(threads))
	if err != nil {
		return result, err
	}
	engine, rows := Engine{opened}, spillRows(limit)
	statement, added, kept := "", int64(0), func(int64) bool { return true }
	switch step {
	case "load":
		statement = fmt.Sprintf(`CREATE TABLE t (k BIGINT PRIMARY KEY, a BIGINT, b BIGINT, c BIGINT, note VARCHAR);
			INSERT INTO t SELECT k, k * %d %% m * m, k * %d %% m * m, k * %d %% m * m, '%s' || k
			FROM (SELECT i * %d %% %d AS k, %d::bigint AS m FROM range(%[6]d) r(i))`, multipliers[0], multipliers[1], multipliers[2], noteStart, shuffle, rows, modulus)
	case "update":
		statement, added = "UPDATE t SET a = a + 1, note = note || '!'", 1
	case "update_join":
		statement, added = fmt.Sprintf("UPDATE t SET a = a + 1 FROM range(%d) r(i) WHERE k = i", rows), 2
	case "delete":
		statement, added, kept = "DELETE FROM t WHERE k % 3 > 0", 2, func(k int64) bool { return k%3 == 0 }
	}
	check := func() error {
		var want int64
		for k := range rows {
			if kept(k) {
				want += (scrambled(k, 0)+added)%1000 + scrambled(k, 1)%1000 + scrambled(k, 2)%1000 + int64(len(noteStart)) + digits(k) + min(added, 1)
			}
		}
		seconds, err := timed(func() error {
			got, err := engine.Number(ctx, "SELECT sum(a % 1000 + b % 1000 + c % 1000 + length(note))::BIGINT FROM t")
			if err == nil && got != want {
				err = fmt.Errorf("the checksum is %d, want %d", got, want)
			}
			return err
		})
		if statement == "" {
			result.Seconds = seconds
		}
		return err
	}
	if err = engine.Exec(ctx, Attach(filepath.Join(folder, "large.gsql"))); err == nil && statement != "" {
		result.Seconds, err = timed(func() error { return engine.Exec(ctx, statement) })
	}
	if err == nil {
		err = check()
	}
	if err = errors.Join(err, engine.Close()); err != nil {
		return result, err
	}
	result.Peak, err = CheckResident(limit)
	return result, err
}

func digits(number int64) (count int64) {
	for count = 1; number >= 10; number /= 10 {
		count++
	}
	return count
}
