package project

import (
	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
)

// slice is list_slice. The slices' bounds serve as the offsets of a vector, of which every other row is gathered.
func (p *projection) slice(e *expr.Expr) (built, failed *batch.Vector, err error) {
	operands, failed, err := p.evaluate(e.Args, flagFailures)
	if err != nil {
		return nil, nil, err
	}
	q := p.env.Queue
	scratch := q.Scope()
	defer scratch.Close()
	rows := columns.FitRows(q, 2*int64(p.rows)) / 2
	bounds, picks := scratch.Zeroed(8*(2*rows+1)), scratch.Alloc(4*rows)
	view := func(i int) abi.ColumnView { return Input{Vector: operands[i]}.Column(0).View() }
	abi.SliceLists.LaunchOver(q, rows, abi.SliceListsParams{
		Rows: rows, Lists: view(0), Firsts: view(1), Lasts: view(2), Bounds: bounds.Address(), Picks: picks.Address(),
	})
	slices := &batch.Vector{Type: e.Type, Storage: types.Items, Len: 2 * rows, Offsets: bounds, Children: operands[0].Children}
	return columns.Gather(q, []*batch.Vector{slices}, picks, rows, true)[0], failed, q.Err()
}
