package tests

import (
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/exec/gpu/hal"
)

// eventually reports whether something that other goroutines do comes true.
func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(20 * time.Second); !holds() && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	return holds()
}

func TestTheNextPieceIsCopiedWhileKernelsRun(t *testing.T) {
	t.Parallel()
	doubled := make([]string, 100000)
	for i := range doubled {
		doubled[i] = tabbed(2 * i)
	}
	file := "'" + filepath.Join(t.TempDir(), "t.parquet") + "'"
	openSession(t, gsql.CPU, &hal.Hooks{}).do("COPY (FROM range(100000) r(i)) TO %s", file)
	for name, input := range map[string]string{"a table": "t", "a file": file} {
		t.Run(name, func(t *testing.T) {
			// With one thread nothing overlaps, so its copies before the first launch are those of one piece.
			var onePiece int64
			for _, threads := range []int{1, 2} {
				var first sync.Once
				hooks := &hal.Hooks{Adjust: func(info *hal.Info) { info.Memory = 1 << 20 }}
				hooks.FirstLaunch = func(string) {
					first.Do(func() {
						if threads == 1 {
							onePiece = hooks.Calls(hal.Copying)
						} else if !eventually(func() bool { return hooks.Calls(hal.Copying) > onePiece }) {
							t.Error("the second piece waits for the first one's kernel")
						}
					})
				}
				s := openSession(t, device, hooks)
				s.do("CREATE TABLE t AS SELECT i FROM range(100000) r(i)")
				s.expect("SELECT 2 * i FROM "+input, doubled, gsql.WithThreads(threads))
				first.Do(func() { t.Error("no kernel ran") })
			}
		})
	}
}
