package project

import (
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/capability"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// lower builds each list and struct that e makes, and has e read it as a column instead.
func (p *projection) lower(e *expr.Expr) (_ *expr.Expr, err error) {
	// An operation with no CUDA form is computed whole by the host, for each entry of a dictionary.
	if capability.HostOnly(e) {
		return e, nil
	}
	args := make([]*expr.Expr, len(e.Args))
	for i, arg := range e.Args {
		if args[i], err = p.lower(arg); err != nil {
			return nil, err
		}
	}
	if !slices.Equal(args, e.Args) {
		changed := *e
		changed.Args, e = args, &changed
	}
	if !capability.Builds(e) {
		return e, nil
	}
	built, failed, err := p.build(e)
	if err != nil {
		return nil, err
	}
	return p.define(built, failed), nil
}

// define adds an input with a value for each output row.
func (p *projection) define(v, failed *batch.Vector) *expr.Expr {
	p.lastID--
	p.inputs[p.lastID] = Input{Vector: v, Failed: failed}
	return expr.Ref(p.lastID, v.Type)
}

// one evaluates an expression, and flags its failures.
func (p *projection) one(e *expr.Expr) (v, failed *batch.Vector, err error) {
	results, failed, err := p.evaluate([]*expr.Expr{e}, flagFailures)
	if err != nil {
		return nil, nil, err
	}
	return results[0], failed, nil
}

// build makes the value of an operation whose operands are lowered.
func (p *projection) build(e *expr.Expr) (built, failed *batch.Vector, err error) {
	switch {
	case e.Is(function.ListValue):
		return p.buildList(e)
	case e.Is(function.ListSlice):
		return p.slice(e)
	case e.Is(function.StringSplit):
		return p.split(e)
	case e.Is(function.RegexpExtractAll) || e.Is(function.StringSplitRegex):
		return p.listMatches(e)
	case e.Is(function.StructPack):
		fields, failed, err := p.evaluate(e.Args, flagFailures)
		return &batch.Vector{Type: e.Type, Storage: types.Record, Len: p.rows, Children: fields}, failed, err
	case e.Is(function.EqualZeros):
		if built, failed, err = p.one(e.Args[0]); err == nil {
			built, err = p.withEqualZeros(built)
		}
		return built, failed, err
	case e.Op == expr.Case || e.Op == expr.Coalesce:
		return p.choose(e)
	case e.Type.ID == types.ListID:
		return p.castList(e)
	}
	return p.castStruct(e)
}

// withEqualZeros shares all of a vector but its floats.
func (p *projection) withEqualZeros(v *batch.Vector) (_ *batch.Vector, err error) {
	if v.Type.IsFloat() && v.Len > 0 {
		floats := newProjection(p.env, v.Len, nil)
		v, _, err = floats.one(expr.Apply(function.EqualZeros, v.Type, floats.define(v, nil)))
		return v, err
	}
	changed := *v
	changed.Children = make([]*batch.Vector, len(v.Children))
	for i, child := range v.Children {
		if changed.Children[i], err = p.withEqualZeros(child); err != nil {
			return nil, err
		}
	}
	return &changed, nil
}

// stack puts vectors of p.rows rows one after another.
func (p *projection) stack(vectors []*batch.Vector) (*batch.Vector, error) {
	if len(vectors)*p.rows > batch.MaxRows {
		return nil, sqlerr.New(sqlerr.Resource, "a batch of lists or structs on the GPU needs over %d values; lower batch_rows", batch.MaxRows)
	}
	parts := make([]*batch.Batch, len(vectors))
	for i, v := range vectors {
		parts[i] = &batch.Batch{Rows: p.rows, Columns: []*batch.Vector{v}}
	}
	stacked := columns.Concat(p.env.Queue, parts)
	if err := p.env.Queue.Err(); err != nil {
		return nil, err
	}
	return stacked.Columns[0], nil
}

func (p *projection) buildList(e *expr.Expr) (built, failed *batch.Vector, err error) {
	q, size := p.env.Queue, len(e.Args)
	built = &batch.Vector{Type: e.Type, Storage: types.Items, Len: p.rows}
	if size == 0 {
		built.Offsets, built.Children = q.Zeroed(8*(p.rows+1)), []*batch.Vector{columns.Empty(q, e.Type.Element())}
		return built, nil, q.Err()
	}
	elements, failed, err := p.evaluate(e.Args, flagFailures)
	if err != nil {
		return nil, nil, err
	}
	stacked, err := p.stack(elements)
	if err != nil {
		return nil, nil, err
	}
	built.Offsets = q.Zeroed(8 * (p.rows + 1))
	positions := q.Alloc(4 * stacked.Len)
	abi.InterleaveElements.LaunchOver(q, p.rows, abi.InterleaveParams{Rows: p.rows, Size: size, Offsets: built.Offsets.Address(), Positions: positions.Address()})
	built.Children = columns.Gather(q, []*batch.Vector{stacked}, positions, stacked.Len, false)
	return built, failed, q.Err()
}

// choose is CASE or COALESCE. The same operation over integers finds the branch that each row
// takes, and so fails for the same rows.
func (p *projection) choose(e *expr.Expr) (built, failed *batch.Vector, err error) {
	selector := &expr.Expr{Op: e.Op, Type: types.Integer, Args: slices.Clone(e.Args)}
	var branches []*batch.Vector
	for i, operand := range e.Args {
		if e.Op == expr.Case && i%2 == 0 && i < len(e.Args)-1 {
			continue
		}
		v, failed, err := p.one(operand)
		if err != nil {
			return nil, nil, err
		}
		selector.Args[i] = &expr.Expr{Op: expr.Case, Type: types.Integer, Args: []*expr.Expr{
			expr.Apply(function.IsNull, types.Boolean, p.define(v, failed)),
			expr.Const(value.Null(types.Integer)),
			expr.Const(value.Int(types.Integer, int64(len(branches)*p.rows))),
		}}
		branches = append(branches, v)
	}
	stacked, err := p.stack(branches)
	if err != nil {
		return nil, nil, err
	}
	starts, failed, err := p.one(selector)
	if err != nil {
		return nil, nil, err
	}
	positions := p.env.Queue.Alloc(4 * p.rows)
	abi.ChooseBranches.LaunchOver(p.env.Queue, p.rows, abi.ChooseBranchesParams{
		Rows: p.rows, Starts: Input{Vector: starts, Failed: failed}.Column(0).View(), Positions: positions.Address(),
	})
	return columns.Gather(p.env.Queue, []*batch.Vector{stacked}, positions, p.rows, true)[0], failed, p.env.Queue.Err()
}

// convert is the cast e, applied to a part of its operand.
func convert(e, part *expr.Expr, to types.Type) *expr.Expr {
	if part.Type.Equal(to) {
		return part
	}
	return &expr.Expr{Op: e.Op, Type: to, Args: []*expr.Expr{part}, Pos: e.Pos}
}

// castStruct converts the fields by position.
func (p *projection) castStruct(e *expr.Expr) (built, failed *batch.Vector, err error) {
	source, failed, err := p.one(e.Args[0])
	if err != nil {
		return nil, nil, err
	}
	fields := make([]*expr.Expr, len(source.Children))
	for i, field := range source.Children {
		fields[i] = convert(e, p.define(field, failed), e.Type.Fields[i].Type)
	}
	converted := *source
	converted.Type = e.Type
	converted.Children, failed, err = p.evaluate(fields, flagFailures)
	return &converted, failed, err
}

// castList converts all the elements, and fails the rows that hold one that failed.
func (p *projection) castList(e *expr.Expr) (built, failed *batch.Vector, err error) {
	source, failed, err := p.one(e.Args[0])
	if err != nil {
		return nil, nil, err
	}
	converted := *source
	converted.Type = e.Type
	if source.Children[0].Len == 0 {
		converted.Children = []*batch.Vector{columns.Empty(p.env.Queue, e.Type.Element())}
		return &converted, failed, p.env.Queue.Err()
	}
	items := newProjection(p.env, source.Children[0].Len, nil)
	elements, badElements, err := items.one(convert(e, items.define(source.Children[0], nil), e.Type.Element()))
	converted.Children = []*batch.Vector{elements}
	if err != nil || badElements == nil {
		return &converted, failed, err
	}
	q := p.env.Queue
	flags := &batch.Vector{Type: types.Boolean, Storage: types.Int8, Len: p.rows, Values: q.Alloc(p.rows)}
	abi.FlagLists.LaunchOver(q, p.rows, abi.FlagListsParams{
		Rows: p.rows, Lists: Input{Vector: source, Failed: failed}.Column(0).View(), FailedElements: badElements.Values.Address(), Failed: flags.Values.Address(),
	})
	return &converted, flags, q.Err()
}
