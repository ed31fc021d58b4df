package tests

import (
	"runtime"
	"testing"

	"github.com/gsql/gsql"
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
