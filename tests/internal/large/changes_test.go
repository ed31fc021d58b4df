package large

import (
	"flag"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/gsql/gsql"
)

var (
	accountRows = flag.Int64("rows", 10e6, "the rows of the table that BenchmarkChanges changes")
	storedLimit = flag.Int64("limit", 6e6, "the memory_limit of TestTableBeyondMemory, in bytes")
)

func must(t testing.TB, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func openAccounts(t testing.TB, rows int64, stored, scattered bool) *Accounts {
	opened, err := gsql.Open(gsql.WithDevice(gsql.CPU))
	must(t, err)
	engine, folder := Engine{opened}, t.TempDir()
	t.Cleanup(func() { must(t, engine.Close()) })
	if stored {
		must(t, engine.Exec(t.Context(), Attach(filepath.Join(folder, "accounts.gsql"))))
	}
	accounts, err := LoadAccounts(t.Context(), engine, rows, scattered)
	must(t, err)
	return accounts
}

// This test comes first, since it checks the process's peak.
func TestTableBeyondMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("this is slow")
	}
	folder := t.TempDir()
	for _, step := range StoredSteps {
		result, err := Stored(t.Context(), step, folder, *storedLimit, 2)
		t.Logf("%s: %.2f s, %d MB resident so far", step, result.Seconds, result.Peak/1e6)
		must(t, err)
	}
}

func TestChangesKeepTheChecksum(t *testing.T) {
	for _, stored := range []bool{false, true} {
		accounts := openAccounts(t, 300_000, stored, stored)
		_, err := accounts.Upsert(t.Context())
		must(t, err)
		for i := range 12 {
			_, err = accounts.Change(t.Context(), OneRowChanges[i%3])
			must(t, err)
			_, err = accounts.Query(t.Context())
			must(t, err)
		}
	}
}

// BenchmarkChanges is for profiling what the changes suite of tests/bench times.
func BenchmarkChanges(b *testing.B) {
	for variant := range 4 {
		stored, scattered := variant >= 2, variant%2 == 1
		b.Run(fmt.Sprintf("stored=%v,scattered=%v", stored, scattered), func(b *testing.B) {
			accounts := openAccounts(b, *accountRows, stored, scattered)
			seconds, err := accounts.Upsert(b.Context())
			must(b, err)
			for _, name := range OneRowChanges {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						_, err := accounts.Change(b.Context(), name)
						must(b, err)
					}
					b.ReportMetric(seconds, "s/upsert")
				})
			}
		})
	}
}
