// Package vfs is the file system under every reader and writer of data, spill files included.
//
// Disk is the local one, and Confine gives a folder of it that no name leads out of. A Layer wraps
// either, as tests do to inject faults. But for a database's catalog, the interface asks only for what an object store could
// give too: a file is read by ranges, written once from start to end, and takes its name when it is whole.
// No method takes a context. Remote files, which must be waited for, come from a Network.
package vfs

import (
	"io"
	"os"
)

// FS is safe for concurrent use. Errors match those of io/fs, such as fs.ErrNotExist.
type FS interface {
	// Stat describes what a name leads to now, through any links.
	Stat(name string) (Info, error)

	// List gives what a folder holds, in any order.
	List(folder string) ([]Entry, error)

	// Open opens a file or a stream. A named pipe makes it wait for the other end, and so does Create.
	Open(name string) (Reader, error)

	// Create starts the next contents of a file. Until they are published the name keeps what it has, and
	// neither a failure nor a kill leaves them behind for good. A stream is written directly.
	Create(name string) (Writer, error)

	// CreateTemp makes a file that only the user can read, and that is gone once it is closed or the process ends.
	CreateTemp(folder string) (Temp, error)

	// Rename replaces any file at the new name, in one step.
	Rename(from, to string) error

	// Remove deletes a file.
	Remove(name string) error

	// Lock takes an existing file's advisory lock, until it is closed or the process ends. It fails if the lock is held.
	Lock(name string) (io.Closer, error)

	// MakeFolder makes one, in a folder that exists.
	MakeFolder(name string) error

	// SyncFolder makes the names in a folder survive a loss of power.
	SyncFolder(name string) error

	// OpenInPlace opens a file for a library that maps, writes and syncs it itself. The flags are os.OpenFile's.
	OpenInPlace(name string, flag int) (*os.File, error)

	// Commit calls change, in which that library changes the file and syncs it. It is there for a Layer to see.
	Commit(name string, change func() error) error
}

// Reader is an open file or stream.
type Reader interface {
	io.ReaderAt // for a file; any number of goroutines may call it, and none waits for another
	io.Reader   // for a stream
	io.Closer

	// Identity is the version that is being read.
	Identity() (Identity, error)
}

// Writer is a file that is being written. One goroutine uses it.
type Writer interface {
	io.Writer

	// Sync makes what was written survive a loss of power. After a failure the contents are unknown.
	Sync() error

	// Publish gives the contents their name, in one step. Only Close may follow.
	Publish() error

	// Close drops the contents, unless they were published.
	Close()
}

// Temp is a temporary file. It is safe for concurrent use.
type Temp interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
}

// Kind is what a name stands for.
type Kind int

// The kinds.
const (
	File   Kind = iota
	Folder      // of other names
	Stream      // a pipe or a device, whose bytes pass only once
	Link        // only in an Entry
)

// Entry is a name in a folder.
type Entry struct {
	Name string
	Kind Kind
}

// Info is what Stat finds.
type Info struct {
	Kind Kind
	Identity

	// Cacheable says that any later write to the file is sure to give it another identity. The system does
	// not note the rest of a write that had already begun, nor each store through a shared mapping.
	Cacheable bool
}

// Identity tells one version of a file from others. It is comparable, so it can key a cache.
type Identity struct {
	Size int64

	device, inode uint64

	// In nanoseconds since 1970. Every write moves the change time, and no program can set it back.
	// It is 0 where the system has none.
	changed, modified int64

	version string // of a remote file, in place of those
}

// Layer changes how a file system behaves.
type Layer func(FS) FS

// Over applies the layer, which may be nil.
func (l Layer) Over(inner FS) FS {
	if l == nil {
		return inner
	}
	return l(inner)
}
