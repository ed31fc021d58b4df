package cells

import (
	"context"
	"errors"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

// EachBad visits, in order, every row that cannot be read. Try reads a run of at most so many rows, and fails with the
// first such one.
func EachBad(rows, most int, try func(start, end int) error, visit func(*BadCell) error) error {
	const fewest = 8 // after a bad row only a few are tried at once, so that many bad ones take linear time
	for start, count := 0, most; start < rows; {
		end := min(start+count, rows)
		err := try(start, end)
		if bad, ok := errors.AsType[*BadCell](err); ok {
			bad.Row += start
			start, count, err = bad.Row+1, fewest, visit(bad)
		} else {
			start, count = end, min(2*count, most)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// EachBadCell visits, in order, every cell that Column cannot read.
func EachBadCell(ctx context.Context, pool *mem.Pool, t types.Type, spelling Spelling, all *Cells, visit func(*BadCell) error) error {
	return EachBad(all.Len, all.Len, func(start, end int) error {
		read, err := Column(ctx, pool, t, spelling, all.slice(start, end))
		read.Release()
		return err
	}, visit)
}

// Plain is the Spelling of a column in which nothing but the options departs from what CAST reads.
func (o *Options) Plain() Spelling {
	_, spelling := Evidence{}.Resolve(o, Custom{})
	return spelling
}

// AllLocal reports whether the cells are dates, times or numbers, as the type is, in some spelling that only the whole
// column can settle.
func (o *Options) AllLocal(t types.Type, cells *Cells) bool {
	var e Evidence
	e.Add(o, cells)
	return !e.Plain() && (t.IsNumeric() && e.allows(asPoint|asComma) || t.IsTemporal() && e.allows(asMoment|asTime))
}
