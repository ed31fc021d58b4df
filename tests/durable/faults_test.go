package durable

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/internal/sys/vfs"
	"github.com/gsql/gsql/internal/sys/vfs/faultfs"
)

// load runs the steps until one fails, and counts those that did not.
func load(e *gsql.Engine) (done int, err error) {
	for ; done < len(nightly); done++ {
		if err = try(e, nightly[done]); err != nil {
			return done, err
		}
	}
	return done, nil
}

func isInDoubt(err error) bool {
	return err != nil && strings.Contains(err.(*gsql.Error).Hint, "wholly there or wholly absent")
}

func TestEachCallFailsInTurn(t *testing.T) {
	states := nightlyStates(t)
	for name, operation := range map[string]faultfs.Operation{
		"find": faultfs.Finding, "open": faultfs.Opening, "read": faultfs.Reading, "write": faultfs.Writing, "sync": faultfs.Syncing,
		"rename": faultfs.Renaming, "remove": faultfs.Removing, "commit": faultfs.Committing,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			step, nth := 1, 1
			if operation == faultfs.Reading {
				step = scaled(5, 1)
			}
			for ; failOnce(t, states, operation, nth); nth += step {
			}
			if t.Logf("%d calls", nth-1); nth == 1 {
				t.Error("the load makes no such call")
			}
		})
	}
}

// failOnce reports false if the load makes too few calls for that one to fail.
func failOnce(t *testing.T, states []string, operation faultfs.Operation, nth int) (reached bool) {
	path, faults := newPath(t), &faultfs.Faults{}
	faults.Fail(operation, nth)
	done := 0
	e, err := tryOpen(path, through(faults.Wrap))
	if err == nil {
		done, err = load(e)
		if err != nil {
			afterFailure(t, e, states[done], isInDoubt(err))
		} else if err = e.Close(); err != nil && operation != faultfs.Syncing && operation != faultfs.Committing {
			t.Fatal(err)
		}
	}
	if err != nil && (!isKind(err, gsql.KindFile) || !errors.Is(err, faultfs.ErrInjected)) {
		t.Fatalf("call %d: %v", nth, err)
	}
	reached = faults.Calls(operation) >= int64(nth)
	if reached && err == nil && (operation == faultfs.Syncing || operation == faultfs.Writing || operation == faultfs.Renaming) {
		t.Fatalf("the failure of call %d went unreported", nth)
	}
	finish(t, path, states, done, isInDoubt(err))
	return reached
}

// afterFailure checks that the engine shows nothing of the step that failed, and writes on only if that is known to be absent.
func afterFailure(t *testing.T, e *gsql.Engine, state string, inDoubt bool) {
	t.Helper()
	if got := stateOf(t, e); got != state || e.InTransaction() {
		t.Fatalf("after a failure the engine has\n%swant\n%s", got, state)
	}
	if err := try(e, "CREATE TABLE probe AS SELECT 1; DROP TABLE probe"); inDoubt {
		wantError(t, err, gsql.KindFile, "takes no more changes")
	} else {
		check(t, err)
	}
	check(t, e.Close())
}

// smallDisk has room for only so many more bytes.
type smallDisk struct {
	vfs.FS
	room *atomic.Int64
}

func (d smallDisk) take(name string, bytes int) error {
	if d.room.Add(-int64(bytes)) < 0 {
		return &fs.PathError{Op: "write", Path: name, Err: syscall.ENOSPC}
	}
	return nil
}

func (d smallDisk) Create(name string) (vfs.Writer, error) {
	created, err := d.FS.Create(name)
	return smallFile{created, d}, err
}

func (d smallDisk) Commit(name string, change func() error) error {
	if err := d.take(name, 4096); err != nil {
		return err
	}
	return d.FS.Commit(name, change)
}

type smallFile struct {
	vfs.Writer
	disk smallDisk
}

func (f smallFile) Write(data []byte) (int, error) {
	if err := f.disk.take("", len(data)); err != nil {
		return 0, err
	}
	return f.Writer.Write(data)
}

func TestWritingGoesOnOnceAFullDiskHasRoom(t *testing.T) {
	t.Parallel()
	states, failures := nightlyStates(t), 0
	for bytes, full := 0, true; full; bytes += scaled(6000, 500) {
		t.Run(fmt.Sprint(bytes), func(t *testing.T) {
			path, room := newPath(t), &atomic.Int64{}
			room.Store(1 << 30)
			e := open(t, path, through(func(inner vfs.FS) vfs.FS { return smallDisk{inner, room} }))
			room.Store(int64(bytes))
			done, err := load(e)
			if room.Store(1 << 30); err == nil {
				full = false
				return
			}
			wantError(t, err, gsql.KindFile, "no space left")
			failures++
			afterFailure(t, e, states[done], false)
			finish(t, path, states, done, false)
		})
	}
	if failures < 5 {
		t.Errorf("the disk filled only %d times", failures)
	}
}
