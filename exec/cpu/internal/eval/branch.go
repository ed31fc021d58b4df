package eval

import (
	"slices"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// connect computes AND and OR.
func (f *frame) connect(n *node) *column {
	if len(n.args) == 1 { // ranges were fused
		return f.eval(n.args[0])
	}
	settling := flag(n.source.Op == expr.Or)
	settled := zeroed[byte](f.workspace, f.count)
	var valid []uint64
	var faults []fault
	for i, term := range n.args {
		var operand *column
		if i == 0 || term.cost < cheapCost {
			operand = f.eval(term)
		} else if open := f.positions(settled, 0); len(open) > 0 {
			operand = f.merge(types.Boolean, f.count, []part{{open, f.subset(open).eval(term)}})
		} else {
			break
		}
		include(settled, f.holds(operand, settling))
		valid, faults = f.bothValid(valid, operand.valid()), f.firstFaults(faults, operand.faults)
	}
	result := f.blank(types.Boolean, f.count)
	if valid != nil {
		result.Validity = f.copyValidity(valid, f.count)
		bitmap := result.Validity.Bytes()
		for row := range nullRows(valid, f.count) {
			bitmap[row>>3] |= settled[row] << (row & 7)
		}
	}
	if faults != nil {
		result.faults = zeroed[fault](f.workspace, f.count)
		for _, row := range f.positions(settled, 0) {
			result.faults[row] = faults[row]
		}
	}
	if settling == 0 {
		invert(settled, settled)
	}
	result.Storage, result.Values = types.Int8, mem.Of(settled)
	return result
}

// branch computes CASE.
func (f *frame) branch(n *node) *column {
	var parts []part
	var faults []fault
	open, rest, args := f.sequence(f.count), f, n.args
	for ; len(args) > 1; args = args[2:] {
		condition := rest.eval(args[0])
		taken := f.holds(condition, 1)
		if condition.faults != nil {
			faults = f.firstFaults(faults, f.scatterFaults(nil, f.count, part{open, condition}))
		}
		chosen := f.pick(open, taken, 1)
		if len(chosen) == 0 {
			continue
		}
		parts = append(parts, part{chosen, f.subset(chosen).eval(args[1])})
		if len(chosen) == len(open) {
			break
		}
		open = f.pick(open, taken, 0)
		rest = f.subset(open)
	}
	if len(args) == 1 && args[0].source.Op == expr.Constant && n.source.Type.Physical().Width() > 0 && len(open) > f.count/2 {
		// Filling every row and overwriting the few others costs less than placing most rows one by one.
		parts = slices.Insert(parts, 0, part{f.sequence(f.count), f.eval(args[0])})
	} else if len(args) == 1 {
		parts = append(parts, part{open, rest.eval(args[0])})
	}
	result := f.merge(n.source.Type, f.count, parts)
	result.faults = f.firstFaults(faults, result.faults)
	return result
}

func (f *frame) coalesce(n *node) *column {
	var parts []part
	open := f.sequence(f.count)
	for i, arg := range n.args {
		operand := f.subset(open).eval(arg)
		parts = append(parts, part{open, operand})
		if i == len(n.args)-1 || !operand.Nullable() {
			break
		}
		missing := temporary[int32](f.workspace, len(open))[:0]
		for row := range nullRows(operand.valid(), operand.Len) {
			if !operand.failedAt(int32(row)) {
				missing = append(missing, open[row])
			}
		}
		if open = missing; len(open) == 0 {
			break
		}
	}
	return f.merge(n.source.Type, f.count, parts)
}

// part is the values of some rows of a result. The rows ascend.
type part struct {
	rows   []int32
	values *column
}

// merge puts parts together. Where two have a row, the later wins. A row that none has is arbitrary,
// which only a fixed-width type allows.
func (w *workspace) merge(t types.Type, count int, parts []part) *column {
	if last := parts[len(parts)-1]; len(last.rows) == count {
		return w.clone(last.values)
	}
	first := parts[0].values
	form, width, direct := first.Storage, 0, true
	var faults []fault
	for _, each := range parts {
		v := each.values
		form, width = max(form, v.Storage), max(width, v.bits)
		direct = direct && v.Storage.Width() > 0 && v.Dict == first.Dict
		if v.faults != nil {
			faults = w.scatterFaults(faults, count, each)
		}
	}
	var result *column
	if direct {
		result = w.scatter(t, form, count, parts)
		result.Dict, result.isView, result.bits = first.Dict, first.isView, width
	} else {
		columns, order, next := make([]*column, len(parts)), temporary[int32](w, count), int32(0)
		for i, each := range parts {
			columns[i] = each.values
			for _, row := range each.rows {
				order[row], next = next, next+1
			}
		}
		if joined := w.concatenate(t, columns); joined.Storage == types.Bytes {
			result = w.view(joined, order)
		} else {
			result = w.adopt(w.take(&w.scratch, joined, order))
		}
	}
	result.faults = faults
	return result
}

func (w *workspace) scatter(t types.Type, form types.Physical, count int, parts []part) *column {
	result := w.blank(t, count)
	result.Storage, result.Values = form, mem.Of(temporary[byte](w, count*form.Width()))
	for _, each := range parts {
		from := w.convert(each.values, form)
		if len(each.rows) == count {
			copy(result.Values.Bytes(), from.Values.Bytes())
			if result.Nullable() || from.Nullable() {
				result.Validity = w.copyValidity(from.valid(), count)
			}
			continue
		}
		switch form.Width() {
		case 1:
			spread(values[int8](result), each.rows, values[int8](from))
		case 2:
			spread(values[int16](result), each.rows, values[int16](from))
		case 4:
			spread(values[int32](result), each.rows, values[int32](from))
		case 8:
			spread(values[int64](result), each.rows, values[int64](from))
		default:
			spread(values[int128.Int](result), each.rows, values[int128.Int](from))
		}
		if result.Nullable() {
			for _, row := range each.rows {
				batch.SetBit(result.Validity.Bytes(), int(row))
			}
		} else if from.Nullable() {
			result.Validity = w.copyValidity(nil, count)
		}
		for i := range nullRows(from.valid(), from.Len) {
			batch.ClearBit(result.Validity.Bytes(), int(each.rows[i]))
		}
	}
	return result
}

func spread[T any](to []T, rows []int32, from []T) {
	from = from[:len(rows)]
	for i, row := range rows {
		to[row] = from[i]
	}
}

// scatterFaults writes a part's faults into those of count rows, which it makes if they are nil.
func (w *workspace) scatterFaults(faults []fault, count int, from part) []fault {
	if faults == nil {
		faults = zeroed[fault](w, count)
	}
	for i, found := range from.values.faults {
		faults[from.rows[i]] = found
	}
	return faults
}
