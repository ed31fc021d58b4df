package records

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// What a folder holds while its catalog is being made.
const (
	draftFile = ".gsql-new"
	lockFile  = ".gsql-lock"
)

// lockWait outlasts the lock of a process that has just ended. The lock goes only with that process's mapping of the
// catalog, and a driver, such as a GPU's, can hold its address space for a moment after it has exited.
const lockWait = 2 * time.Second

// Open locks a database: against writers if it is read-only, and else against everyone. Unless it is read-only, a path that
// leads to nothing or to an empty folder becomes a new database. Whatever is refused is left untouched.
func Open(place Place, readOnly bool) (*Store, error) {
	s := &Store{Place: place}
	s.named.Store(1) // whoever made the catalog may not have synced its name
	err := s.open(readOnly)
	if err == nil {
		return s, nil
	}
	_ = s.Close() // nothing was committed
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, s.errInUse()
	}
	if !readOnly && isForbidden(err) {
		refusal := sqlerr.New(sqlerr.File, "cannot open the database %s for writing: %w", s.Path, vfs.Cause(err))
		refusal.Hint = "A database that exists can be opened read-only."
		return nil, refusal
	}
	return nil, access.Failure("open the database", s.Path, err)
}

func isForbidden(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

func (p Place) errInUse() error {
	refusal := sqlerr.New(sqlerr.File, "the database %s is locked: it is in use by another process or engine", p.Path)
	refusal.Hint = "Any number may open it read-only, or one may open it for writing."
	return refusal
}

func (s *Store) open(readOnly bool) error {
	switch exists, err := s.exists(); {
	case err != nil:
		return err
	case !exists && readOnly:
		return sqlerr.New(sqlerr.File, "there is no database at %s: %w", s.Path, fs.ErrNotExist)
	case !exists:
		if err := s.create(); err != nil {
			return err
		}
	}
	// Opening for writing follows every page, so that waits until they are known to be sound.
	if err := s.openChecked(); err != nil || readOnly {
		return err
	}
	if probe, err := s.FS.Create(s.file(draftFile)); err == nil {
		probe.Close()
	} else if isForbidden(err) {
		return err
	}
	if err := s.Close(); err != nil {
		return err
	}
	var err error
	if s.db, _, err = s.openBolt(catalogFile, os.O_RDWR); err != nil {
		return err
	}
	// A writer that was killed may have left its last commit unsynced, and the next one reuses the pages which that freed.
	return s.FS.Commit(s.file(catalogFile), s.db.Sync)
}

// exists is false for a path that is free to become a database, and an error for one that holds something else.
func (p Place) exists() (bool, error) {
	info, err := p.FS.Stat(p.Folder)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if info.Kind != vfs.Folder {
		return false, sqlerr.New(sqlerr.File, "%s is not a gsql database: it is a file, and a database is a folder", p.Path)
	}
	if info, err = p.FS.Stat(p.file(catalogFile)); err == nil && info.Kind == vfs.File {
		return true, nil
	}
	entries, err := p.FS.List(p.Folder)
	if slices.Contains(entries, vfs.Entry{Name: catalogFile, Kind: vfs.File}) { // made just now
		return true, nil
	}
	if slices.ContainsFunc(entries, func(e vfs.Entry) bool { return e.Name != draftFile && e.Name != lockFile }) {
		return false, sqlerr.New(sqlerr.File, "%s is not a gsql database: the folder has other things in it, and no file named %s", p.Path, catalogFile)
	}
	return false, err
}

func (p Place) openBolt(name string, flag int) (db *bbolt.DB, file *os.File, err error) {
	db, err = bbolt.Open(p.file(name), 0, &bbolt.Options{
		ReadOnly:       flag == os.O_RDONLY,
		Timeout:        lockWait,
		NoFreelistSync: true, // a stored list of free pages has no checksum, and makes each commit larger
		NoStatistics:   true,
		OpenFile: func(name string, _ int, _ os.FileMode) (_ *os.File, err error) {
			file, err = p.FS.OpenInPlace(name, flag)
			return file, err
		},
	})
	return db, file, err
}

// openChecked opens the catalog for reading, and checks its pages and its version.
func (s *Store) openChecked() error {
	db, file, err := s.openBolt(catalogFile, os.O_RDONLY)
	if _, system := errors.AsType[syscall.Errno](err); err != nil && file != nil && !errors.Is(err, bolterrors.ErrTimeout) && (!system || errors.Is(err, syscall.EBADF)) {
		return sqlerr.New(sqlerr.File, "%s is not a gsql database, or is damaged: its file %s has no valid header", s.Path, catalogFile)
	}
	if err != nil {
		return err
	}
	s.db, s.shared = db, file
	if err := s.checkPages(file); err != nil {
		return err
	}
	return db.View(func(tx *bbolt.Tx) error {
		version, err := s.number(tx, versionKey)
		if version > Version {
			refusal := sqlerr.New(sqlerr.File, "the database %s has format version %d, and this gsql reads up to version %d", s.Path, version, Version)
			refusal.Hint = "Use a newer gsql."
			return refusal
		}
		return err
	})
}

// create makes the catalog under another name, since bbolt can leave a new file half made.
func (p Place) create() error {
	if err := p.FS.MakeFolder(p.Folder); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := p.FS.SyncFolder(filepath.Dir(p.Folder)); err != nil && !isForbidden(err) {
		return err
	}
	file, err := p.FS.OpenInPlace(p.file(lockFile), os.O_RDWR|os.O_CREATE)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	held, err := p.FS.Lock(p.file(lockFile))
	if err != nil {
		return p.errInUse()
	}
	exists, err := p.exists() // another process may have been first
	if err == nil && !exists {
		err = p.draft()
	}
	if err = errors.Join(err, held.Close()); err == nil {
		_ = p.FS.Remove(p.file(lockFile)) // whoever locks another by that name will find the catalog
	}
	return err
}

func (p Place) draft() error {
	var db *bbolt.DB
	err := p.FS.Commit(p.file(draftFile), func() (err error) {
		if db, _, err = p.openBolt(draftFile, os.O_RDWR|os.O_CREATE|os.O_TRUNC); err != nil {
			return err
		}
		return db.Update(func(tx *bbolt.Tx) error {
			header, err := tx.CreateBucket(headerBucket)
			if err != nil {
				return err
			}
			_, err = tx.CreateBucket(recordBucket)
			return errors.Join(err, putNumber(header, versionKey, Version), putNumber(header, digestKey, 0))
		})
	})
	if db != nil {
		err = errors.Join(err, db.Close())
	}
	if err != nil {
		return err
	}
	return p.FS.Rename(p.file(draftFile), p.file(catalogFile))
}
