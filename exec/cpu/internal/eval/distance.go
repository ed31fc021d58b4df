package eval

import (
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
)

// sumOfPairs adds up the products of two lists' elements, or the squares of their differences.
func sumOfPairs(ofDifferences bool) kernel {
	return func(c *call) {
		if c.args[0].Type.Element().ID == types.FloatID {
			sumPairs[float32](c, ofDifferences)
		} else {
			sumPairs[float64](c, ofDifferences)
		}
	}
}

func sumPairs[T float](c *call, ofDifferences bool) {
	elements := func(list *column, row int32) []T {
		items, start, end := list.Children[0], int(list.Positions()[row]), int(list.Positions()[row+1])
		if items.Nullable() && items.Slice(start, end).NullCount() > 0 {
			c.fail(int(row), "a NULL element")
		}
		return batch.Values[T](items)[start:end]
	}
	out := c.outDoubles()
	for _, row := range c.live() {
		a, b, total := elements(c.args[0], row), elements(c.args[1], row), 0.0
		if len(a) != len(b) {
			c.fail(int(row), "lists of different lengths")
			continue
		}
		for i := range a {
			x, y := float64(a[i]), float64(b[i])
			if ofDifferences {
				x, y = x-y, x-y
			}
			total += float64(x * y) // the conversion forbids a fused multiply-add, which only some processors have
		}
		out[row] = total
	}
}
