package eval

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// node is one step of a compiled expression. Equal subexpressions share a node.
type node struct {
	id      int
	source  *expr.Expr
	args    []*node
	compute func(*frame, *node) *column

	position int         // of a column, in the input
	within   *valueRange // set where the node tests args[0] against a range
	cache    *entryCache // set where the node is computed once for each dictionary entry
	bits     int         // what the type and the facts prove of an integer's magnitude

	// Either says that args[0] is a list that rows share, which the kernel finds by span: one for all of them, or
	// within a lambda an operand of its call.
	sharesList, probesOperand bool

	cost  int   // a rough measure of the work for one row, operands included
	reads *node // the one column under the node, if there is just one
	mixed bool  // it reads several columns, or is volatile

	result   *column // as last computed,
	resultIn *frame  // and for which rows
}

// Costs, in units of one pass over fixed-width values.
const (
	goCost     = 1024
	stringCost = 16
	cheapCost  = 8 // below this, computing a few needless rows beats picking the others out
)

// nodeKey is equal for nodes that may be the same. Facts are part of it, so that no use of an
// expression relies on what was proved for another.
type nodeKey struct {
	op       expr.Op
	column   expr.ColumnID
	called   *function.Function
	text     string // of a constant
	number   int128.Int
	operands string
	safe     bool
	bits     int
}

type compiler struct {
	ctx         context.Context // nil if nothing cancels it
	input       []plan.Column
	compiled    map[*expr.Expr]*node
	similar     map[nodeKey][]*node
	sharedCache *SharedCache // may be nil
	perEntries  map[*node]*node
	literals    map[types.ID]*literalStrings
	inLambda    bool
}

func newCompiler(ctx context.Context, input []plan.Column) *compiler {
	return &compiler{
		ctx: ctx, input: input, compiled: map[*expr.Expr]*node{}, similar: map[nodeKey][]*node{},
		perEntries: map[*node]*node{}, literals: map[types.ID]*literalStrings{},
	}
}

func (c *compiler) compileAll(exprs []*expr.Expr) (nodes []*node, err error) {
	nodes = make([]*node, len(exprs))
	for i, e := range exprs {
		if nodes[i], err = c.compile(e); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

func (c *compiler) compile(e *expr.Expr) (*node, error) {
	if known := c.compiled[e]; known != nil {
		return known, nil
	}
	if c.ctx != nil {
		if err := flow.Poll(c.ctx); err != nil {
			return nil, err
		}
	}
	if list := longLiteral(e); list != nil {
		n, err := c.compile(list)
		c.compiled[e] = n
		return n, err
	}
	operands := e.Args
	if e.Op == expr.In {
		operands = operands[:1]
	}
	args, err := c.compileAll(operands)
	if err != nil {
		return nil, err
	}
	n := &node{id: len(c.compiled), source: e, args: args, bits: provenBits(e)}
	volatile := e.Varies()
	key := n.key()
	if at := slices.IndexFunc(c.similar[key], n.sameAs); at >= 0 && !volatile {
		c.compiled[e] = c.similar[key][at]
		return c.compiled[e], nil
	}
	if err := c.choose(n); err != nil {
		return nil, err
	}
	n.mixed = volatile
	n.summarize()
	if len(args) > 0 && n.isFixed() && e.Type.IsNested() {
		n.compute = computedOnce(n.compute)
	}
	n.sharesList = e.Func.Has(function.Probes) && args[0].isFixed()
	n.probesOperand = c.inLambda && e.Func.Has(function.Probes) && e.Args[0].Column >= expr.FirstOperand
	if !n.readsOneString() {
		for i, arg := range n.args {
			n.args[i] = c.perEntry(arg)
		}
	}
	c.compiled[e], c.similar[key] = n, append(c.similar[key], n)
	return n, nil
}

// longLiteral spares a long list of constants a node for each. It is nil for anything else.
func longLiteral(e *expr.Expr) *expr.Expr {
	const long = 1024
	if len(e.Args) < long || !e.Is(function.ListValue) || slices.ContainsFunc(e.Args, func(item *expr.Expr) bool { return item.Op != expr.Constant }) {
		return nil
	}
	items := make([]value.Value, len(e.Args))
	for i, item := range e.Args {
		items[i] = item.Value
	}
	return expr.Const(value.Value{Type: e.Type, Children: items})
}

func (n *node) key() nodeKey {
	e := n.source
	var operands []byte
	for _, arg := range n.args {
		operands = binary.AppendUvarint(operands, uint64(arg.id))
	}
	number := e.Value.Int
	number.Lo ^= math.Float64bits(e.Value.Float)
	return nodeKey{e.Op, e.Column, e.Func, e.Value.Str, number, string(operands), e.Safe, n.bits}
}

// sameAs compares what the key leaves out.
func (n *node) sameAs(other *node) bool {
	a, b := n.source, other.source
	switch a.Op {
	case expr.Constant:
		return expr.Equal(a, b)
	case expr.In:
		return slices.EqualFunc(a.Args[1:], b.Args[1:], expr.Equal)
	}
	return a.Type.Equal(b.Type) && expr.Equal(a.Body, b.Body)
}

// choose sets how the node is computed.
func (c *compiler) choose(n *node) error {
	switch e := n.source; e.Op {
	case expr.Column:
		if c.inLambda {
			n.position, n.compute, n.reads = int(e.Column), (*frame).loadScoped, n
			return nil
		}
		n.position = plan.Position(c.input, e.Column)
		if n.position < 0 {
			return sqlerr.New(sqlerr.Internal, "an expression reads column %d, which its input lacks", e.Column)
		}
		n.compute, n.reads = (*frame).load, n
	case expr.Constant:
		n.compute = c.constant(e.Value).broadcast
	case expr.And, expr.Or:
		if e.Op == expr.And {
			n.args = fuseRanges(n.args)
		}
		n.compute = (*frame).connect
	case expr.Case:
		n.compute = (*frame).branch
		if table := c.newCaseTable(e); table != nil {
			n.compute = table.compute
		}
	case expr.Coalesce:
		n.compute = (*frame).coalesce
	case expr.In:
		n.compute = calling(membership(e.Args[1:]), true)
	case expr.Cast, expr.TryCast:
		convert := castKernel(e.Args[0].Type, e.Type)
		if convert == nil {
			return sqlerr.At(e.Pos, sqlerr.Unsupported, "casting %s to %s is not supported", e.Args[0].Type, e.Type)
		}
		n.compute = calling(convert, true)
	default:
		if e.Body != nil {
			return c.compileLambda(n)
		}
		if e.Func.Draw != nil {
			n.compute, n.cost = calling(draw, true), cheapCost // so that no row draws a value that it does not need
			return nil
		}
		if e.Func.Go != nil {
			n.compute, n.cost = calling(callRegistered, !e.Func.Has(function.SeesNull)), goCost
			return nil
		}
		if n.chooseRange() || n.chooseFloatComparison() {
			return nil
		}
		run := kernelFor(e.Func)
		if run == nil {
			return sqlerr.At(e.Pos, sqlerr.Unsupported, "function %s is not supported", e.Func)
		}
		n.compute = calling(run, !e.Func.Has(function.SeesNull))
	}
	return nil
}

// summarize works out the node's cost and what it reads.
func (n *node) summarize() {
	for _, arg := range n.args {
		n.cost += arg.cost
		if arg.source.Type.Physical().Width() == 0 {
			n.cost += stringCost
		}
		n.mixed = n.mixed || arg.mixed || arg.reads != nil && n.reads != nil && arg.reads.position != n.reads.position
		n.reads = cmp.Or(n.reads, arg.reads)
	}
	if len(n.args) > 0 {
		n.cost = min(n.cost+1, math.MaxInt32)
		if n.source.Type.Physical().Width() == 0 {
			n.cost += stringCost
		}
	}
}

// isFixed reports a node that has one value for all rows.
func (n *node) isFixed() bool { return n.reads == nil && !n.mixed }

func (n *node) readsOneString() bool {
	return !n.mixed && n.reads != nil && n.reads.source.Type.Physical() == types.Bytes
}

// provenBits is the signed width that holds each value of e that is not NULL and did not fail.
func provenBits(e *expr.Expr) int {
	if !e.Type.Physical().IsInteger() {
		return 128
	}
	least, greatest := e.Facts.Range(e.Type)
	return max(signedBits(least), signedBits(greatest))
}

func signedBits(v int128.Int) int {
	if v.Hi < 0 {
		v = int128.From(-1).Sub(v)
	}
	return v.BitLen() + 1
}
