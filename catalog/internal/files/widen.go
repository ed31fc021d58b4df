package files

import (
	"fmt"
	"slices"

	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

// widen converts one file's vector to the type that the column has across all the files. The caller owns the result.
// Incompatible types fail only here, so only a query that reads such a value fails.
func widen(pool *mem.Pool, v *batch.Vector, t types.Type) (*batch.Vector, error) {
	result := *v
	result.Type = t
	switch {
	case v.Type.Equal(t):
		return v.Retain(), nil
	case v.NullCount() == v.Len:
		return batch.Nulls(pool, t, v.Len)
	case v.Type.IsNested() && v.Type.ID == t.ID:
		return widenChildren(pool, v, t)
	case !format.Holds(t, v.Type):
		return nil, fmt.Errorf("has %s values here, and %s values in other files", v.Type, t)
	case t.ID == types.BlobID:
		if v.Dict != nil {
			result.Dict = new(*v.Dict)
			result.Dict.Type = t
		}
		return result.Retain(), nil
	case t.ID != types.VarcharID && !t.IsFloat() && factor(v.Type, t) == int128.From(1) && v.Type.ID != types.HugeIntID:
		return result.Retain(), nil // a vector may store its integers narrower than its type, so nothing is converted
	}
	result = batch.Vector{Type: t, Storage: t.Physical(), Len: v.Len, Validity: v.Validity.Retain(), ValidityOffset: v.ValidityOffset}
	fill := rescale
	if t.ID == types.VarcharID {
		fill = spell
	} else if t.IsFloat() {
		fill = toFloats
	}
	if err := fill(pool, &result, v); err != nil {
		result.Release()
		return nil, err
	}
	return &result, nil
}

func widenChildren(pool *mem.Pool, v *batch.Vector, t types.Type) (_ *batch.Vector, err error) {
	result := *v
	result.Type, result.Children = t, nil
	result.Retain()
	children := make([]*batch.Vector, len(t.Fields))
	for own, field := range v.Type.Fields {
		i := format.Counterpart(field.Name, v.Type.Fields, t.Fields)
		if children[i] != nil {
			err = fmt.Errorf("has two fields named %s", field.Name)
		} else if err == nil {
			children[i], err = widen(pool, v.Children[own], t.Fields[i].Type)
		}
	}
	for i := range children {
		if children[i] == nil && err == nil {
			children[i], err = batch.Nulls(pool, t.Fields[i].Type, v.Len)
		}
	}
	if result.Children = slices.DeleteFunc(children, func(child *batch.Vector) bool { return child == nil }); err != nil {
		result.Release()
		return nil, err
	}
	return &result, nil
}

// factor is the multiplier that turns the stored integers of one type into those of a wider one.
func factor(from, to types.Type) int128.Int {
	if from.IsTemporal() {
		return int128.From(to.TicksPerDay() / from.TicksPerDay())
	}
	return int128.Pow10(int(to.Scale - from.Scale))
}

func integerAt(v *batch.Vector, row int) int128.Int {
	if v.Storage == types.Int128 {
		return batch.Values[int128.Int](v)[row]
	}
	return int128.From(v.Int(row))
}

func rescale(pool *mem.Pool, into, from *batch.Vector) (err error) {
	if into.Values, err = pool.Zeroed(into.Storage.Width() * into.Len); err != nil {
		return err
	}
	by := factor(from.Type, into.Type)
	least, greatest := into.Type.ValidRange()
	for row := range into.Len {
		if from.IsNull(row) {
			continue
		}
		scaled, fits := integerAt(from, row).MulChecked(by)
		switch {
		case !fits || scaled.Less(least) || greatest.Less(scaled):
			return fmt.Errorf("has %s, which does not fit the %s that other files need", text.Format(from.Value(row)), into.Type)
		case into.Storage == types.Int128:
			batch.Values[int128.Int](into)[row] = scaled
		default:
			batch.Values[int64](into)[row] = scaled.Int64()
		}
	}
	return nil
}

func toFloats(pool *mem.Pool, into, from *batch.Vector) (err error) {
	if into.Values, err = pool.Zeroed(8 * into.Len); err != nil {
		return err
	}
	doubles, digits := batch.Values[float64](into), []byte(nil)
	for row := range doubles {
		switch {
		case from.Storage == types.Float32:
			doubles[row] = float64(batch.Values[float32](from)[row])
		case from.Type.Scale == 0:
			whole := integerAt(from, row)
			doubles[row] = whole.Float64()
			if back, _ := int128.FromFloat64(doubles[row]); back != whole && !from.IsNull(row) {
				return fmt.Errorf("has %s, which the DOUBLE that other files need would round; read those files apart, and cast them", whole)
			}
		case !from.IsNull(row): // through its digits, so that it is rounded only once
			digits = text.AppendStored(digits[:0], integerAt(from, row), from.Type)
			doubles[row], _ = text.ParseFloat64(digits)
		}
	}
	return nil
}

func spell(pool *mem.Pool, into, from *batch.Vector) (err error) {
	if into.Offsets, err = pool.Zeroed(8 * (into.Len + 1)); err != nil {
		return err
	}
	var spelled []byte
	for row := range into.Len {
		if !from.IsNull(row) {
			spelled = text.Append(spelled, from.Value(row))
		}
		into.Positions()[row+1] = int64(len(spelled))
	}
	if into.Values, err = pool.Alloc(len(spelled)); err == nil {
		copy(into.Values.Bytes(), spelled)
	}
	return err
}
