package tests

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/tests/internal/differ"
	"github.com/gsql/gsql/tests/internal/generate"
	"github.com/gsql/gsql/tests/internal/golden"
)

// plantedFault is a change to the kernels' source, and what must then go wrong.
type plantedFault struct {
	right, wrong string
	check        func(*session) // one of the suite's own
	query        string         // over plantedTable
	verdict      string         // a pattern for what verify mode says of the query
}

func (f plantedFault) hooks() *hal.Hooks {
	return &hal.Hooks{Adjust: littleSharedMemory, Patch: func(source string) string { return strings.ReplaceAll(source, f.right, f.wrong) }}
}

const plantedTable = `SET signed_zero = 'distinct'; CREATE TABLE planted AS SELECT i, i::SMALLINT AS small, nullif(i % 5, 0) AS gaps,
	CASE WHEN i = 9 THEN '-0.0'::DOUBLE ELSE i END AS x, left('abcdefgh', 1 + i % 8) AS word FROM range(4000) r(i)`

const racyFault = "drop the barrier"

var plantedFaults = map[string]plantedFault{
	racyFault: {
		right: "__syncthreads();  // Orders every thread's last update before the merge reads it.",
		check: checkGroupSchedules,
		query: "SELECT count(*) AS n FROM planted GROUP BY gaps", verdict: `operator Aggregate: row \d+, column \d+ \(`,
	},
	"compare floats the IEEE way": {
		right: "const i64 bits = __double_as_longlong(x);\n  return x != x", wrong: "const i64 bits = x == 0 ? 0 : __double_as_longlong(x);\n  return x != x",
		check: checkFloatOrder,
		query: "SELECT i, x < 0.0::DOUBLE AS negative FROM planted", verdict: `operator Project: row 10, column 2 \(negative\): the GPU gave false and the CPU true`,
	},
	"pad with 0xFF": {
		right: "text.bytes[piece.below + i] : 0)", wrong: "text.bytes[piece.below + i] : 0xFF)",
		check: func(s *session) { s.checkSegmentedSort("BLOB") },
		query: "SELECT i FROM planted ORDER BY left(word, 9 - i % 2)", verdict: `operator Sort: row 1, column 1 \(i\): the GPU gave \d+ and the CPU 0`,
	},
	"shift a validity bit": {
		right: "piece.from_bit + (low - piece.to_bit)", wrong: "max(piece.from_bit + (low - piece.to_bit) - 1, 0ll)",
		check:   checkConcatenation,
		query:   "SELECT * FROM ((SELECT i, gaps FROM planted LIMIT 9 OFFSET 3) UNION ALL (SELECT i, gaps FROM planted LIMIT 9 OFFSET 20)) ORDER BY i",
		verdict: `operator Sort: row 3, column 2 \(gaps\): the GPU gave \d+ and the CPU NULL`,
	},
	"corrupt a row": {
		right: "int bytes = min(column.field_width, 8ll);", wrong: "if (row / 32 == 7 && column.field_width <= 2) low ^= 1; int bytes = min(column.field_width, 8ll);",
		check: checkScanSizes,
		query: "SELECT i, small FROM planted", verdict: `operator ToRows: row 225, column 2 \(small\): the GPU gave 225 and the CPU 224`,
	},
}

// witness notes a check's failure in place of failing the test.
type witness struct {
	testing.TB
	failure string
}

func (w *witness) Fatalf(format string, args ...any) {
	w.failure = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestPlantedFaultsAreCaught(t *testing.T) {
	t.Parallel()
	for name, fault := range plantedFaults {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			on := device
			if name == racyFault {
				needSimulator(t) // a card may happen to run the threads in a harmless order
				on = gsql.Sim
			}
			w := &witness{TB: t}
			s := openSession(w, on, fault.hooks())
			s.do("%s", plantedTable)
			_, err := s.Query(t.Context(), fault.query, s.onDevice(gsql.WithVerify())...)
			if verdict, ok := errors.AsType[*gsql.Error](err); !ok || verdict.Kind != gsql.KindMismatch || !regexp.MustCompile(fault.verdict).MatchString(verdict.Message) {
				t.Errorf("verify mode gave %v, want a mismatch at %s", err, fault.verdict)
			}
			var checking sync.WaitGroup
			checking.Go(func() { fault.check(s) })
			if checking.Wait(); !strings.HasPrefix(w.failure, wrongAnswer) {
				t.Errorf("the suite found no wrong answer: %s", w.failure)
			}
		})
	}
}

func TestTheGeneratorShrinksAPlantedFault(t *testing.T) {
	t.Parallel()
	needDevice(t)
	fault := plantedFault{right: "int bytes = min(column.field_width, 8ll);", wrong: "if (row == 2) low ^= 1; int bytes = min(column.field_width, 8ll);"}
	summary, err := differ.Run(t.Context(), differ.Config{
		Options: generate.Options{MaxRows: 300},
		Open:    func() (differ.Pair, error) { return differ.Devices(device, fault.hooks()) },
		Count:   20, PerDataset: 20, Workers: 1, MaxFailures: 1, ShrinkFor: 5 * time.Minute,
	})
	if err != nil || len(summary.Failures) != 1 {
		t.Fatalf("%v; error %v", summary, err)
	}
	failure := summary.Failures[0]
	if len(failure.Golden) > 1500 {
		t.Errorf("the golden file is not small:\n%.3000s", failure.Golden)
	}
	// The golden file may write its tables as Parquet or a database, which would otherwise land among the sources.
	folder := t.TempDir()
	failure.Golden = regexp.MustCompile(`'(\w+\.(?:parquet|gsql))'`).ReplaceAllString(failure.Golden, "'"+folder+"/$1'")
	path, err := failure.Save(folder)
	if err != nil {
		t.Fatal(err)
	}
	file, err := golden.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	run(t, file, golden.Config{Options: onDevice})
	faulty := append([]gsql.Option{withHooks(fault.hooks())}, onDevice...)
	if result, err := file.Run(t.Context(), golden.Config{Options: faulty}); err != nil || len(result.Failures) != 1 {
		t.Errorf("with the fault, the golden file gave %+v; error %v", result, err)
	}
}
