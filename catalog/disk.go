package catalog

import (
	"cmp"
	"encoding/binary"
	"sync/atomic"

	"github.com/gsql/gsql/catalog/internal/records"
	"github.com/gsql/gsql/catalog/internal/store"
	"github.com/gsql/gsql/catalog/internal/table"
	"github.com/gsql/gsql/internal/ir/schema"
)

// A record's key is its entry's id, big-endian, and then one of these.
const (
	definitionRecord = 'd'
	positionRecord   = 'p' // of a sequence
	rowsRecord       = 'r' // followed by the table's own key
)

const idBytes = 8

func recordPrefix(id uint64) []byte { return binary.BigEndian.AppendUint64(nil, id) }

func recordKey(id uint64, kind byte, rest ...byte) []byte {
	return append(append(recordPrefix(id), kind), rest...)
}

// disk is a stored database's folder.
//
// A segment file is written and synced by the statement that makes it. A commit syncs the folder, and then changes the
// records in one step. The newest contents read every file that the records name, so a file that no version reads can go.
type disk struct {
	records *records.Store
	storage table.Storage

	// keepFiles is set whenever the records may name files that no version in memory reads: while the database is being
	// loaded, once it is closed, and after a commit whose outcome is unknown.
	keepFiles atomic.Bool

	orphans []uint64 // ids that have only a position: sequences that were dropped, or never committed
}

func (d *disk) remove(file store.FileID) {
	if !d.keepFiles.Load() {
		_ = d.storage.Folder.Remove(file) // if it stays, the next sweep finds it
	}
}

// sweep removes what a crash or a failure left behind. What it cannot remove does no harm.
func (d *database) sweep() {
	named := map[store.FileID]bool{}
	for _, each := range d.current.entries {
		if rows := each.table(); rows != nil {
			for _, file := range rows.Files() {
				named[file] = true
			}
		}
	}
	var unnamed []store.FileID
	files, _ := d.disk.storage.Folder.Files()
	for _, file := range files {
		if !named[file] {
			unnamed = append(unnamed, file)
		}
	}
	var batch records.Batch
	for _, id := range d.disk.orphans {
		batch.DeleteAll(recordPrefix(id))
	}
	// If the last commit's sync failed, the disk may hold the one before, which names other files. A new commit settles that.
	if len(unnamed)+len(d.disk.orphans) > 0 && d.disk.records.Commit(&batch) != nil {
		unnamed = nil
	}
	d.disk.keepFiles.Store(false)
	for _, file := range unnamed {
		d.disk.remove(file)
	}
	d.disk.records.RemoveDrafts()
}

// store makes an update durable.
func (c *Catalog) store(u update) error {
	var batch records.Batch
	for _, each := range u.edits { // first, since an entry that is renamed keeps its id
		if each.newest != nil && !each.newest.sameDefinition(each.after) {
			batch.Delete(recordKey(each.newest.id, definitionRecord))
			batch.DeleteAll(recordKey(each.newest.id, rowsRecord))
		}
	}
	for _, each := range u.edits {
		if each.after != nil {
			if err := c.record(&batch, each.newest, each.after); err != nil {
				return err
			}
		}
	}
	if batch.IsEmpty() {
		return nil
	}
	err := u.disk.records.Commit(&batch)
	if err != nil && u.disk.records.Failure() != nil {
		u.disk.keepFiles.Store(true)
	}
	return err
}

// record adds an entry's records or, if only its rows have changed, those that differ.
func (c *Catalog) record(batch *records.Batch, before, after *entry) error {
	if !after.sameDefinition(before) {
		before = nil
		encoded, err := encodeDefinition(after, c.options.ParseType)
		if err != nil {
			return err
		}
		batch.Put(recordKey(after.id, definitionRecord), encoded)
	}
	if after.table() == nil {
		return nil
	}
	return after.table().Records(c.pool, before.table(), func(key, value []byte) error {
		batch.Put(recordKey(after.id, rowsRecord, key...), value)
		return nil
	}, func(key []byte) error {
		batch.Delete(recordKey(after.id, rowsRecord, key...))
		return nil
	})
}

// close is given the newest contents.
func (d *disk) close(last *contents) (err error) {
	d.keepFiles.Store(true)
	var batch records.Batch
	for name, each := range last.entries {
		if name.kind == schema.SequenceKind {
			each.object.Counter.(*counter).settle(&batch)
		}
	}
	if !batch.IsEmpty() && d.records.Failure() == nil {
		err = d.records.Commit(&batch)
	}
	d.storage.Folder.Close()
	return cmp.Or(err, d.records.Close())
}
