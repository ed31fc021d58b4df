package worker

import (
	"context"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/gsql/gsql/tests/bench/internal/answer"
)

// measureStreamed counts a large result's rows in the timed runs. One more run adds up its columns,
// which takes longer than the download.
func (e *gsqlEngine) measureStreamed(task Task, outcome *Outcome) error {
	err := e.repeat(task, outcome, e.Runs, func(ctx context.Context) ([]answer.Row, time.Duration, error) {
		var count int64
		elapsed, err := e.read(ctx, task.Query, outcome, func(record arrow.RecordBatch) { count += record.NumRows() })
		return []answer.Row{{answer.Text(count)}}, elapsed, err
	})
	if err != nil {
		return err
	}
	var sums []decimal128.Num
	err = e.bounded(func(ctx context.Context) error {
		_, err := e.read(ctx, task.Query, &Outcome{}, func(record arrow.RecordBatch) {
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
	for _, rows := range outcome.Answers {
		for _, sum := range sums {
			rows[0] = append(rows[0], answer.Text(sum.BigInt()))
		}
	}
	return err
}
