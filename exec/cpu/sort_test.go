package cpu

import (
	"slices"
	"testing"

	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/types"
)

func TestSort(t *testing.T) {
	trials(t, 80, func(t *trial) {
		count, data := oneOf(t, 0, 1, 15, 200, 700), &table{}
		for range 1 + t.random.IntN(4) {
			if t.random.IntN(3) == 0 {
				data.add(types.BigInt, t.integers(count, 3))
			} else {
				data.add(t.anyValues(count))
			}
		}
		data.add(types.BigInt, serial(count))
		scan, rows := t.scan(data)
		by := t.sortKeys(scan.Columns[:len(scan.Columns)-t.random.IntN(2)])
		split := 1 + t.random.IntN(len(by))
		node := &plan.Sort{Input: scan, Keys: by[:split], TieBreak: by[split:], Limit: oneOf[int64](t, 0, 0, 1, 7, 100)}
		slices.SortStableFunc(rows, compareBy(scan.Columns, by))
		if node.Limit > 0 {
			rows = rows[:min(len(rows), int(node.Limit))]
		}
		t.expect(node, rows, true, false)
	})
}
