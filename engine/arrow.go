package engine

import (
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gsql/gsql/internal/data/arrowio"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Records reads a cursor as Arrow records, and closes it when released. Publish converts its errors.
func (e *Engine) Records(cursor *Cursor, publish func(error) error) array.RecordReader {
	r := &records{cursor: cursor, memory: e.memory, schema: arrowio.Schema(cursor.Fields), publish: publish}
	if cursor.lenders > 0 {
		r.lending = &lending{most: cursor.lenders}
	}
	r.references.Store(1)
	return r
}

type records struct {
	references atomic.Int64
	cursor     *Cursor
	memory     *mem.Pool
	schema     *arrow.Schema
	publish    func(error) error
	lending    *lending // nil unless the records go to a Host

	source  *batch.Batch
	pieces  []*batch.Batch // the views of source that are still to come
	current arrow.RecordBatch
	err     error
}

func (r *records) Schema() *arrow.Schema          { return r.schema }
func (r *records) RecordBatch() arrow.RecordBatch { return r.current }
func (r *records) Record() arrow.RecordBatch      { return r.current }
func (r *records) Err() error                     { return r.publish(r.err) }
func (r *records) Retain()                        { r.references.Add(1) }

// Fields gives a Host the columns' SQL types.
func (r *records) Fields() []types.Field { return r.cursor.Fields }

func (r *records) Release() {
	if r.references.Add(-1) == 0 {
		r.stop()
	}
}

func (r *records) Next() bool {
	r.dropCurrent()
	if r.err == nil {
		r.current, r.err = r.export()
	}
	if r.current == nil {
		r.stop()
	}
	return r.current != nil
}

func (r *records) export() (_ arrow.RecordBatch, err error) {
	defer sqlerr.Recover(&err)
	if r.lending != nil {
		return r.lending.next(r)
	}
	piece, err := r.nextPiece()
	if piece == nil {
		return nil, err
	}
	return arrowio.Export(r.memory, r.schema, piece)
}

// nextPiece lends rows until it is called again, and gives nil at the end.
func (r *records) nextPiece() (_ *batch.Batch, err error) {
	if len(r.pieces) == 0 {
		r.source.Release()
		if r.source, err = r.cursor.Next(); r.source == nil {
			return nil, err
		}
		r.pieces = arrowio.Split(r.memory, r.source)
	}
	piece := r.pieces[0]
	r.pieces = r.pieces[1:]
	return piece, nil
}

func (r *records) dropCurrent() {
	if r.current != nil {
		r.current.Release()
		r.current = nil
	}
}

func (r *records) stop() {
	r.dropCurrent()
	r.lending.stop()
	r.source.Release()
	r.source, r.pieces = nil, nil
	r.cursor.Close()
}
