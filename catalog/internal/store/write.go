package store

import (
	"context"
	"hash/crc32"
	"math/rand/v2"
	"sync"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/catalog/internal/store/codec"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// Write makes a new file of chunks, each with a Vector and exact statistics, and returns their stored twins. They lie in
// the order given, so a column's should be neighbours. Each Ascending dictionary is stored once.
//
// The file is synced and has its name, but the folder is not synced. A failure leaves no file.
func (f *Folder) Write(ctx context.Context, resources parallel.Resources, chunks []*plan.Chunk) ([]*Chunk, error) {
	var vectors []*batch.Vector
	positions := map[*batch.Vector]int{}
	for _, chunk := range chunks {
		for _, v := range []*batch.Vector{storedDictionary(chunk.Vector), chunk.Vector} {
			if _, listed := positions[v]; v != nil && !listed {
				positions[v], vectors = len(vectors), append(vectors, v)
			}
		}
	}
	id := FileID(rand.Uint64())
	extents, err := f.writeFile(ctx, resources, id, vectors)
	if err != nil {
		return nil, err
	}
	stored := make([]*Chunk, len(chunks))
	for i, chunk := range chunks {
		var entries extent
		if dictionary := storedDictionary(chunk.Vector); dictionary != nil {
			entries = extents[positions[dictionary]]
		}
		stored[i] = f.newChunk(chunk.Vector.Type, id, extents[positions[chunk.Vector]], entries, new(*chunk.Stats()))
	}
	return stored, nil
}

// storedDictionary is nil unless the vector is stored as codes.
func storedDictionary(v *batch.Vector) *batch.Vector {
	if v.Dict != nil && v.Dict.Ascending && v.Dict.Len > 0 {
		return v.Dict
	}
	return nil
}

// encoded is an extent that has no offset yet.
type encoded struct {
	extent
	bytes []byte
}

var spareEncoded = sync.Pool{New: func() any { return new(encoded) }}

func (f *Folder) writeFile(ctx context.Context, resources parallel.Resources, id FileID, vectors []*batch.Vector) (extents []extent, err error) {
	failure := func(err error) error {
		if err == nil {
			return nil
		}
		return sqlerr.New(sqlerr.File, "cannot write %s: %w", f.pathOf(id), err)
	}
	file, err := f.fs.Create(f.pathOf(id))
	if err != nil {
		return nil, failure(err)
	}
	defer file.Close()
	var size int64
	queue := parallel.NewQueue(ctx, resources.Threads, func(e *encoded) error {
		defer spareEncoded.Put(e)
		e.offset, size = size, size+int64(e.size)
		extents = append(extents, e.extent)
		_, err := file.Write(e.bytes)
		return failure(err)
	})
	for i := 0; i < len(vectors) && queue.Running(); i++ {
		queue.Go(func() (*encoded, error) { return encode(resources.Pool, vectors[i]) })
	}
	if err := queue.Wait(nil); err != nil {
		return nil, err
	}
	return extents, failure(f.publish(file, id))
}

func (f *Folder) publish(file vfs.Writer, id FileID) error {
	if err := file.Sync(); err != nil {
		return err
	}
	err := file.Publish()
	if err != nil {
		_ = f.Remove(id) // it may have got its name; if it stays, the next opening removes it
	}
	return err
}

func encode(pool *mem.Pool, v *batch.Vector) (_ *encoded, err error) {
	if storedDictionary(v) == nil && (v.Dict != nil || v.Type.IsNested()) {
		if v, err = batch.Plain(pool, v); err != nil {
			return nil, err
		}
		defer v.Release()
	}
	e := spareEncoded.Get().(*encoded)
	if v.Dict != nil { // codes are stored as narrow as their dictionary allows, whatever they are here
		if v, err = translation(nil).apply(pool, v, v.Dict); err != nil {
			return nil, err
		}
		defer v.Release()
	}
	e.bytes = codec.Encode(e.bytes[:0], v)
	e.extent = extent{size: len(e.bytes), checksum: crc32.Checksum(e.bytes, castagnoli), rows: v.Len}
	if v.Storage == types.Bytes && v.Len > 0 {
		e.textBytes = v.Positions()[v.Len] - v.Positions()[0]
	}
	return e, nil
}
