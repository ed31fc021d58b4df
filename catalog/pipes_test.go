//go:build unix

package catalog_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// impatient is a snapshot that is canceled after a moment.
func (f *fixture) impatient() *catalog.Snapshot {
	ctx, cancel := context.WithTimeout(f.Context(), 20*time.Millisecond)
	f.Cleanup(cancel)
	s, err := f.session.Snapshot(ctx, 2, writing(""))
	f.check(err)
	f.Cleanup(s.Close)
	return s
}

func TestASilentPipeCanBeCanceled(t *testing.T) {
	for _, format := range []string{"csv", "json", "parquet", "arrow"} {
		reader, writer := io.Pipe()
		f := newFixture(t, catalog.Options{Stdin: reader})
		_, err := f.impatient().Read(named("-", options{"format": str(format)}))
		f.wantError(err, sqlerr.Canceled)
		f.check(writer.Close())
	}
}

func TestANamedPipeCanBeCanceled(t *testing.T) {
	f := inFolder(t)
	f.check(syscall.Mkfifo("pipe.csv", 0o600))
	_, err := f.impatient().Read(named("pipe.csv", nil))
	f.wantError(err, sqlerr.Canceled)

	unread, err := os.OpenFile("pipe.csv", os.O_RDWR, 0)
	f.check(err)
	rows := streamOf(sequence(100_000, func(i int) int64 { return int64(i) }))
	_, err = f.impatient().Write(named("pipe.csv", nil), []types.Field{{Name: "a", Type: types.BigInt}}, rows)
	f.wantError(err, sqlerr.Canceled)
	f.check(unread.Close())
}

func TestAGlobCanBeCanceled(t *testing.T) {
	f := inFolder(t)
	f.put("a/b.txt", "")
	s := f.impatient()
	time.Sleep(30 * time.Millisecond)
	_, err := s.Read(named("**/*.csv", nil))
	f.wantError(err, sqlerr.Canceled)
}

func TestAPipeLargerThanMemory(t *testing.T) {
	const rows = 100_000
	var text strings.Builder
	for i := range rows {
		fmt.Fprintf(&text, "%d,%s\n", i, strings.Repeat("x", 100))
	}
	read := func(directory string) (*fixture, plan.Source, error) {
		f, piped := newFixture(t, catalog.Options{Stdin: strings.NewReader(text.String())}), named("-", nil)
		f.pool.SetLimit(8 << 20)
		piped.TempDirectory = directory
		source, err := f.snapshot("").Read(piped)
		return f, source, err
	}
	f, source, err := read(t.TempDir())
	f.check(err)
	next := int64(0)
	f.check(each(source, plan.ScanRequest{Memory: f.pool, Ordinals: []int{0}}, func(b *batch.Batch) error {
		for row := range b.Rows {
			if got := b.Columns[0].Int(row); got != next {
				return fmt.Errorf("row %d is %d", next, got)
			}
			next++
		}
		return nil
	}))
	if next != rows {
		t.Errorf("read %d rows", next)
	}
	f, _, err = read(t.TempDir() + "/absent")
	f.wantError(err, sqlerr.File, "temporary file", "absent")
}

func TestFilesAreClosedAsTheScanGoesOn(t *testing.T) {
	const files = 40
	f := inFolder(t)
	f.check(f.write(named("0.arrow", nil), streamOf(bigints(1))))
	for i := 1; i < files; i++ {
		f.put(fmt.Sprintf("%d.arrow", i), f.contents("0.arrow"))
	}
	source, err := f.snapshot("").Read(named("*.arrow", nil))
	f.check(err)
	var open []int
	f.check(each(source, plan.ScanRequest{Memory: f.pool}, func(*batch.Batch) error {
		listed, err := os.Open("/dev/fd")
		f.check(err)
		names, err := listed.Readdirnames(0)
		f.check(err)
		open = append(open, len(names))
		return listed.Close()
	}))
	if len(open) != files || open[files-1] > open[0] {
		t.Errorf("descriptors open at each file: %v", open)
	}
}
