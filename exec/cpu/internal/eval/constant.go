package eval

import (
	vectors "github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/sys/mem"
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
	if k.repeated == nil {
		k.repeated = k.single()
	}
	if k.repeated.Len < f.count {
		longer := f.take(&batch.Scratch{}, k.repeated, make([]int32, max(f.count, min(2*k.repeated.Len, f.input.Rows))))
		if f.err != nil {
			return f.nulls(k.value.Type, f.count)
		}
		k.repeated = longer
	}
	result := f.adopt(k.repeated.Slice(0, f.count))
	if result.constant = !k.value.Null; k.value.Type.Physical().IsInteger() {
		result.bits = signedBits(k.value.Int)
	}
	return result
}

// single is one row of the value, in its smallest encoding.
func (k *constant) single() *batch.Vector {
	if k.literals != nil {
		if k.literals.dict == nil {
			k.literals.dict = batch.FromValues(k.value.Type, k.literals.values)
		}
		v := batch.FromValues(k.value.Type, []value.Value{{Type: k.value.Type, Null: k.value.Null}})
		return &batch.Vector{Type: v.Type, Storage: types.Int32, Len: 1, Validity: v.Validity, Values: mem.Of([]int32{k.code}), Dict: k.literals.dict}
	}
	v := batch.FromValues(k.value.Type, []value.Value{k.value})
	if v.Storage.IsInteger() {
		form := min(v.Storage, types.Narrowest(k.value.Int, k.value.Int))
		narrowed := mem.Of(make([]int128.Int, 1)).Slice(0, form.Width())
		batch.Convert(narrowed, form, v)
		v.Storage, v.Values = form, narrowed
	}
	if v.Storage == types.Items && v.Children[0].Storage == types.Bytes && v.Children[0].Len > 0 && v.Children[0].NullCount() == 0 {
		strings := v.Children[0] // as codes they are cheap to repeat, and to group by
		codes := vectors.Sequence(&batch.Scratch{}, 0, strings.Len)
		v.Children[0] = &batch.Vector{Type: strings.Type, Storage: types.Int32, Len: strings.Len, Values: mem.Of(codes), Dict: strings}
		strings.Validity = mem.Span{}
	}
	return v
}

// computedOnce makes a constant of a list or a struct that reads no column, which the planner leaves
// as it is if it is long. One that fails is computed for each batch, since its faults last no longer.
func computedOnce(compute func(*frame, *node) *column) func(*frame, *node) *column {
	var known *constant
	var fails bool
	return func(f *frame, n *node) *column {
		if known == nil && !fails && (f.input.Rows > 1 || len(f.input.Columns) > 0) {
			own := &workspace{ctx: f.ctx, meter: f.meter.Fresh(1)}
			var result *column
			var single *batch.Vector
			if err := own.meter.Pieces(1, func(int, int) error {
				result = compute(own.frame(&batch.Batch{Rows: 1}, nil), n)
				single = own.export(result)
				return own.err
			}); err != nil {
				f.abandon(err)
				return f.nulls(n.source.Type, f.count)
			}
			if fails = result.failedAt(0); !fails {
				known = &constant{value: value.Value{Type: single.Type, Null: single.IsNull(0)}, repeated: single}
			}
		}
		if known == nil {
			return compute(f, n)
		}
		return known.broadcast(f, n)
	}
}
