package table

import (
	"slices"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/batch/batchtest"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
)

// check looks a few keys up. If it is thorough it also scans most columns, which computes their chunks.
func (m *model) check(v *version, thorough bool) {
	if rows, _ := v.table.Rows(); rows != int64(len(v.rows)) {
		m.Fatalf("%d rows, want %d", rows, len(v.rows))
	}
	m.checkLookup(v)
	for ordinal := 0; ordinal <= modelColumns && thorough; ordinal++ {
		if m.random.IntN(4) > 0 {
			m.checkColumn(v, ordinal)
		}
	}
}

func (row modelRow) value(ordinal int) value.Value {
	if ordinal == modelColumns {
		return value.Int(types.BigInt, row.id)
	}
	return row.values[ordinal]
}

func (m *model) checkColumn(v *version, ordinal int) {
	want := make([]value.Value, len(v.rows))
	for i, row := range v.rows {
		want[i] = row.value(ordinal)
	}
	stats, segments := v.table.Stats(ordinal), v.table.Segments()
	var got []value.Value
	m.scan(v.table, []int{ordinal}, nil, func(rows *batch.Batch) {
		if got = append(got, batchtest.Read(rows.Columns[0])...); stats.Dictionary {
			if entries, err := segments.Dictionary(ordinal); err != nil || rows.Columns[0].Dict != entries || !entries.Ascending {
				m.Fatalf("column %d lacks its one dictionary: %v", ordinal, err)
			}
		}
	})
	if !batchtest.Equal(got, want) {
		m.Fatalf("column %d, of type %s, is wrong", ordinal, v.table.fields[ordinal].Type)
	}
	m.checkStats(&stats, want)
	for _, segment := range segments.List {
		m.checkStats(segment.Chunk(ordinal).Stats(), want[:segment.Rows()])
		want = want[segment.Rows():]
	}
}

// checkLookup looks for keys that this version or the newest has.
func (m *model) checkLookup(v *version) {
	key, ordinal := m.random.IntN(2), m.random.IntN(modelColumns+1)
	var among, want []value.Value
	for _, rows := range [][]modelRow{v.rows, v.rows, m.newest.rows} {
		if len(rows) > 0 {
			among = append(among, rows[m.random.IntN(len(rows))].values[key])
		}
	}
	if among = slices.DeleteFunc(among, func(each value.Value) bool { return each.Null }); len(among) == 0 {
		return
	}
	slices.SortFunc(among, value.Compare)
	for _, row := range v.rows {
		if _, found := slices.BinarySearchFunc(among, row.values[key], value.Compare); found {
			want = append(want, row.value(ordinal))
		}
	}
	m.outcomes["found"] += len(want)
	if got := m.column(v.table, ordinal, plan.Hint{Ordinal: key, Compare: function.GreaterEqual, Value: among[0], Among: among}); !batchtest.Equal(got, want) {
		m.Fatalf("looking for %v in column %d gave %v, want %v", among, key, got, want)
	}
}
