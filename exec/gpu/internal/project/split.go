package project

import (
	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
)

// split is string_split. It finds where each part lies in its string, and then copies them all at once.
func (p *projection) split(e *expr.Expr) (built, failed *batch.Vector, err error) {
	operands, failed, err := p.evaluate(e.Args, flagFailures)
	if err != nil {
		return nil, nil, err
	}
	q, texts := p.env.Queue, operands[0]
	scratch := q.Scope()
	defer scratch.Close()
	counts := scratch.Alloc(4 * p.rows)
	params := abi.SplitParams{
		Rows: p.rows, Texts: Input{Vector: texts}.Column(0).View(), Separators: Input{Vector: operands[1]}.Column(0).View(), Counts: counts.Address(),
	}
	abi.SplitStrings.LaunchOver(q, p.rows, params)
	offsets, total := columns.Offsets(q, counts, p.rows)

	parts := &batch.Vector{Type: types.Varchar, Storage: types.Bytes, Len: columns.FitRows(q, total)}
	addresses, lengths := scratch.Alloc(8*parts.Len), scratch.Alloc(4*parts.Len)
	params.Counts, params.Offsets, params.Addresses, params.Lengths = 0, offsets.Address(), addresses.Address(), lengths.Address()
	abi.SplitStrings.LaunchOver(q, p.rows, params)
	parts.Offsets, parts.Values = columns.JoinStrings(q, addresses, lengths, parts.Len)
	return &batch.Vector{
		Type: e.Type, Storage: types.Items, Len: p.rows, Offsets: offsets, Children: []*batch.Vector{parts},
		Validity: texts.Validity, ValidityOffset: texts.ValidityOffset,
	}, failed, q.Err()
}
