package batch

import (
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

// LabelsOf views an ENUM's labels as a host vector. As a dictionary, it turns the type's values into their text.
func LabelsOf(enum types.Type) *Vector {
	text, offsets := enum.Labels().Packed()
	return &Vector{Type: types.Varchar, Storage: types.Bytes, Len: len(offsets) - 1, Values: mem.Of(text), Offsets: mem.Of(offsets)}
}
