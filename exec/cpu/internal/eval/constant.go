package eval

import (
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/int128"
	"github.com/gsql/gsql/internal/mem"
	"github.com/gsql/gsql/internal/types"
	"github.com/gsql/gsql/internal/value"
)

// literalStrings is the dictionary of a program's string constants. They share one so that a CASE
// that chooses among them moves only codes.
type literalStrings struct {
	values []value.Value
	dict   *batch.Vector
}

// constant is a value repeated for as many rows as have been asked for. Reading it costs a loop
// little more than a register would, so few kernels need a form for constants.
type constant struct {
	value    value.Value
	literals *literalStrings
	code     int32
	repeated *batch.Vector
}

func (c *compiler) constant(v value.Value) *constant {
	k := &constant{value: v}
	if v.Type.Physical() == types.Bytes {
		if c.literals[v.Type.ID] == nil {
			c.literals[v.Type.ID] = &literalStrings{}
		}
		k.literals = c.literals[v.Type.ID]
		k.code, k.literals.values = int32(len(k.literals.values)), append(k.literals.values, value.Value{Type: v.Type, Str: v.Str})
	}
	return k
}

func (k *constant) broadcast(f *frame, _ *node) *column {
	if k.repeated == nil || k.repeated.Len < f.count {
		rows := f.count
		if k.repeated != nil {
			rows = max(rows, min(2*k.repeated.Len, f.input.Rows))
		}
		k.repeated = f.take(&batch.Scratch{}, k.single(), make([]int32, rows))
		if f.err != nil {
			k.repeated = nil
			return f.nulls(k.value.Type, f.count)
		}
	}
	result := f.adopt(k.repeated.Slice(0, f.count))
	if result.constant = !k.value.Null; k.value.Type.Physical().IsInteger() {
		result.bits = signedBits(k.value.Int)
	}
	return result
}

// single is one row of the value, in its smallest encoding.
func (k *constant) single() *batch.Vector {
	v := batch.FromValues(k.value.Type, []value.Value{k.value})
	switch {
	case k.literals != nil:
		if k.literals.dict == nil {
			k.literals.dict = batch.FromValues(v.Type, k.literals.values)
		}
		return &batch.Vector{Type: v.Type, Storage: types.Int32, Len: 1, Validity: v.Validity, Values: mem.Of([]int32{k.code}), Dict: k.literals.dict}
	case v.Storage.IsInteger():
		form := min(v.Storage, types.Narrowest(k.value.Int, k.value.Int))
		narrowed := mem.Of(make([]int128.Int, 1)).Slice(0, form.Width())
		batch.Convert(narrowed, form, v)
		v.Storage, v.Values = form, narrowed
	}
	return v
}
