package worker

import (
	"context"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/gsql/gsql/tests/bench/internal/answer"
)

// measureStreamed adds up a large result in one untimed run, since that takes longer than the download.
// The timed runs count its rows.
func (e *gsqlEngine) measureStreamed(task Task, outcome *Outcome) error {
	var sums []decimal128.Num
	err := e.bounded(func(ctx context.Context) error {
		_, err := e.read(ctx, task.Query, func(record arrow.RecordBatch) {
			if sums == nil {
				sums = make([]decimal128.Num, record.NumCols())
			}
			for i, column := range record.Columns() {
				for _, value := range column.(*array.Int64).Int64Values() {
					sums[i] = sums[i].Add(decimal128.FromI64(value))
				}
			}
		})
		return err
	})
	if err != nil {
		return err
	}
	return e.repeat(task, outcome, e.Runs, func(ctx context.Context) ([]answer.Row, time.Duration, error) {
		var count int64
		elapsed, err := e.read(ctx, task.Query, func(record arrow.RecordBatch) { count += record.NumRows() })
		row := answer.Row{answer.Text(count)}
		for _, sum := range sums {
			row = append(row, answer.Text(sum.BigInt()))
		}
		return []answer.Row{row}, elapsed, err
	})
}
