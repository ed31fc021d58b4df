// Package store keeps tables' columns in segment files, and scans them. docs/format.md describes the files.
//
// A file is written once, and is nothing but chunks laid end to end. All that is known of a chunk is in its reference,
// which the catalog keeps: where it lies, its checksum and its statistics. So opening a table reads no file, and no byte
// is used before it has been checked.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/gsql/gsql/catalog/internal/hostcache"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// FileID names a segment file. It is random, so a name is never used twice.
type FileID uint64

const fileSuffix = ".seg"

// Name is the file's name in its folder.
func (id FileID) Name() string { return fmt.Sprintf("%016x%s", uint64(id), fileSuffix) }

// ParseName reports false for a name that is not a segment file's.
func ParseName(name string) (FileID, bool) {
	number, err := strconv.ParseUint(strings.TrimSuffix(name, fileSuffix), 16, 64)
	return FileID(number), err == nil && FileID(number).Name() == name
}

// A process may open only so many files, and most of them are its host's to use.
const mostOpenFiles = 64

// Folder holds the segment files of one database. It is safe for concurrent use.
type Folder struct {
	fs    vfs.FS
	path  string
	cache *hostcache.Cache

	mutex        sync.Mutex
	closed       bool
	open         map[FileID]*openFile
	dictionaries map[FileID]map[extent]*dictionary
	unions       map[Label]*union // the latest of each column, from which its next version starts
}

type openFile struct {
	vfs.Reader
	users int // the folder is one, while it lists the file
}

// NewFolder touches no file.
func NewFolder(fs vfs.FS, path string, cache *hostcache.Cache) *Folder {
	return &Folder{
		fs: fs, path: path, cache: cache,
		open: map[FileID]*openFile{}, dictionaries: map[FileID]map[extent]*dictionary{}, unions: map[Label]*union{},
	}
}

func (f *Folder) pathOf(id FileID) string { return filepath.Join(f.path, id.Name()) }

// Files lists the segment files that are there.
func (f *Folder) Files() (ids []FileID, err error) {
	entries, err := f.fs.List(filepath.Clean(f.path))
	for _, entry := range entries {
		if id, ok := ParseName(entry.Name); ok && entry.Kind == vfs.File {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// Remove deletes a file, unless it is gone already.
func (f *Folder) Remove(id FileID) error {
	f.mutex.Lock()
	f.unlist(id)
	delete(f.dictionaries, id)
	f.mutex.Unlock()
	if err := f.fs.Remove(f.pathOf(id)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Close closes the open files. Statements that still read the folder may go on.
func (f *Folder) Close() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.closed = true
	for id := range f.open {
		f.unlist(id)
	}
	clear(f.unions)
}

// readAt fills the buffer, or fails.
func (f *Folder) readAt(id FileID, into []byte, offset int64) error {
	file, err := f.acquire(id)
	if err != nil {
		return err
	}
	count, err := file.ReadAt(into, offset)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if file.release(); count == len(into) {
		return nil
	}
	return err
}

func (f *Folder) acquire(id FileID) (*openFile, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if file := f.open[id]; file != nil {
		file.users++
		return file, nil
	}
	reader, err := f.fs.Open(f.pathOf(id))
	if err != nil {
		return nil, err
	}
	file := &openFile{Reader: reader, users: 1}
	for other := range f.open { // any will do: under scans, the least recently used is the next that is wanted
		if len(f.open) < mostOpenFiles {
			break
		}
		f.unlist(other)
	}
	if !f.closed {
		f.open[id], file.users = file, 2
	}
	return file, nil
}

func (f *Folder) unlist(id FileID) {
	if file := f.open[id]; file != nil {
		delete(f.open, id)
		file.release()
	}
}

func (o *openFile) release() {
	if o.users--; o.users == 0 {
		_ = o.Close() // it was only read
	}
}
