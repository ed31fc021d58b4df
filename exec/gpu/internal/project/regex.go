package project

import (
	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/pattern"
)

// listMatches is regexp_extract_all and string_split_regex.
func (p *projection) listMatches(e *expr.Expr) (built, failed *batch.Vector, err error) {
	program := pattern.Compile(e)
	if program.Fails() {
		return p.failUnlessNull(e)
	}
	texts, failed, err := p.one(e.Args[0])
	if err != nil {
		return nil, nil, err
	}
	q := p.env.Queue
	scratch := q.Scope()
	defer scratch.Close()
	splits := e.Is(function.StringSplitRegex)
	counts := scratch.Alloc(4 * p.rows)
	params := abi.RegexListParams{
		Rows: p.rows, Texts: Input{Vector: texts}.Column(0).View(), Regex: scratch.Put(program.Packed()).Address(), Splits: abi.Flag(splits), Counts: counts.Address(),
	}
	abi.ListMatches.LaunchOver(q, p.rows, params)
	built = p.listParts(texts, counts, func(parts *batch.Vector, offsets, addresses, lengths uint64) {
		if !splits && parts.Len > 0 {
			parts.Validity = q.Alloc(batch.BitmapBytes(parts.Len))
			q.Fill(parts.Validity, 0xff)
		}
		params.Counts, params.Offsets, params.Addresses, params.Lengths = 0, offsets, addresses, lengths
		params.Validity = parts.Validity.Address()
		abi.ListMatches.LaunchOver(q, p.rows, params)
	})
	return built, failed, q.Err()
}

// failUnlessNull is a call whose constants are in error. The CPU gives the message, if a row needs the list.
func (p *projection) failUnlessNull(e *expr.Expr) (built, failed *batch.Vector, err error) {
	invalid := &expr.Expr{Op: expr.Or, Type: types.Boolean, Args: []*expr.Expr{
		expr.Apply(function.IsNull, types.Boolean, e.Args[0]), expr.Apply(function.Error, types.Boolean, e.Args[1]),
	}}
	if _, failed, err = p.one(invalid); err != nil {
		return nil, nil, err
	}
	built, _, err = p.one(expr.Const(value.Null(e.Type)))
	return built, failed, err
}
