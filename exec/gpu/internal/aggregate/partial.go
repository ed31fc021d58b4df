package aggregate

import (
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/pipeline"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/sqlerr"
)

const (
	bitsPerTerm      = 52
	greatestExponent = 1023
)

// RunPartial aggregates one piece of a larger input. Adding up all pieces' counts and sums, and taking
// the extremes of their extremes, gives the exact result. To that end a float sum is not rounded: a
// group comes once in each batch, and its terms there add up to the sum. The node has no SumError.
func RunPartial(q *device.Queue, input *pipeline.Pipeline, node *plan.Aggregate) ([]*batch.Batch, error) {
	results, _, err := run(q, input, node, true)
	return results, err
}

// errPartOverflows is no Data error, since the whole sum may still fit.
func errPartOverflows() error {
	return sqlerr.New(sqlerr.Resource, "a sum is too large for the GPU to add in pieces")
}

// furtherTerm says which term of which column an added output is.
type furtherTerm struct{ column, term int }

func withFurtherTerms(outputs []output, rowBits int) ([]output, []furtherTerm, error) {
	var further []furtherTerm
	for column, out := range outputs {
		if out.layout.kind != outputFloatSum {
			continue
		}
		width := int(out.layout.limbs*out.layout.limbBits) + rowBits
		if int(out.layout.base.Int64())+width > greatestExponent {
			return nil, nil, errPartOverflows()
		}
		for term := 1; term*bitsPerTerm < width; term++ {
			out.layout.term = int64(term)
			outputs, further = append(outputs, out), append(further, furtherTerm{column, term})
		}
	}
	return outputs, further, nil
}

// stackTerms moves the further terms from the last columns into batches of their own, in which every
// other aggregate is NULL.
func stackTerms(q *device.Queue, wide *batch.Batch, keys int, further []furtherTerm) []*batch.Batch {
	width := len(wide.Columns) - len(further)
	stacked := []*batch.Batch{{Rows: wide.Rows, Columns: wide.Columns[:width]}}
	for i, each := range further {
		if each.term == len(stacked) {
			blank := &batch.Batch{Rows: wide.Rows, Columns: wide.Columns[:keys:keys]}
			for _, column := range wide.Columns[keys:width] {
				blank.Columns = append(blank.Columns, columns.Nulls(q, column.Type, wide.Rows))
			}
			stacked = append(stacked, blank)
		}
		stacked[each.term].Columns[each.column] = wide.Columns[width+i]
	}
	return stacked
}
