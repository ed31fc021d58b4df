package table

import (
	"context"
	"encoding/binary"
	"iter"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/catalog/internal/store"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// The first byte of a record's key. docs/format.md gives the layouts.
const (
	sketchesRecord = 'd'
	nextIDRecord   = 'n'
	segmentRecord  = 's' // followed by the segment's first row id, big-endian
)

// The flags that start a chunk in its segment's record. With none, the chunk is inline.
const (
	storedChunk = 1 << iota
	ownHeld     // the rows of its base follow; otherwise they are those of the last stored chunk, or of the segment
	hasPatch
)

func segmentKey(s *segment) []byte {
	return binary.BigEndian.AppendUint64([]byte{segmentRecord}, uint64(s.rows.first))
}

// Records describes a stored table as its difference from an earlier version, or from nil for none. No key is given
// twice. The functions may keep what they are given.
func (t *Table) Records(pool *mem.Pool, previous *Table, put func(key, value []byte) error, remove func(key []byte) error) (err error) {
	if previous == nil {
		previous = &Table{sketchEdition: -1}
	}
	if t.nextID != previous.nextID {
		err = put([]byte{nextIDRecord}, binary.AppendUvarint(nil, uint64(t.nextID)))
	}
	if err == nil && t.sketchEdition != previous.sketchEdition {
		err = put([]byte{sketchesRecord}, t.appendSketches(nil))
	}
	for mine, old := t.segments, previous.segments; err == nil && len(mine)+len(old) > 0; {
		if len(mine) > 0 && len(old) > 0 && mine[0] == old[0] {
			mine, old = mine[1:], old[1:]
			continue
		}
		if len(mine) == 0 || len(old) > 0 && old[0].rows.first < mine[0].rows.first {
			old, err = old[1:], remove(segmentKey(old[0]))
			continue
		}
		s := mine[0]
		if mine = mine[1:]; len(old) > 0 && old[0].rows.first == s.rows.first {
			old = old[1:]
		}
		var record []byte
		if record, err = (reader{t, pool}).appendSegment(nil, s); err == nil {
			err = put(segmentKey(s), record)
		}
	}
	return err
}

// appendSketches leaves out those of columns that are all inline, which Load measures again.
func (t *Table) appendSketches(record []byte) []byte {
	for ordinal, each := range t.columns {
		var registers []byte
		for i := 0; i < len(t.segments) && registers == nil; i++ {
			if t.segments[i].chunks[ordinal].file != nil {
				registers = each.distinct[:]
			}
		}
		record = appendBytes(record, registers)
	}
	return record
}

func (r reader) appendSegment(record []byte, s *segment) (_ []byte, err error) {
	record = binary.AppendUvarint(appendRowSet(record, s.rows), uint64(s.written))
	held := s.rows
	for ordinal, c := range s.chunks[:len(s.chunks)-1] {
		if c.file == nil {
			values, err := r.column(s, ordinal, s.rows)
			if err != nil {
				return nil, err
			}
			record = appendVector(append(record, 0), values)
			values.Release()
			continue
		}
		from, flags := &c.recipe, len(record) // a stored chunk's recipe never changes
		record = binary.AppendUvarint(appendBytes(append(record, storedChunk), from.stored.AppendRef(nil)), uint64(c.file.bytes))
		if from.held != held {
			held, record = from.held, appendRowSet(record, from.held)
			record[flags] |= ownHeld
		}
		if from.patch != nil {
			record = appendVector(appendRowSet(record, from.patch.rows), from.patch.values)
			record[flags] |= hasPatch
		}
	}
	return record, nil
}

// Load makes a committed version from all its records, in the order of their keys. It reads no file, and keeps nothing
// that it is given.
func Load(ctx context.Context, resources parallel.Resources, definition *schema.Definition, storage *Storage, records iter.Seq2[[]byte, []byte]) (*Table, error) {
	d := newDraft(ctx, resources, New(definition, storage))
	files := map[store.FileID]*file{}
	err := d.run(func(w *writer) error {
		w.inline = true
		for key, record := range records {
			in := &decoder{left: record}
			if err := w.loadRecord(key, in, files); err != nil {
				return err
			}
			if in.failed || len(in.left) > 0 {
				return sqlerr.New(sqlerr.File, "the record %x of table %q is damaged", key, d.Name())
			}
		}
		return nil
	})
	if err != nil {
		for _, each := range files {
			each.retain() // so that they are not taken for unused
		}
	}
	d.history.firstNew = d.nextID
	return d.result(err)
}

func (w *writer) loadRecord(key []byte, in *decoder, files map[store.FileID]*file) error {
	switch {
	case len(key) == 1 && key[0] == nextIDRecord:
		w.nextID = int64(in.uvarint())
	case len(key) == 1 && key[0] == sketchesRecord:
		for ordinal := range w.columns {
			if registers := in.bytes(); len(registers) == len(sketch{}) {
				w.columns[ordinal].distinct = new(sketch(registers))
			}
		}
	case len(key) > 0 && key[0] == segmentRecord:
		return w.loadSegment(in, files)
	default:
		in.failed = true
	}
	return nil
}

func (w *writer) loadSegment(in *decoder, files map[store.FileID]*file) error {
	s := newSegment(in.rowSet(), len(w.columns))
	s.written, in.failed = int(in.uvarint()), in.failed || s.rows.end > w.nextID || w.locate(s.rows.first) < len(w.segments)
	w.segments, w.rows = append(w.segments, s), w.rows+int64(s.rows.count)
	held, inline := s.rows, &batch.Batch{Rows: s.rows.count}
	var ordinals []int
	for ordinal := 0; ordinal < len(w.columns) && !in.failed; ordinal++ {
		t, flags := w.fields[ordinal].Type, in.uvarint()
		if flags&storedChunk == 0 {
			ordinals, inline.Columns = append(ordinals, ordinal), append(inline.Columns, in.vector(t, s.rows.count))
			continue
		}
		stored, err := w.storage.Folder.Chunk(in.bytes(), t)
		if err != nil {
			return sqlerr.New(sqlerr.File, "column %q of table %q: %w", w.fields[ordinal].Name, w.Name(), err)
		}
		if fileBytes := int64(in.uvarint()); files[stored.File()] == nil {
			files[stored.File()] = &file{id: stored.File(), bytes: fileBytes, storage: w.storage}
		}
		if flags&ownHeld != 0 {
			held = in.rowSet()
		}
		from := recipe{held: held, stats: stored.Stats(), stored: stored}
		if flags&hasPatch != 0 {
			rows := in.rowSet()
			if values := in.vector(t, rows.count); !in.failed {
				if from.patch, err = w.newPatch(ordinal, rows, values); err != nil {
					return err
				}
			}
		}
		from.file, in.failed = files[stored.File()].retain(), in.failed || stored.Rows() != held.count || w.columns[ordinal].distinct == nil
		s.set(ordinal, newChunk(from, s.rows, nil))
	}
	if len(ordinals) == 0 || in.failed {
		return nil
	}
	return w.write(joining(s, ordinals, []*batch.Batch{inline}, 0))
}
