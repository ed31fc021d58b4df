package engine

import (
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/statement"
)

// compute runs a query whose few rows the binder needs, such as the values of a PIVOT's key.
func (t *task) compute(query *plan.Query) (rows [][]value.Value, err error) {
	if t.snapshot.ReadsPipe() {
		if err := t.snapshot.Confirm(); err != nil {
			return nil, err
		}
	}
	stream, _, err := (&Cursor{task: t}).prepare(&statement.Query{Query: query}, false, false)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	for {
		next, err := stream.Next()
		if next == nil {
			return rows, err
		}
		for i := range next.Rows {
			row := make([]value.Value, len(next.Columns))
			for j, column := range next.Columns {
				row[j] = column.Value(i)
			}
			rows = append(rows, row)
		}
		next.Release()
	}
}
