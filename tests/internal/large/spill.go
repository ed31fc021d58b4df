// Package large holds the queries over more than fits in memory, in a 32-bit row number or in a 32-bit
// offset. Their answers are closed forms, so the tests run them small and the benchmark at full size.
package large

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gsql/gsql"
)

// SpillQueries are the names that Spill takes.
var SpillQueries = []string{"sort", "group", "join"}

const (
	// Each row has a key k, three integers that depend on it, and a string.
	leastRowBytes = 60
	noteStart     = "a note about the key "
	shuffle       = 7_368_787 // a prime
	modulus       = 1<<31 - 1
)

var multipliers = [3]int64{48_271_001, 69_621_113, 16_807_777}

func scrambled(k int64, column int) int64 { return k * multipliers[column] % modulus * modulus }

// spillRows is even, and no multiple of shuffle.
func spillRows(limit int64) int64 {
	rows := 10 * limit / leastRowBytes / 2 * 2
	if rows%shuffle == 0 {
		rows += 2
	}
	return rows
}

func spillInput(folder string) string { return filepath.Join(folder, "input.parquet") }

// WriteSpillInput writes a Parquet file of at least ten times limit bytes.
func WriteSpillInput(ctx context.Context, folder string, limit int64) error {
	engine, err := gsql.Open(gsql.WithDevice(gsql.CPU))
	if err != nil {
		return err
	}
	_, err = engine.Exec(ctx, fmt.Sprintf(`COPY (
		SELECT k, k * %d %% m * m AS a, k * %d %% m * m AS b, k * %d %% m * m AS c, '%s' || k AS note
		FROM (SELECT i * %d %% %d AS k, %d::bigint AS m FROM range(%[6]d) r(i))
	) TO '%[8]s' (compression uncompressed)`, multipliers[0], multipliers[1], multipliers[2], noteStart, shuffle, spillRows(limit), modulus,
		strings.ReplaceAll(spillInput(folder), "'", "''")))
	if err = errors.Join(err, engine.Close()); err != nil {
		return err
	}
	info, err := os.Stat(spillInput(folder))
	if err == nil && info.Size() < 10*limit {
		err = fmt.Errorf("the input has only %d bytes", info.Size())
	}
	return err
}

// SpillResult is what one query took.
type SpillResult struct {
	Seconds       float64
	Spilled, Peak int64 // bytes; the peak is the process's, and 0 outside Linux
}

// spillQuery gives a key, the three integers and a note.
type spillQuery struct {
	sql     string
	rows    int64
	ordered bool
	integer func(key int64, column int) int64
	noteKey func(key int64) int64
}

func spillQueries(rows int64) map[string]spillQuery {
	same := func(k int64) int64 { return k }
	return map[string]spillQuery{
		"sort": {"SELECT k, a, b, c, note FROM t ORDER BY k", rows, true, scrambled, same},
		"group": {
			"SELECT k // 2 AS pair, sum(a)::bigint, sum(b)::bigint, sum(c)::bigint, min(note) FROM t GROUP BY pair", rows / 2, false,
			func(pair int64, column int) int64 { return scrambled(2*pair, column) + scrambled(2*pair+1, column) },
			func(pair int64) int64 { return 2 * pair },
		},
		"join": {
			"SELECT x.k, x.a + y.a, x.b + y.b, x.c + y.c, greatest(x.note, y.note) FROM t x JOIN t y ON xor(x.k, 1) = y.k", rows, false,
			func(k int64, column int) int64 { return scrambled(k, column) + scrambled(k^1, column) },
			func(k int64) int64 { return k | 1 },
		},
	}
}

// Spill runs one query over the folder's input on the CPU, and checks each row as it streams. It fails if
// the process's resident memory has ever passed 1.5 times the limit plus 100 MB.
func Spill(ctx context.Context, name, folder string, limit int64, threads int) (result SpillResult, err error) {
	engine, err := gsql.Open(gsql.WithDevice(gsql.CPU), gsql.WithMemoryLimit(limit), gsql.WithTempDirectory(folder), gsql.WithThreads(threads),
		gsql.WithStats(func(stats gsql.Stats) { result.Seconds, result.Spilled = stats.Elapsed.Seconds(), stats.BytesSpilled }))
	if err != nil {
		return result, err
	}
	q := spillQueries(spillRows(limit))[name]
	view := "CREATE VIEW t AS FROM read_parquet('" + strings.ReplaceAll(spillInput(folder), "'", "''") + "');"
	records, err := engine.QueryArrow(ctx, view+q.sql)
	if err == nil {
		err = q.check(records)
		records.Release()
	}
	if err = errors.Join(err, engine.Close()); err != nil {
		return result, err
	}
	result.Peak, err = CheckResident(limit)
	return result, err
}

func (q spillQuery) check(records array.RecordReader) error {
	var count int64
	seen, note := make([]uint64, q.rows/64+1), []byte(noteStart)
	for records.Next() {
		record := records.RecordBatch()
		values := [3][]int64{integers(record, 1), integers(record, 2), integers(record, 3)}
		notes := record.Column(4).(*array.String)
		for row, key := range integers(record, 0) {
			right := key >= 0 && key < q.rows && seen[key>>6]>>(key&63)&1 == 0 && (!q.ordered || key == count)
			for column := range values {
				right = right && values[column][row] == q.integer(key, column)
			}
			if note = strconv.AppendInt(note[:len(noteStart)], q.noteKey(key), 10); !right || notes.Value(row) != string(note) {
				return fmt.Errorf("row %d, with the key %d, is wrong", count, key)
			}
			seen[key>>6] |= 1 << (key & 63)
			count++
		}
	}
	if records.Err() == nil && count != q.rows {
		return fmt.Errorf("got %d rows, want %d", count, q.rows)
	}
	return records.Err()
}

func integers(record arrow.RecordBatch, column int) []int64 {
	return record.Column(column).(*array.Int64).Int64Values()
}

// CheckResident fails if the process's resident memory has ever passed 1.5 times the limit plus 100 MB.
// It reads Linux's figure. getrusage would not do, since its own starts at the parent's.
func CheckResident(limit int64) (peak int64, err error) {
	status, _ := os.ReadFile("/proc/self/status")
	_, figure, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(figure, &peak)
	if peak <<= 10; peak > limit*3/2+100e6 {
		err = fmt.Errorf("%d MB were resident under a limit of %d MB", peak/1e6, limit/1e6)
	}
	return peak, err
}
