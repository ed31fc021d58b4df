package store

import (
	"errors"
	"hash/crc32"
	"io"
	"sync"
	"weak"

	"github.com/gsql/gsql/catalog/internal/store/codec"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Label names a column in errors. A chunk does not know it, since renaming changes no chunk.
type Label struct{ Table, Column string }

// Chunk is one column of one segment, in a file. It is safe for concurrent use. Its owner retires it.
type Chunk struct {
	*plan.Chunk
	extent
	folder     *Folder
	file       FileID
	t          types.Type
	dictionary *dictionary // nil unless it holds codes
}

// extent is an encoded vector in a file.
type extent struct {
	offset    int64
	size      int
	checksum  uint32
	rows      int
	textBytes int64 // of plain strings
}

// dictionary is shared by the chunks of one file. Its entries lie on the Go heap, for as long as anything uses them.
type dictionary struct {
	extent
	mutex   sync.Mutex
	entries weak.Pointer[batch.Vector]
}

// newChunk takes the statistics over.
func (f *Folder) newChunk(t types.Type, file FileID, own, entries extent, stats *plan.Stats) *Chunk {
	stats.Exact, stats.FileBytes, stats.Dictionary = true, int64(own.size), entries.rows > 0
	c := &Chunk{Chunk: plan.NewChunk(nil, stats), extent: own, folder: f, file: file, t: t}
	if c.Stored = c; !stats.Dictionary {
		return c
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.dictionaries[file] == nil {
		f.dictionaries[file] = map[extent]*dictionary{}
	}
	if f.dictionaries[file][entries] == nil {
		f.dictionaries[file][entries] = &dictionary{extent: entries}
	}
	c.dictionary = f.dictionaries[file][entries]
	return c
}

// storedIn is nil for a chunk that is in no file.
func storedIn(chunk *plan.Chunk) *Chunk {
	stored, _ := chunk.Stored.(*Chunk)
	return stored
}

// File is the file that holds the chunk, and its dictionary.
func (c *Chunk) File() FileID { return c.file }

// Rows is its length.
func (c *Chunk) Rows() int { return c.rows }

// Read decodes the chunk, for the caller to release. Codes are of an Ascending dictionary.
func (c *Chunk) Read(pool *mem.Pool, label Label) (*batch.Vector, error) {
	return c.readRange(pool, label, 0, c.rows)
}

// Gather is Read for some rows, which ascend. It decodes only from the first of them to the last.
func (c *Chunk) Gather(pool *mem.Pool, label Label, rows []int32) (*batch.Vector, error) {
	if len(rows) == 0 {
		return batch.FromValues(c.t, nil), nil
	}
	span, err := c.readRange(pool, label, int(rows[0]), int(rows[len(rows)-1])+1)
	if err != nil {
		return nil, err
	}
	defer span.Release()
	return batch.Gather(pool, span, rebased(make([]int32, len(rows)), rows))
}

// rebased counts rows from the first of them.
func rebased(into, rows []int32) []int32 {
	for i, row := range rows {
		into[i] = row - rows[0]
	}
	return into
}

// Check reads the chunk and its dictionary from the file, whatever is cached.
func (c *Chunk) Check(pool *mem.Pool, label Label) error {
	if c.dictionary != nil {
		if _, err := c.readDictionary(pool, label); err != nil {
			return err
		}
	}
	v, err := c.Read(pool, label)
	v.Release()
	return err
}

func (c *Chunk) readRange(pool *mem.Pool, label Label, start, end int) (*batch.Vector, error) {
	entries, err := c.entries(pool, label)
	if err != nil {
		return nil, err
	}
	encoded, err := c.load(pool, label, &c.extent)
	if err != nil {
		return nil, err
	}
	defer encoded.release()
	v, err := encoded.Decode(pool, start, end)
	if err != nil {
		return nil, c.failure(label, err)
	}
	v.Dict = entries
	return v, nil
}

// entries is the chunk's dictionary, or nil.
func (c *Chunk) entries(pool *mem.Pool, label Label) (entries *batch.Vector, err error) {
	if c.dictionary == nil {
		return nil, nil
	}
	c.dictionary.mutex.Lock()
	defer c.dictionary.mutex.Unlock()
	if entries = c.dictionary.entries.Value(); entries == nil {
		entries, err = c.readDictionary(pool, label)
		c.dictionary.entries = weak.Make(entries)
	}
	return entries, err
}

func (c *Chunk) readDictionary(pool *mem.Pool, label Label) (*batch.Vector, error) {
	encoded, err := c.load(pool, label, &c.dictionary.extent)
	if err != nil {
		return nil, err
	}
	defer encoded.release()
	entries, err := encoded.Decode(new(batch.Scratch), 0, c.dictionary.rows)
	if err != nil {
		return nil, c.failure(label, err)
	}
	entries.Ascending = true
	return entries, nil
}

// loaded is an extent in memory. The zero value is none.
type loaded struct {
	*codec.Chunk
	bytes mem.Span
}

func (l loaded) release() { l.bytes.Release() }

func (c *Chunk) load(pool *mem.Pool, label Label, e *extent) (loaded, error) {
	bytes, err := pool.Alloc(e.size)
	if err != nil {
		return loaded{}, err
	}
	parsed, err := c.loadInto(bytes.Bytes(), label, e)
	if err != nil {
		bytes.Release()
		return loaded{}, err
	}
	return loaded{parsed, bytes}, nil
}

var (
	castagnoli  = crc32.MakeTable(crc32.Castagnoli)
	errChecksum = errors.New("a checksum does not match")
	errCutShort = errors.New("the file is cut short")
)

// loadInto is the one way in which stored bytes reach a decoder, on either device. The extent is the chunk's own, or its dictionary's.
func (c *Chunk) loadInto(bytes []byte, label Label, e *extent) (*codec.Chunk, error) {
	if err := c.folder.readAt(c.file, bytes, e.offset); errors.Is(err, io.EOF) {
		return nil, c.damaged(label, errCutShort)
	} else if err != nil {
		return nil, sqlerr.New(sqlerr.File, "cannot read the column %s of the table %s from %s: %w", label.Column, label.Table, c.folder.pathOf(c.file), err)
	}
	if crc32.Checksum(bytes, castagnoli) != e.checksum {
		return nil, c.damaged(label, errChecksum)
	}
	entries := 0
	if c.dictionary != nil && e == &c.extent {
		entries = c.dictionary.rows
	}
	parsed, err := codec.Parse(bytes, c.t, e.rows, entries)
	if err == nil && c.t.Physical() == types.Bytes && int64(parsed.Contents()) != e.textBytes {
		err = codec.ErrMalformed
	}
	return parsed, c.failure(label, err)
}

// failure says where a chunk is malformed. Any other error is left as it is.
func (c *Chunk) failure(label Label, err error) error {
	if errors.Is(err, codec.ErrMalformed) {
		return c.damaged(label, err)
	}
	return err
}

func (c *Chunk) damaged(label Label, cause error) error {
	err := sqlerr.New(sqlerr.File, "the column %s of the table %s is damaged, in %s: %w", label.Column, label.Table, c.folder.pathOf(c.file), cause)
	err.Hint = "Restore the database from a backup. `gsql check` lists all that is damaged."
	return err
}
