package aggregate

import (
	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/sys/mem"
)

// output is one column of the result.
type output struct {
	layout      abi.Output
	base        int128.Int // a key's or an extreme's origin, a sum's limit, or a float sum's exponent
	column      types.Type
	storage     types.Physical
	nullable    bool
	dict        *batch.Vector
	gatherFrom  *batch.Vector // the column to fetch values from, where the table holds only their row numbers
	mayOverflow bool
}

func (t *table) keyOutputs() []output {
	outputs := make([]output, len(t.keys))
	for i, key := range t.keyValues {
		if t.grouping.kind == keysByRow {
			layout := abi.Output{Kind: abi.OutputRow, RowsWord: noWord}
			outputs[i] = output{layout: layout, storage: types.Int32, gatherFrom: key.Vector}
			continue
		}
		part := t.grouping.parts[i]
		layout := abi.Output{Kind: abi.OutputKey, Word: noWord, RowsWord: noWord, Weight: part.weight, Size: part.size}
		if t.grouping.kind == packedKeys {
			layout.Word = 0
		}
		outputs[i] = output{layout: layout, base: part.origin(), column: key.Type, storage: storageOf(key), nullable: part.nullable, dict: key.Dict}
	}
	return outputs
}

// takenSlots lists the slots that hold a group. The list is absent where that is all of them.
func (t *table) takenSlots(q *device.Queue) (mem.Span, int) {
	slots := t.grouping.slots
	if len(t.keys) == 0 {
		return mem.Span{}, 1
	}
	taken := t.words
	if t.grouping.kind != markedKeys {
		taken = q.Alloc(batch.BitmapBytes(slots))
		abi.MarkTakenSlots.LaunchOver(q, slots, abi.MarkTakenParams{Words: t.words.Address(), Stride: t.state.stride(), Slots: slots, Taken: taken.Address()})
	}
	return columns.SelectBits(q, taken, slots)
}

// finish turns the table into columns, unless a group had more rows than its sums have room for.
func (t *table) finish(q *device.Queue, outputs []output) (result *batch.Batch, tooManyRows bool, err error) {
	slots, groups := t.takenSlots(q)
	result = &batch.Batch{Rows: groups}
	layouts := make([]abi.Output, len(outputs))
	mustCheck := t.state.unbounded()
	for i, out := range outputs {
		vector := &batch.Vector{Type: out.column, Storage: out.storage, Len: groups, Dict: out.dict}
		vector.Values = q.Alloc(groups * out.storage.Width())
		if out.nullable && out.gatherFrom == nil {
			vector.Validity = q.Alloc(batch.BitmapBytes(groups))
		}
		layouts[i] = out.layout
		layouts[i].BaseLow, layouts[i].BaseHigh = out.base.Lo, int(out.base.Hi)
		layouts[i].Width, layouts[i].Values, layouts[i].Validity = out.storage.Width(), vector.Values.Address(), vector.Validity.Address()
		result.Columns = append(result.Columns, vector)
		mustCheck = mustCheck || out.mayOverflow
	}
	var errors mem.Span
	found := make([]abi.FinishErrors, 1)
	if mustCheck {
		errors = q.Zeroed(mem.Of(found).Len())
	}
	if len(outputs) > 0 {
		abi.FinishGroups.LaunchOver(q, groups, abi.FinishParams{
			Words: t.words.Address(), Stride: t.state.stride(), Slots: slots.Address(), Groups: groups,
			Outputs: q.Put(mem.Of(layouts).Bytes()).Address(), OutputCount: len(layouts), RowBits: t.state.rowBits, Errors: errors.Address(),
		})
	}
	if mustCheck {
		err := q.Read(mem.Of(found).Bytes(), errors)
		if tooManyRows, overflowed := found[0].TooManyRows != 0, int(found[0].Overflowed); tooManyRows || err != nil {
			return nil, tooManyRows, err
		} else if overflowed != 0 {
			return nil, false, backend.SumOverflow(outputs[overflowed-1].column)
		}
	}
	for i, out := range outputs {
		if out.gatherFrom != nil && q.Err() == nil {
			result.Columns[i] = columns.Gather(q, []*batch.Vector{out.gatherFrom}, result.Columns[i].Values, groups, out.nullable)[0]
		}
	}
	return result, false, q.Err()
}
