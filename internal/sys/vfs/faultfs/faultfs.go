// Package faultfs is a layer over a file system that counts calls and fails a chosen one, for tests.
package faultfs

import (
	"errors"
	"os"
	"sync/atomic"

	"github.com/gsql/gsql/internal/sys/vfs"
)

// Operation is a kind of call.
type Operation int

// The operations.
const (
	Finding    Operation = iota // Stat and List
	Opening                     // Open, OpenInPlace, Create, CreateTemp and MakeFolder
	Reading                     // of any file or stream
	Writing                     // likewise
	Syncing                     // of a file that is being written or of a folder, and the end of a Commit
	Renaming                    // Rename and Publish
	Removing                    // of a file
	Committing                  // the start of a Commit
	operations
)

// ErrInjected is the cause of every failure that Faults makes.
var ErrInjected = errors.New("injected disk failure")

// Faults is shared by all the file systems that it wraps. It is safe for concurrent use.
type Faults struct {
	calls, failing [operations]atomic.Int64
}

// Fail makes the nth such call from here on fail, once, counting from 1. Zero disarms it.
func (f *Faults) Fail(operation Operation, nth int) {
	f.failing[operation].Store(f.Calls(operation) + int64(nth))
}

// Calls is how many such calls there have been.
func (f *Faults) Calls(operation Operation) int64 { return f.calls[operation].Load() }

// Wrap is a vfs.Layer.
func (f *Faults) Wrap(inner vfs.FS) vfs.FS { return system{inner, f} }

func (f *Faults) run(operation Operation, call func() error) error {
	if f.calls[operation].Add(1) == f.failing[operation].Load() {
		return ErrInjected
	}
	return call()
}

func get[T any](f *Faults, operation Operation, call func() (T, error)) (result T, err error) {
	err = f.run(operation, func() (err error) {
		result, err = call()
		return err
	})
	return result, err
}

type system struct {
	vfs.FS
	faults *Faults
}

func (s system) Stat(name string) (vfs.Info, error) {
	return get(s.faults, Finding, func() (vfs.Info, error) { return s.FS.Stat(name) })
}

func (s system) List(folder string) ([]vfs.Entry, error) {
	return get(s.faults, Finding, func() ([]vfs.Entry, error) { return s.FS.List(folder) })
}

func (s system) Open(name string) (vfs.Reader, error) {
	opened, err := get(s.faults, Opening, func() (vfs.Reader, error) { return s.FS.Open(name) })
	if err != nil {
		return nil, err
	}
	return reader{opened, s.faults}, nil
}

func (s system) Create(name string) (vfs.Writer, error) {
	created, err := get(s.faults, Opening, func() (vfs.Writer, error) { return s.FS.Create(name) })
	if err != nil {
		return nil, err
	}
	return writer{created, s.faults}, nil
}

func (s system) CreateTemp(folder string) (vfs.Temp, error) {
	created, err := get(s.faults, Opening, func() (vfs.Temp, error) { return s.FS.CreateTemp(folder) })
	if err != nil {
		return nil, err
	}
	return temp{created, s.faults}, nil
}

func (s system) Rename(from, to string) error {
	return s.faults.run(Renaming, func() error { return s.FS.Rename(from, to) })
}

func (s system) Remove(name string) error {
	return s.faults.run(Removing, func() error { return s.FS.Remove(name) })
}

func (s system) MakeFolder(name string) error {
	return s.faults.run(Opening, func() error { return s.FS.MakeFolder(name) })
}

func (s system) SyncFolder(name string) error {
	return s.faults.run(Syncing, func() error { return s.FS.SyncFolder(name) })
}

func (s system) OpenInPlace(name string, flag int) (*os.File, error) {
	return get(s.faults, Opening, func() (*os.File, error) { return s.FS.OpenInPlace(name, flag) })
}

// Commit may fail with nothing written, or with everything.
func (s system) Commit(name string, change func() error) error {
	if err := s.faults.run(Committing, func() error { return s.FS.Commit(name, change) }); err != nil {
		return err
	}
	return s.faults.run(Syncing, func() error { return nil })
}

type reader struct {
	vfs.Reader
	faults *Faults
}

func (r reader) Read(into []byte) (int, error) {
	return get(r.faults, Reading, func() (int, error) { return r.Reader.Read(into) })
}

func (r reader) ReadAt(into []byte, offset int64) (int, error) {
	return get(r.faults, Reading, func() (int, error) { return r.Reader.ReadAt(into, offset) })
}

type writer struct {
	vfs.Writer
	faults *Faults
}

func (w writer) Write(data []byte) (int, error) {
	return get(w.faults, Writing, func() (int, error) { return w.Writer.Write(data) })
}

func (w writer) Sync() error    { return w.faults.run(Syncing, w.Writer.Sync) }
func (w writer) Publish() error { return w.faults.run(Renaming, w.Writer.Publish) }

type temp struct {
	vfs.Temp
	faults *Faults
}

func (t temp) ReadAt(into []byte, offset int64) (int, error) {
	return get(t.faults, Reading, func() (int, error) { return t.Temp.ReadAt(into, offset) })
}

func (t temp) WriteAt(data []byte, offset int64) (int, error) {
	return get(t.faults, Writing, func() (int, error) { return t.Temp.WriteAt(data, offset) })
}
