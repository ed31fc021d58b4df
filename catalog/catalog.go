// Package catalog holds an engine's databases, and reads and writes its files.
//
// The contents of a database are immutable, and a commit swaps in the next. Each statement works through a Snapshot,
// which sees the contents as they were when it or its Transaction began, and edits a copy. So readers never wait.
//
// A commit compares the copy with what it was made from, and carries the difference over to the newest contents. It
// claims the names that it changes meanwhile. A statement outside a transaction claims its name before it starts, so
// writers of one table take turns and never conflict, and writers of different tables do not wait for each other.
package catalog

import (
	"cmp"
	"context"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/catalog/internal/files"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// Options says which database comes first, and which files statements may use. The zero value is a database in memory,
// and all files.
type Options struct {
	Database string // its path, which need not be in Folders
	ReadOnly bool   // for that database, and any stored one that is attached later

	// ParseType reads a type as ast.FormatType writes it. Stored databases need it.
	ParseType func(name string) (types.Type, error)

	Folders []string  // if there are any, only files under these
	NoFiles bool      // none at all
	Stdin   io.Reader // if set, what the paths /dev/stdin and - read, whatever the two above say
	Layer   vfs.Layer // injects faults, for tests

	Network func() vfs.Network // if set, and files are not confined, URLs work
}

// Catalog is safe for concurrent use.
type Catalog struct {
	pool    *mem.Pool
	files   *access.System
	cache   *files.Cache
	claims  claims
	options Options
	lastID  atomic.Uint64 // of entries

	attaching sync.Mutex // held throughout an ATTACH

	// mutex guards these, each database's current contents and each session's search path. It is never held
	// during I/O, nor while contents are released, since freeing a chunk calls into the caches that hold it.
	mutex    sync.Mutex
	attached []*database
	sessions map[*Session]bool // nil once closed
}

func fold(name string) string { return strings.ToLower(name) }

// New makes a catalog with one database. Tables in memory are charged to pool.
func New(pool *mem.Pool, options Options) (*Catalog, error) {
	system, err := access.New(options.Folders, options.NoFiles, options.Stdin, options.Layer)
	if err != nil {
		return nil, err
	}
	if options.Network != nil {
		system.Connect(options.Network(), pool)
	}
	c := &Catalog{files: system, cache: files.NewCache(pool), pool: pool, options: options, sessions: map[*Session]bool{}}
	first, err := c.open(context.Background(), system.Unconfined(), schema.Database{
		Name: defaultName(options.Database), Path: options.Database, ReadOnly: options.ReadOnly,
	})
	if err != nil {
		system.Close()
		return nil, err
	}
	c.attached = []*database{first}
	return c, nil
}

// Close ends every session and detaches every database. Snapshots that are open stay readable until they are closed.
func (c *Catalog) Close() (err error) {
	c.mutex.Lock()
	attached, sessions := c.attached, c.sessions
	c.attached, c.sessions = nil, nil
	c.mutex.Unlock()
	for session := range sessions {
		session.Close()
	}
	for _, each := range attached {
		err = cmp.Or(err, c.retire(each))
	}
	c.ForgetFiles()
	c.files.Close()
	return err
}

// ForgetFiles empties the file cache.
func (c *Catalog) ForgetFiles() { c.cache.Clear() }

func errClosed() error { return sqlerr.New(sqlerr.Usage, "the connection is closed") }
