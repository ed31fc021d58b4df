package tests

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/exec/gpu/hal"
)

// Programs with a GUI or C callbacks query from such a goroutine, and database/sql closes rows from another.
func TestRowsMayLeaveALockedThread(t *testing.T) {
	onBothDevices(t, func(s *session) {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		s.do("CREATE TABLE t AS SELECT i FROM range(100) r(i)")
		rows, err := s.Query(s.Context(), "SELECT 2 * i FROM t", gsql.WithDevice(s.device))
		if err != nil {
			s.Fatal(err)
		}
		if !rows.Next() {
			s.Fatal("no first row:", rows.Err())
		}
		closed := make(chan error)
		go func() { closed <- rows.Close() }()
		if err := <-closed; err != nil {
			s.Error(err)
		}
	})
}

// The first rows come at once, and the search for more would take hours.
func TestStoppingDoesNotWaitForWhatIsReadAhead(t *testing.T) {
	t.Parallel()
	const numbers = "range(1000000000000) r(i)"
	for name, query := range map[string]string{
		"a limit on the device": "SELECT i FROM " + numbers + " WHERE i < 70000 OR regexp_matches(i::VARCHAR, if(i % 2 = 0, 'y', 'x+y')) LIMIT 2",
		"closing on the device": "SELECT i // 2 FROM " + numbers + " WHERE i < 70000 OR regexp_matches(i::VARCHAR, if(i % 2 = 0, 'y', 'x+y'))",
		"closing on the CPU":    "SELECT regexp_replace(i::VARCHAR, 'x+y', i::VARCHAR) FROM " + numbers + " WHERE i * 3 % 3000000000000 < 210000",
	} {
		t.Run(name, func(t *testing.T) {
			s := openSession(t, device, &hal.Hooks{Adjust: func(info *hal.Info) { info.Memory = 16 << 20 }})
			ctx, cancel := context.WithTimeout(t.Context(), 8*time.Second)
			defer cancel()
			rows, err := s.Query(ctx, query, gsql.WithDevice(device), gsql.WithThreads(2))
			if err != nil {
				t.Fatal(err)
			}
			var first any
			if !rows.Next() || rows.Scan(&first) != nil || fmt.Sprint(first) != "0" {
				t.Errorf("the first row is %v, with error %v", first, rows.Err())
			}
			if strings.Contains(query, "LIMIT") && (!rows.Next() || rows.Next()) {
				t.Errorf("there are not two rows, with error %v", rows.Err())
			}
			if err := errors.Join(rows.Close(), ctx.Err()); err != nil {
				t.Error(err)
			}
			if stats := rows.Stats(); stats.GPUOperators == 0 || stats.CPUOperators == 0 || stats.GPUFailure != "" {
				t.Errorf("the query did not run on both devices: %+v", stats)
			}
		})
	}
}

func TestStoppingOneReaderLeavesACTEWhole(t *testing.T) {
	onBothDevices(t, func(s *session) {
		s.expect(`WITH c AS MATERIALIZED (SELECT i FROM range(100000) r(i) WHERE NOT regexp_matches(i::VARCHAR, if(i % 2 = 0, 'y', 'x+y')))
			(FROM (SELECT i FROM range(70000) r(i) UNION ALL FROM c) WHERE NOT regexp_matches(i::VARCHAR, if(i % 2 = 0, 'z', 'y+z')) LIMIT 1)
			UNION ALL SELECT count(*) FROM c`, []string{"0", "100000"}, gsql.WithThreads(2), gsql.WithSetting("fallback", "true"))
	})
}

// A float sum is only as wide as the rows that its first pass saw, so a probe that gives up must not
// take that for a miss and let others through.
func TestACanceledProbeAddsNoRows(t *testing.T) {
	t.Parallel()
	const last = "b.i * (a.i + 2) % 1000003 = 0" // true only of the last row that a probe tries
	for name, query := range map[string]string{
		"anti": "SELECT sum(x) FROM a WHERE NOT EXISTS (FROM b WHERE a.i >= 0 AND " + last + ")",
		"left": "SELECT sum(CASE WHEN b.i IS NULL THEN x ELSE 1 END) FROM a LEFT JOIN b ON a.i >= 0 AND " + last,
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			s := openSession(t, device, &hal.Hooks{FirstLaunch: func(kernel string) {
				if kernel == "group" {
					cancel()
					time.Sleep(50 * time.Millisecond) // for the signal to be raised
				}
			}})
			s.do("CREATE TABLE b AS FROM range(40000) r(i)")
			s.do("CREATE TABLE a AS SELECT i - 1 AS i, CASE WHEN i = 0 THEN 1 ELSE 1e-300 END AS x FROM range(40) r(i)")
			_, err := s.Exec(ctx, query, s.onDevice()...)
			if !errors.Is(err, context.Canceled) {
				t.Errorf("got %v, want a cancellation", err)
			}
			s.expect("SELECT count(*) FROM b WHERE i % 2 = 0", []string{"20000"})
		})
	}
}
