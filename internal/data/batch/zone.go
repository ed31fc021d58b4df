package batch

import (
	"slices"

	"github.com/gsql/gsql/internal/data/zone"
)

// ShownIn is a view of the vector whose types, at every depth, are shown in a zone. It shares the vector's references.
func (v *Vector) ShownIn(z *zone.Zone) *Vector {
	if !v.Type.HoldsZoned() {
		return v
	}
	view := *v
	view.Type, view.Children = v.Type.ShownIn(z), slices.Clone(v.Children)
	for i, child := range view.Children {
		view.Children[i] = child.ShownIn(z)
	}
	return &view
}
