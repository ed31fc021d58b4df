package project

import (
	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sys/mem"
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
	built = p.listParts(texts, counts, func(_ *batch.Vector, offsets, addresses, lengths uint64) {
		params.Counts, params.Offsets, params.Addresses, params.Lengths = 0, offsets, addresses, lengths
		abi.SplitStrings.LaunchOver(q, p.rows, params)
	})
	return built, failed, q.Err()
}

// listParts makes lists of that many parts of each text. Locate writes the address and length of each part.
func (p *projection) listParts(texts *batch.Vector, counts mem.Span, locate func(parts *batch.Vector, offsets, addresses, lengths uint64)) *batch.Vector {
	q := p.env.Queue
	scratch := q.Scope()
	defer scratch.Close()
	offsets, total := columns.Offsets(q, counts, p.rows)
	parts := &batch.Vector{Type: types.Varchar, Storage: types.Bytes, Len: columns.FitRows(q, total)}
	addresses, lengths := scratch.Alloc(8*parts.Len), scratch.Alloc(4*parts.Len)
	locate(parts, offsets.Address(), addresses.Address(), lengths.Address())
	parts.Offsets, parts.Values = columns.JoinStrings(q, addresses, lengths, parts.Len)
	return &batch.Vector{
		Type: types.List(types.Varchar), Storage: types.Items, Len: p.rows, Offsets: offsets, Children: []*batch.Vector{parts},
		Validity: texts.Validity, ValidityOffset: texts.ValidityOffset,
	}
}
