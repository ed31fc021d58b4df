package hostcache

import (
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/plan"
)

// Pick is plan.Block's Column, given all of the block's rows. It may change v's header. Whatever it takes from the pool
// goes through hold, for the caller to release when the block ends.
func Pick(request *plan.BlockRequest, v *batch.Vector, rows []int32, hold func(*batch.Vector, error) (*batch.Vector, error)) (*batch.Vector, error) {
	switch {
	case rows == nil:
		return v, nil
	case request.Scratch == nil || v.Storage.Width() == 0:
		return hold(batch.Gather(request.Memory, v, rows))
	case v.Nullable():
		return batch.Gather(request.Scratch, v, rows)
	}
	return v, batch.KeepRows(request.Scratch, v, rows)
}
