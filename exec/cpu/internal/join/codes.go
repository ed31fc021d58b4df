package join

import (
	"github.com/gsql/gsql/exec/cpu/internal/keys"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Seeking one string in a dictionary costs about as much as this many probes save by using codes.
const probesPerSearch = 32

// asProbeCodes gives a build column as codes of the probe key's dictionary, so that the join reads no strings. One that
// the dictionary lacks can match nothing, and becomes NULL. The result is owned, or nil if strings serve better.
func (b *builder) asProbeCodes(left plan.Node, key plan.JoinKey, v *batch.Vector) (*batch.Vector, error) {
	probes, facts := left.About().Rows, left.About().Facts[key.Left.Column]
	if key.Left.Op != expr.Column || !facts.Dictionary || probes < facts.Distinct/4 {
		return nil, nil
	}
	dict, err := dictionaryOf(left, key.Left.Column)
	switch {
	case dict == nil || dict.Len == 0 || err != nil:
		return nil, err
	case v.Dict == dict:
		return v.Retain(), nil
	case key.NullsEqual || float64(v.Len)*probesPerSearch > probes:
		return nil, nil
	}
	coded := &batch.Vector{Type: v.Type, Storage: types.Int32, Len: v.Len, Dict: dict.Retain()}
	if coded.Values, err = b.env.Memory.Alloc(4 * v.Len); err == nil {
		coded.Validity, err = b.env.Memory.Zeroed(batch.BitmapBytes(v.Len))
	}
	if err == nil {
		codes, valid := batch.Values[int32](coded), mem.View[uint64](coded.Validity)
		const searchedRows = 16 * 64 // whole words of the bitmap
		err = b.env.Parallel(b.ctx, (v.Len+searchedRows-1)/searchedRows, func(_, task int) error {
			for row := task * searchedRows; row < min((task+1)*searchedRows, v.Len); row++ {
				if codes[row] = 0; v.IsNull(row) {
					continue
				}
				if code, found := keys.Search(dict, v.Bytes(row)); found {
					codes[row] = int32(code)
					valid[row/64] |= 1 << (row % 64)
				}
			}
			return nil
		})
	}
	if err != nil {
		coded.Release()
		return nil, err
	}
	return coded, nil
}

// dictionaryOf follows a column down to its scan, and borrows the table's dictionary. It gives nil if it loses the trail.
func dictionaryOf(node plan.Node, id expr.ColumnID) (*batch.Vector, error) {
	passed := func(input plan.Node, columns []plan.Column, exprs []*expr.Expr) (*batch.Vector, error) {
		if at := plan.Position(columns, id); at >= 0 && exprs[at].Op == expr.Column {
			return dictionaryOf(input, exprs[at].Column)
		}
		return nil, nil
	}
	switch n := node.(type) {
	case *plan.Scan:
		if at, segments := plan.Position(n.Columns, id), n.Source.Segments(); n.Facts[id].Dictionary && segments != nil && segments.Dictionary != nil {
			return segments.Dictionary(n.Ordinals[at])
		}
	case *plan.Filter:
		return dictionaryOf(n.Input, id)
	case *plan.Project:
		return passed(n.Input, n.Columns, n.Exprs)
	case *plan.Aggregate:
		return passed(n.Input, n.Groups, n.Keys)
	case *plan.Join:
		if plan.Position(n.Left.Output(), id) >= 0 {
			return dictionaryOf(n.Left, id)
		}
		return dictionaryOf(n.Right, id)
	}
	return nil, nil
}
