package codegen

import (
	"bytes"
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

// labels passes an ENUM's labels as data, laid out as kernels/enum.cuh says.
func (c *call) labels(enum types.Type) string {
	labels := enum.Labels()
	text, offsets := labels.Packed()
	words := append([]int64{int64(labels.Len())}, offsets...)
	for position := range labels.Len() {
		words = append(words, int64(position))
	}
	slices.SortFunc(words[1+len(offsets):], func(a, b int64) int { return bytes.Compare(labels.At(int(a)), labels.At(int(b))) })
	return c.pooled("i64", append(mem.Of(words).Bytes(), text...))
}
