package plan

import (
	"context"

	"github.com/gsql/gsql/internal/data/batch"
)

// LateSegment is a Segment whose columns must be decoded, as are all those of a source that is not InMemory. Its
// reader may test some columns first, and then have the others decoded only for the rows that pass.
type LateSegment interface {
	Segment

	// Blocks is Read, but leaves the decoding to visit. It may pass over rows that the hints rule out.
	Blocks(ctx context.Context, request BlockRequest, visit func(Block) error) error
}

// BlockRequest says what to read, and in what steps.
type BlockRequest struct {
	ScanRequest
	Rows int // of a block, at most

	// Scratch, if set, may hold what a block gives, and is reset between blocks. Otherwise retaining a vector keeps it valid.
	Scratch *batch.Scratch
}

// Block is a run of a segment's rows. Its columns are numbered as in the request, and a page of one is
// read only once a row of it is asked for. Its vectors are borrowed, until the visit ends.
type Block interface {
	Rows() int

	// FirstRow is where in the segment it starts.
	FirstRow() int

	// Column decodes those rows, which ascend, or all if rows is nil.
	Column(column int, rows []int32) (*batch.Vector, error)

	// Dictionary gives the values that a column's codes stand for, or nil if it is not stored as codes. It
	// has no NULLs, and may be of any flat type. Equal pointers mean the same dictionary.
	Dictionary(column int) (*batch.Vector, error)

	// Codes is Column for the codes, as INTEGERs, of a column that has a Dictionary.
	Codes(column int, rows []int32) (*batch.Vector, error)
}

// WholeBlocks makes a Read from Blocks: it is a visitor that decodes that many columns of each block, and emits them.
func WholeBlocks(columns int, emit func(*batch.Batch) error) func(Block) error {
	return func(block Block) (err error) {
		whole := &batch.Batch{Rows: block.Rows(), Columns: make([]*batch.Vector, columns)}
		for i := range whole.Columns {
			if whole.Columns[i], err = block.Column(i, nil); err != nil {
				return err
			}
		}
		return emit(whole)
	}
}
