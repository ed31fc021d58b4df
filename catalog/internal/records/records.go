// Package records keeps a database's catalog on disk: keyed records in one bbolt file, within the database's folder.
//
// bbolt gives atomic commits, recovery and the lock, but checksums only its two meta pages. So each record ends with a checksum
// of its key and value, and a digest of all those checksums shows a record that has gone missing. docs/format.md has the layout.
package records

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"
	"go.etcd.io/bbolt"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// Version is the format that this release writes, and the newest that it reads.
const Version = 1

const catalogFile = "catalog"

// The header has a bucket of its own because every commit changes it, and bbolt rewrites whatever shares a page.
var (
	headerBucket, recordBucket = []byte("gsql"), []byte("records")
	versionKey, digestKey      = []byte("version"), []byte("digest")
)

// Place is a database's folder.
type Place struct {
	FS     vfs.FS
	Folder string // its name there
	Path   string // as the user gave it
}

func (p Place) file(name string) string { return filepath.Join(p.Folder, name) }

// Damage is the error for a catalog that is not as it was written.
func (p Place) Damage(format string, args ...any) error {
	err := sqlerr.New(sqlerr.File, "database %s is damaged: in the file %s, %s", p.Path, catalogFile, fmt.Sprintf(format, args...))
	err.Hint = "Restore it from a backup."
	return err
}

// Store is an open catalog. It is safe for concurrent use.
type Store struct {
	Place
	named atomic.Int64 // counts the files that have been given names in the folder

	mutex   sync.Mutex
	db      *bbolt.DB // nil once closed
	shared  *os.File  // its file, if it is read-only: bbolt unlocks only a writer's
	synced  int64     // what named was when the folder was last synced
	failure error     // of a commit that may or may not have reached the disk
}

const checksumBytes = 8

func checksum(key, value []byte) uint64 { return xxh3.HashSeed(value, xxh3.Hash(key)) }

func seal(key, value []byte) []byte {
	sealed := append(make([]byte, 0, len(value)+checksumBytes), value...)
	return binary.LittleEndian.AppendUint64(sealed, checksum(key, value))
}

// sealOf is the checksum that a record ends with, or 0 for no record.
func sealOf(sealed []byte) uint64 {
	if len(sealed) < checksumBytes {
		return 0
	}
	return binary.LittleEndian.Uint64(sealed[len(sealed)-checksumBytes:])
}

func unseal(key, sealed []byte) (value []byte, intact bool) {
	if len(sealed) < checksumBytes {
		return nil, false
	}
	value = sealed[:len(sealed)-checksumBytes]
	return value, checksum(key, value) == sealOf(sealed)
}

func putNumber(header *bbolt.Bucket, key []byte, number uint64) error {
	return header.Put(key, seal(key, binary.LittleEndian.AppendUint64(nil, number)))
}

func (s *Store) number(tx *bbolt.Tx, key []byte) (uint64, error) {
	if header := tx.Bucket(headerBucket); header != nil {
		if value, intact := unseal(key, header.Get(key)); intact && len(value) == 8 {
			return binary.LittleEndian.Uint64(value), nil
		}
	}
	return 0, s.Damage("the %s is missing or fails its checksum", key)
}

// Record is a key and its value. If it is not intact, either may be wrong.
type Record struct {
	Key, Value []byte
	Intact     bool
}

// Read gives all the records in the order of their keys. Complete says that they are the ones last committed, and no others.
func (s *Store) Read() (all []Record, complete bool, err error) {
	err = s.db.View(func(tx *bbolt.Tx) error {
		digest, err := s.number(tx, digestKey)
		if err != nil || tx.Bucket(recordBucket) == nil {
			return err
		}
		err = tx.Bucket(recordBucket).ForEach(func(key, sealed []byte) error {
			value, intact := unseal(key, sealed)
			all = append(all, Record{Key: bytes.Clone(key), Value: bytes.Clone(value), Intact: intact})
			digest -= sealOf(sealed)
			return nil
		})
		complete = digest == 0
		return err
	})
	return all, complete, err
}

// Batch is changes that are made in order, and all or none.
type Batch struct {
	changes []change
}

type change struct {
	key, sealed []byte // with nothing sealed, it deletes
	prefix      bool
}

// Put sets a record. Like the other methods, it copies its arguments.
func (b *Batch) Put(key, value []byte) {
	b.changes = append(b.changes, change{key: bytes.Clone(key), sealed: seal(key, value)})
}

// Delete removes a record, if it is there.
func (b *Batch) Delete(key []byte) { b.changes = append(b.changes, change{key: bytes.Clone(key)}) }

// DeleteAll removes the records whose keys start with a prefix.
func (b *Batch) DeleteAll(prefix []byte) {
	b.changes = append(b.changes, change{key: bytes.Clone(prefix), prefix: true})
}

// IsEmpty reports whether the batch has no changes.
func (b *Batch) IsEmpty() bool { return len(b.changes) == 0 }

// Commit returns nil once the batch will survive a loss of power. After an error it is absent, unless Failure says otherwise.
func (s *Store) Commit(batch *Batch) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := s.refusal(); err != nil {
		return err
	}
	err := s.commit(batch)
	if failed, is := errors.AsType[*fs.PathError](err); err == nil || is && failed.Op == "write" {
		// A write that fails, as on a full disk, leaves the last commit as it was.
		return access.Failure("commit to the database", s.Path, err)
	}
	// After a failed sync the system may have dropped the data, and would report success the next time.
	s.failure = vfs.Cause(err)
	unknown := sqlerr.New(sqlerr.File, "cannot commit to the database %s: %w", s.Path, s.failure)
	unknown.Hint = "The commit is either wholly there or wholly absent. Open the database again to see which, and to go on writing."
	return unknown
}

func (s *Store) commit(batch *Batch) (err error) {
	defer sqlerr.Recover(&err)
	if named := s.named.Load(); named != s.synced {
		if err := s.FS.SyncFolder(s.Folder); err != nil {
			return err
		}
		s.synced = named
	}
	return s.FS.Commit(s.file(catalogFile), func() error {
		return s.db.Update(func(tx *bbolt.Tx) error { return s.apply(tx, batch) })
	})
}

func (s *Store) apply(tx *bbolt.Tx, batch *Batch) error {
	digest, err := s.number(tx, digestKey)
	if err != nil {
		return err
	}
	bucket := tx.Bucket(recordBucket)
	for _, each := range batch.changes {
		keys := [][]byte{each.key}
		if each.prefix {
			keys = keysFrom(bucket, each.key)
		}
		for _, key := range keys {
			digest += sealOf(each.sealed) - sealOf(bucket.Get(key))
			if each.sealed == nil {
				err = bucket.Delete(key)
			} else {
				err = bucket.Put(key, each.sealed)
			}
			if err != nil {
				return err
			}
		}
	}
	return putNumber(tx.Bucket(headerBucket), digestKey, digest)
}

func keysFrom(bucket *bbolt.Bucket, prefix []byte) (keys [][]byte) {
	cursor := bucket.Cursor()
	for key, _ := cursor.Seek(prefix); key != nil && bytes.HasPrefix(key, prefix); key, _ = cursor.Next() {
		keys = append(keys, key)
	}
	return keys
}

// Failure is nil while commits are taken. They are not once the store is closed, or the outcome of one is unknown.
func (s *Store) Failure() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.refusal()
}

func (s *Store) refusal() error {
	switch {
	case s.db == nil:
		return sqlerr.New(sqlerr.Usage, "the database %s is closed", s.Path)
	case s.failure != nil:
		refusal := sqlerr.New(sqlerr.File, "the database %s takes no more changes, since a commit failed: %w", s.Path, s.failure)
		refusal.Hint = "Open it again."
		return refusal
	}
	return nil
}

// Close lets go of the lock. It writes nothing, since every commit is complete.
func (s *Store) Close() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.db == nil {
		return nil
	}
	var err error
	if s.shared != nil {
		err = vfs.Unlock(s.shared)
	}
	err = errors.Join(err, s.db.Close())
	s.db, s.shared = nil, nil
	return access.Failure("close the database", s.Path, err)
}
