package columns

import (
	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
)

// Unnest repeats each row once per element of its longest list, among the columns at those
// positions, and appends an element of each list, or NULL past its end. It waits.
func Unnest(q *device.Queue, b *batch.Batch, lists []int) *batch.Batch {
	return UnnestBeside(q, b, b.Select(lists).Columns)
}

// UnnestBeside is Unnest for lists that need not be among the repeated columns, where a long list
// would be copied once for each of its elements.
func UnnestBeside(q *device.Queue, repeated *batch.Batch, lists []*batch.Vector) *batch.Batch {
	scratch := q.Scope()
	defer scratch.Close()
	longest := scratch.Zeroed(4 * repeated.Rows)
	for _, list := range lists {
		abi.RaiseToListLengths.LaunchOver(q, repeated.Rows, abi.LongestParams{List: listOf(list), Rows: repeated.Rows, Longest: longest.Address()})
	}
	firstOut, total := Offsets(scratch, longest, repeated.Rows)
	rows := FitRows(q, total)
	parents := ranges{count: repeated.Rows, offsets: firstOut}.number(scratch, rows)
	out := &batch.Batch{Rows: rows, Columns: Gather(q, repeated.Columns, parents, rows, false)}
	elements := scratch.Alloc(4 * rows)
	for _, list := range lists {
		abi.FindListElements.LaunchOver(q, rows,
			abi.ElementParams{List: listOf(list), Count: rows, Parents: parents.Address(), FirstOut: firstOut.Address(), Elements: elements.Address()})
		out.Columns = append(out.Columns, Gather(q, list.Children, elements, rows, len(lists) > 1)...)
	}
	return out
}

func listOf(v *batch.Vector) abi.List {
	return abi.List{Offsets: v.Offsets.Address(), Validity: ValidityOf(v)}
}
