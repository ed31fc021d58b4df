package eval

import (
	"slices"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sys/mem"
)

// A lambda's body is an expression like any other, computed for the elements of all of a batch's lists at once.

// scope is what a body reads, in place of an input batch.
type scope struct {
	parameters [expr.FirstOperand]*column
	operands   []*column // of the call
	owners     []int32   // for each element, its row of the operands
}

// lambda is a compiled call that has a Body.
type lambda struct {
	call
	body                        *node
	operations                  int
	readsPosition, readsOperand bool

	steps [2]workspace // for list_reduce
}

func (c *compiler) compileLambda(n *node) (err error) {
	inner, l, body := newCompiler(c.ctx, nil), new(lambda), n.source.Body
	inner.inLambda = true
	if l.body, err = inner.compile(body); err != nil {
		return err
	}
	l.operations, n.cost = len(inner.compiled), l.body.cost
	for _, id := range expr.Columns(body) {
		l.readsPosition, l.readsOperand = l.readsPosition || id == expr.Position, l.readsOperand || id >= expr.FirstOperand
	}
	run := lambdaKernels[n.source.Func]
	n.compute = func(f *frame, n *node) *column {
		operands := make([]*column, len(n.args))
		for i, arg := range n.args {
			operands[i] = f.eval(arg)
		}
		if l.begin(f.workspace, n.source, operands[:1], f.count, true); !f.stopped() {
			run(l, operands)
		}
		if f.err != nil {
			return f.nulls(n.source.Type, f.count)
		}
		return l.out
	}
	return nil
}

var lambdaKernels = map[*function.Function]func(*lambda, []*column){
	function.ListTransform: (*lambda).transform,
	function.ListFilter:    (*lambda).filter,
	function.ListReduce:    (*lambda).reduce,
}

// loadScoped is load within a body.
func (f *frame) loadScoped(n *node) *column {
	switch id := n.source.Column; {
	case id >= expr.FirstOperand:
		return f.selectRows(f.scope.operands[id-expr.FirstOperand], f.owners())
	case f.rows == nil:
		return f.clone(f.scope.parameters[id])
	default:
		return f.selectRows(f.scope.parameters[id], f.rows)
	}
}

func (f *frame) owners() []int32 {
	if f.rows == nil {
		return f.scope.owners
	}
	return lookUp(f.workspace, f.scope.owners, f.rows)
}

// loadIndirect is loadScoped for an operand that is a list, and a kernel that finds its elements by span. A copy of the
// list for each element would make other[i] quadratic.
func (f *frame) loadIndirect(n *node) *column {
	operand := f.scope.operands[n.source.Column-expr.FirstOperand]
	list := f.clone(operand)
	list.owners = f.owners()
	list.Validity = f.gatherValidity(&operand.Vector, list.owners)
	if operand.faults != nil {
		list.faults = lookUp(f.workspace, operand.faults, list.owners)
	}
	return list
}

// selectRows is gather, but copies no strings.
func (w *workspace) selectRows(v *column, rows []int32) *column {
	if v.Storage != types.Bytes {
		return w.gather(v, rows)
	}
	selected := w.view(&v.Vector, rows)
	if v.faults != nil {
		selected.faults = lookUp(w, v.faults, rows)
	}
	return selected
}

func (w *workspace) evalBody(body *node, within *scope) *column {
	f := w.frame(&batch.Batch{Rows: within.parameters[expr.Element].Len}, nil)
	f.scope = within
	return f.eval(body)
}

// eachElement computes the body for the lists' elements, which the offsets place. It gives nil if there is no room.
func (l *lambda) eachElement(operands []*column) (offsets []int64, items *batch.Vector, results *column) {
	offsets, items = l.elements(operands[0])
	if items.Len == 0 {
		return offsets, items, l.nulls(l.source.Body.Type, 0)
	}
	if !l.roomFor(8 * items.Len * (l.operations + 1)) {
		return nil, nil, nil
	}
	within := &scope{operands: operands}
	within.parameters[expr.Element] = l.adopt(items)
	if l.readsOperand {
		within.owners = temporary[int32](l.workspace, items.Len)
		eachRun(within.owners, offsets, func(row, _ int) int32 { return int32(row) })
	}
	if l.readsPosition {
		positions := temporary[int32](l.workspace, items.Len)
		eachRun(positions, offsets, func(_, before int) int32 { return int32(before + 1) })
		within.parameters[expr.Position] = l.positionColumn(positions)
	}
	results = l.evalBody(l.body, within)
	for item, found := range results.faults {
		if found.raised() {
			l.raiseOnOwner(offsets, item, found)
		}
	}
	return offsets, items, results
}

// eachRun gives each element a value, from its row and the number of elements before it there.
func eachRun(out []int32, offsets []int64, of func(row, before int) int32) {
	for row, end := range offsets[1:] {
		run := out[offsets[row]:end]
		for i := range run {
			run[i] = of(row, i)
		}
	}
}

func (w *workspace) positionColumn(positions []int32) *column {
	return w.adopt(&batch.Vector{Type: types.BigInt, Storage: types.Int32, Len: len(positions), Values: mem.Of(positions)})
}

func (l *lambda) transform(operands []*column) {
	if offsets, _, results := l.eachElement(operands); l.err == nil {
		l.setList(offsets, l.export(results))
	}
}

func (l *lambda) filter(operands []*column) {
	offsets, items, results := l.eachElement(operands)
	if l.err != nil {
		return
	}
	keep, kept, count := l.holds(results, 1), temporary[int32](l.workspace, items.Len+1), int64(0)
	for row, item := 1, int64(0); row < len(offsets); row++ {
		for ; item < offsets[row]; item++ {
			kept[count] = int32(item)
			count += int64(keep[item])
		}
		offsets[row] = count
	}
	l.setList(offsets, l.take(&l.scratch, items, kept[:count]))
}

// reduce takes a step for the first element of every list, then for the second of those that have one, and so on.
// A step needs only the results of the one before it, so the steps take turns in two workspaces.
func (l *lambda) reduce(operands []*column) {
	list, first := operands[0], operands[1]
	offsets, items := list.Positions(), l.adopt(list.Children[0])
	l.out.faults = l.firstFaults(l.out.faults, first.faults)
	open := slices.DeleteFunc(slices.Clone(l.live()), func(row int32) bool { return offsets[row] == offsets[row+1] || first.failedAt(row) })
	parts, accumulators := []part{{l.sequence(l.rows), first}}, l.selectRows(first, open)
	for step := int64(0); len(open) > 0 && !l.stopped(); step++ {
		w := &l.steps[step&1]
		w.reset()
		w.ctx, w.meter, w.sites = l.ctx, l.meter, append(w.sites, l.sites...)
		next, positions := temporary[int32](w, len(open)), temporary[int32](w, len(open))
		for i, row := range open {
			next[i], positions[i] = int32(offsets[row]+step), int32(step+1)
		}
		var results *batch.Vector
		var going, done []int32
		l.meter.Briefly(func() {
			parameters := [...]*column{expr.Element: w.selectRows(items, next), expr.Position: w.positionColumn(positions), expr.Accumulator: accumulators}
			computed := w.evalBody(l.body, &scope{parameters, operands, open})
			going, done = l.sortOut(w, computed, open, func(row int32) bool { return offsets[row]+step+1 < offsets[row+1] })
			results = w.plain(computed)
			accumulators = w.adopt(w.take(&w.scratch, results, going))
		})
		if l.abandon(w.err); len(done) > 0 {
			parts = append(parts, part{lookUp(l.workspace, open, done), l.adopt(l.take(&l.scratch, results, done))})
		}
		open = lookUp(w, open, going)
	}
	if l.err == nil {
		l.share(l.merge(l.source.Type, l.rows, parts))
	}
}

// sortOut parts a step's results, which are of those rows, by whether more elements follow. It raises those that failed.
func (l *lambda) sortOut(step *workspace, results *column, rows []int32, hasMore func(row int32) bool) (going, done []int32) {
	going, done = temporary[int32](step, len(rows))[:0], temporary[int32](step, len(rows))[:0]
	for i, row := range rows {
		switch {
		case results.failedAt(int32(i)):
			l.sites = append(l.sites, site{err: step.explain(results.faults[i])})
			l.raise(int(row), fault{site: int32(len(l.sites))})
		case hasMore(row):
			going = append(going, int32(i))
		default:
			done = append(done, int32(i))
		}
	}
	return going, done
}
