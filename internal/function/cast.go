package function

import "github.com/gsql/gsql/internal/types"

// GPUCast reports whether a cast has a CUDA form. Those that lack one read an interval, a list or a
// struct from text, write a list or a struct as text, or do one of these to a part of a nested value.
func GPUCast(from, to types.Type) bool {
	switch {
	case from.ID == types.VarcharID && to.ID == types.IntervalID:
		return false
	case !from.IsNested() && !to.IsNested():
		return true
	case from.ID != to.ID || len(from.Fields) != len(to.Fields):
		return false
	}
	for i, field := range from.Fields {
		if !GPUCast(field.Type, to.Fields[i].Type) {
			return false
		}
	}
	return true
}
