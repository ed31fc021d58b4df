package writer

import (
	"context"
	"slices"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

// leafPath leads to a leaf: the position of its column, and then that of a child at each depth.
type leafPath []int

func leavesOf(vectors []*batch.Vector) (paths []leafPath) {
	for position, v := range vectors {
		if len(v.Children) == 0 {
			paths = append(paths, leafPath{position})
		}
		for _, rest := range leavesOf(v.Children) {
			paths = append(paths, append(leafPath{position}, rest...))
		}
	}
	return paths
}

// prune views a vector with only the children that are on the way to one leaf.
func prune(v *batch.Vector, path leafPath) *batch.Vector {
	if len(path) == 0 {
		return v
	}
	pruned := *v
	pruned.Type.Fields = v.Type.Fields[path[0] : path[0]+1]
	pruned.Children = []*batch.Vector{prune(v.Children[path[0]], path[1:])}
	return &pruned
}

// strip is a few whole rows of one leaf, as values with definition and repetition levels. Pages are made of whole
// strips.
type strip struct {
	rows, entries int // an entry is a value, a NULL or an empty list

	// By entry. Both are nil in a flat column with no NULLs.
	definitions, repetitions []uint16

	values *batch.Vector // those that are not NULL
}

// shredder turns vectors into strips, which are valid until its scratch is reset.
type shredder struct {
	ctx     context.Context
	scratch batch.Scratch

	definitions, repetitions []uint16
	present                  []int32 // the leaf's rows that have a value
}

// strip shreds a pruned vector. If the context ends, it may leave entries out.
func (s *shredder) strip(v *batch.Vector) (strip, error) {
	if len(v.Children) == 0 && v.NullCount() == 0 {
		return strip{rows: v.Len, entries: v.Len, values: v}, nil
	}
	s.definitions, s.repetitions, s.present = s.definitions[:0], s.repetitions[:0], s.present[:0]
	if len(v.Children) == 0 {
		s.shredFlat(v)
	} else {
		for row := range v.Len {
			s.shred(v, row, 0, 0, 0)
		}
	}
	leaf := *v
	for len(leaf.Children) > 0 {
		leaf = *leaf.Children[0]
	}
	leaf.Validity = mem.Span{}
	values, err := batch.Gather(&s.scratch, &leaf, s.present)
	return strip{v.Len, len(s.definitions), s.keep(s.definitions), s.keep(s.repetitions), values}, err
}

func (s *shredder) keep(levels []uint16) []uint16 {
	return append(batch.Temporary[uint16](&s.scratch, len(levels))[:0], levels...)
}

func (s *shredder) shredFlat(v *batch.Vector) {
	definitions, present := slices.Grow(s.definitions, v.Len)[:v.Len], slices.Grow(s.present, v.Len)[:v.Len]
	bitmap, count := v.Validity.Bytes(), 0
	for row := range definitions {
		valid := batch.Bit(bitmap, row+v.ValidityOffset)
		definitions[row], present[count] = uint16(valid), int32(row)
		count += int(valid)
	}
	s.definitions, s.present = definitions, present[:count]
}

// shred adds the entries of one row of v, which lies inside that many lists.
func (s *shredder) shred(v *batch.Vector, row int, definition, repetition, lists uint16) {
	switch {
	case v.IsNull(row):
	case len(v.Children) == 0:
		s.present, definition = append(s.present, int32(row)), definition+1
	case v.Storage == types.Record:
		s.shred(v.Children[0], row, definition+1, repetition, lists)
		return
	case v.Positions()[row] == v.Positions()[row+1]:
		definition++
	default:
		// Each optional level counts itself. A map's entries and keys are not optional.
		if definition += 2; v.Type.ID == types.MapID {
			if definition--; v.Children[0].Type.Fields[0].Name == "key" {
				definition--
			}
		}
		for item := v.Positions()[row]; item < v.Positions()[row+1]; item++ {
			if item%rowsBetweenPolls == 0 && s.ctx.Err() != nil {
				return
			}
			s.shred(v.Children[0], int(item), definition, repetition, lists+1)
			repetition = lists + 1
		}
		return
	}
	s.definitions, s.repetitions = append(s.definitions, definition), append(s.repetitions, repetition)
}
