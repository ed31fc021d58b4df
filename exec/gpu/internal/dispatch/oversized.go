package dispatch

import (
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// isOversized reports a host column whose dictionary would crowd out the work. A dictionary cannot come in pieces, so
// such a column is streamed as plain strings.
func (w *walker) isOversized(v *batch.Vector) bool {
	return v.Dict != nil && v.Dict.Size() > max(w.room, largeDictionaryBytes)
}

// uploadWeight is the weight that host rows will have on the device.
func (w *walker) uploadWeight(rows *batch.Batch) int64 {
	total := weight(rows)
	for _, v := range rows.Columns {
		if w.isOversized(v) {
			total += v.RoughVariableBytes()
		}
	}
	return total
}

// withoutOversized decodes on all cores. The caller releases the result, even with an error.
func (w *walker) withoutOversized(batches []*batch.Batch) ([]*batch.Batch, error) {
	decoded := make([]*batch.Batch, len(batches))
	var workers errgroup.Group
	workers.SetLimit(max(w.run.Settings.Threads, 1))
	for i, rows := range batches {
		decoded[i] = (&batch.Batch{Rows: rows.Rows, Columns: slices.Clone(rows.Columns)}).Retain()
		workers.Go(func() (err error) {
			defer sqlerr.Recover(&err)
			for c, v := range rows.Columns {
				if !w.isOversized(v) {
					continue
				}
				plain, err := batch.Plain(w.run.Memory, v)
				if err != nil {
					return err
				}
				v.Release()
				decoded[i].Columns[c] = plain
			}
			return nil
		})
	}
	return decoded, workers.Wait()
}
