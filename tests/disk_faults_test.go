package tests

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/internal/sys/vfs/faultfs"
)

var faultyFiles = []string{"t.csv", "t.json.gz", "t.parquet", "t.arrow", "t.arrows"}

// wantDiskFailure accepts only the injected error, in a message that says where it happened.
func (r *rig) wantDiskFailure(err error, place string, operation faultfs.Operation, nth int) {
	r.Helper()
	if kindOf(err) != gsql.KindFile || !strings.Contains(err.Error(), faultfs.ErrInjected.Error()) || !strings.Contains(err.Error(), place) {
		r.Fatalf("call %d of operation %d: got %v", nth, operation, err)
	}
}

func TestEachSpillCallFailsInTurn(t *testing.T) {
	roomy := newRig(t, gsql.WithDevice(gsql.CPU), gsql.WithBatchRows(32), gsql.WithThreads(2))
	// These write every few rows, and each write costs a whole run.
	fewerRows := map[string]int{"one long partition": 110, "frame of a range": 150, "top of long values": 150}
	for _, q := range spillingProbes {
		t.Run(q.name, func(t *testing.T) {
			r := roomy.in(t)
			r.createPair("VIEW", scaled(cmp.Or(fewerRows[q.name], 300), 300))
			r.hooks.FreeHostMemory.Store(0)
			want := r.onCPU(q)
			r.hooks.FreeHostMemory.Store(12 << 10)
			attempt := func(operation faultfs.Operation, nth int) (failed bool) {
				got, _, err := r.try(t.Context(), q)
				if err == nil {
					r.wantSame(got, want)
				} else if r.wantDiskFailure(err, r.folder, operation, nth); !errors.Is(err, faultfs.ErrInjected) {
					t.Fatalf("%v does not wrap its cause", err)
				}
				if host, _ := r.hooks.InUse(); host != 0 {
					t.Fatalf("call %d of operation %d: %d bytes leaked", nth, operation, host)
				}
				return err != nil
			}
			inTurn(r, r.disk, faultfs.Writing, func(int) {}, func(nth int) { attempt(faultfs.Writing, nth) })
			// There may be thousands of reads, so ever sparser ones stand for them.
			for _, operation := range []faultfs.Operation{faultfs.Opening, faultfs.Reading} {
				for nth, failed := 1, true; failed; nth *= 3 {
					r.disk.Fail(operation, nth)
					if failed = attempt(operation, nth); !failed && nth == 1 {
						t.Errorf("no call of operation %d failed", operation)
					}
					r.disk.Fail(operation, 0)
				}
			}
		})
	}
}

func TestEachCallOfACopyFailsInTurn(t *testing.T) {
	const old = "the old contents"
	r := newRig(t, gsql.WithDevice(gsql.CPU), gsql.WithBatchRows(1000))
	r.prepare("CREATE TABLE t AS SELECT i, (i * 0.1234567)::DOUBLE AS f, 'row ' || i * i AS s FROM range(20000) r(i)")
	const summary = "SELECT count(*), sum(i), sum(f), max(s) FROM "
	want := r.onCPU(probe{sql: summary + "t"})
	for _, name := range faultyFiles {
		t.Run(name, func(t *testing.T) {
			r, path := r.in(t), filepath.Join(r.folder, name)
			for _, operation := range []faultfs.Operation{faultfs.Opening, faultfs.Writing, faultfs.Syncing, faultfs.Renaming} {
				inTurn(r, r.disk, operation, func(int) {
					if err := os.WriteFile(path, []byte(old), 0o600); err != nil {
						t.Fatal(err)
					}
				}, func(nth int) {
					before := r.disk.Calls(operation)
					_, err := r.engine.Exec(t.Context(), "COPY t TO '"+path+"'")
					if r.disk.Fail(operation, 0); err == nil && r.disk.Calls(operation)-before < int64(nth) {
						return
					}
					r.wantDiskFailure(err, name, operation, nth)
					if contents, _ := os.ReadFile(path); string(contents) != old {
						t.Fatalf("call %d of operation %d: the file holds %.40q", nth, operation, contents)
					}
				})
				r.want(probe{sql: summary + "'" + path + "'"}, want)
			}
		})
	}
}

// A failed read is never taken for the end of a file, or for damage.
func TestEachCallOfAScanFailsInTurn(t *testing.T) {
	for _, name := range faultyFiles {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, gsql.WithDevice(gsql.CPU), gsql.WithBatchRows(100))
			r.createPair("VIEW", 300)
			r.prepare("COPY (SELECT i, s FROM t WHERE i < 150) TO '%s'", filepath.Join(r.folder, "1"+name))
			r.prepare("COPY (SELECT i, s FROM t WHERE i >= 150) TO '%s'", filepath.Join(r.folder, "2"+name))
			want := r.onCPU(probe{sql: "SELECT i, s FROM t"})
			for _, operation := range []faultfs.Operation{faultfs.Finding, faultfs.Opening, faultfs.Reading} {
				inTurn(r, r.disk, operation, func(int) {}, func(nth int) {
					if got, _, err := r.try(t.Context(), probe{sql: "FROM '" + filepath.Join(r.folder, "?"+name) + "'"}); err == nil {
						r.wantSame(got, want)
					} else {
						r.wantDiskFailure(err, name, operation, nth)
					}
				})
			}
		})
	}
}
