package table

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

const (
	// checkedRowBytes is the most that a row takes while its key is checked: its id, its hash and its slots.
	checkedRowBytes = 40

	mostCheckedRows = 1 << 26
)

// checkKey makes sure that no row repeats the key of a suspect. The sets ascend, and the other rows are known not to
// repeat each other. It takes as many suspects at a time as memory allows. The draft must not change afterwards.
func (d *draft) checkKey(key schema.Key, suspects []*rowSet) error {
	if len(suspects) == 0 || slices.ContainsFunc(key.Ordinals, func(ordinal int) bool { return d.combined(ordinal).Unique }) {
		return nil
	}
	var left []selection
	for _, rows := range suspects {
		for position, common := range d.overlapping(rows) {
			left = append(left, selection{d.segments[position], common})
		}
	}
	room := min((d.pool.Limit()-d.pool.Used())/2/checkedRowBytes, mostCheckedRows)
	for len(left) > 0 {
		count, rows := 1, left[0].rows.count
		for ; count < len(left) && int64(rows+left[count].rows.count) <= room; count++ {
			rows += left[count].rows.count
		}
		err := d.checkRound(key, left, count, rows)
		if sqlerr.Is(err, sqlerr.Constraint) && d.threads > 1 && rows > 1 { // which repeat was found depended on timing
			alone := *d
			alone.threads = 1
			err = alone.checkRound(key, left, count, rows)
		}
		if err != nil {
			return err
		}
		left = left[count:]
	}
	return nil
}

// checkRound holds the first count of the suspects, which have that many rows, against each other and against the
// table. It leaves out the segments of which every row is among the suspects, since the later ones have their own round.
func (d *draft) checkRound(key schema.Key, suspects []selection, count, rows int) error {
	p, err := newProbe(d.pool, key.Ordinals, rows)
	if err != nil {
		return err
	}
	defer p.release()
	idSpan, err := d.pool.Alloc(8 * rows)
	if err != nil {
		return err
	}
	defer idSpan.Release()
	ids, starts := mem.View[int64](idSpan), make([]int, count+1)
	for i, each := range suspects[:count] {
		starts[i+1] = starts[i] + each.rows.count
	}
	err = d.each(count, rows, func(i int) error {
		keys, err := d.batch(suspects[i].segment, key.Ordinals, suspects[i].rows)
		if err != nil {
			return err
		}
		defer keys.Release()
		listIDs(ids[starts[i]:starts[i+1]], suspects[i].rows)
		return p.add(starts[i], keys, func(a, b int) error { return d.compareKeys(key, ids[a], ids[b]) })
	})
	if err != nil {
		return err
	}
	if p.values == nil {
		p.hints = d.rangeOf(key.Ordinals, suspects[:count])
	} else {
		p.hints = p.listValues(d.Table)
	}
	whole := map[*segment]bool{}
	for _, each := range suspects {
		whole[each.segment] = each.rows.count == each.segment.rows.count
	}
	others := slices.DeleteFunc(d.unskipped(p.hints), func(s *segment) bool { return whole[s] })
	return d.search(p, others, func(m match) error { return d.compareKeys(key, ids[m.probe], m.id) })
}

// rangeOf gives hints that the selected rows satisfy, if they have no NULL.
func (d *draft) rangeOf(ordinals []int, selected []selection) (hints []plan.Hint) {
	for _, ordinal := range ordinals {
		var total plan.Stats
		for _, each := range selected {
			total.Widen(each.segment.chunks[ordinal].Stats())
		}
		if total.HasRange && d.comparesPlainly(ordinal) {
			hints = append(hints,
				plan.Hint{Ordinal: ordinal, Compare: function.GreaterEqual, Value: total.Min},
				plan.Hint{Ordinal: ordinal, Compare: function.LessEqual, Value: total.Max})
		}
	}
	return hints
}

// compareKeys fails if two rows, whose keys have the same hash, have the same key.
func (d *draft) compareKeys(key schema.Key, a, b int64) error {
	if a == b {
		return nil
	}
	var parts []string
	for _, ordinal := range key.Ordinals {
		var both [2]value.Value
		for i, id := range []int64{min(a, b), max(a, b)} {
			v, err := d.column(d.segments[d.locate(id)], ordinal, rowRange(id, id+1))
			if err != nil {
				return err
			}
			both[i] = v.Value(0)
			v.Release()
		}
		parts = append(parts, d.fields[ordinal].Name+": "+text.Format(both[1]))
		if key.ZerosEqual {
			dropZeroSigns(&both[0])
			dropZeroSigns(&both[1])
		}
		if value.Compare(both[0], both[1]) != 0 {
			return nil
		}
	}
	constraint := "unique"
	if key.Primary {
		constraint = "primary key"
	}
	return sqlerr.New(sqlerr.Constraint, "duplicate key %q violates the %s constraint of %s", strings.Join(parts, ", "), constraint, d.Name())
}

func dropZeroSigns(v *value.Value) {
	v.Float = unsignedZero(v.Float)
	for i := range v.Children {
		dropZeroSigns(&v.Children[i])
	}
}

func unsignedZero(x float64) float64 {
	if x == 0 {
		return 0
	}
	return x
}
