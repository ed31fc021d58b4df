package engine

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/gsql/gsql/internal/data/arrowio"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// lenderBytes is the share of memory_limit that allows one more record to be made ahead.
const lenderBytes = 256 << 20

// lending makes a Host's records side by side, since widening numbers and spelling out strings can take longer than the query.
type lending struct {
	most   int
	making []chan loan // in the result's order
	ended  bool
	err    error // follows the records
}

type loan struct {
	record arrow.RecordBatch
	err    error
}

func (l *lending) next(r *records) (arrow.RecordBatch, error) {
	for !l.ended && len(l.making) < l.most {
		var piece *batch.Batch
		if piece, l.err = r.nextPiece(); piece == nil {
			l.ended = true
			break
		}
		made := make(chan loan, 1)
		l.making = append(l.making, made)
		piece.Retain()
		go func() { made <- lend(r, piece) }()
	}
	if len(l.making) == 0 {
		return nil, l.err
	}
	first := <-l.making[0]
	l.making = l.making[1:]
	return first.record, first.err
}

func lend(r *records, piece *batch.Batch) (made loan) {
	defer sqlerr.Recover(&made.err)
	defer piece.Release()
	made.record, made.err = arrowio.Lend(r.memory, r.schema, piece)
	return made
}

func (l *lending) stop() {
	if l == nil {
		return
	}
	for _, made := range l.making {
		if unread := <-made; unread.record != nil {
			unread.record.Release()
		}
	}
	l.making, l.ended = nil, true
}
