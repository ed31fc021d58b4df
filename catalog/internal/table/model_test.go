package table

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/batch/batchtest"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/change"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

var (
	seeds     = flag.Uint64("seeds", 4, "how many seeds the model test tries")
	firstSeed = flag.Uint64("first-seed", 0, "the first of them")
)

// The model's table has a primary key, a nullable unique string, a string that repeats, and a column of any type.
const (
	numberColumn = iota
	nameColumn
	tagColumn
	anyColumn
	modelColumns
)

type modelRow struct {
	id     int64
	values *[modelColumns]value.Value
}

// version is a table beside the list of rows that it should have.
type version struct {
	table  *Table
	rows   []modelRow
	nextID int64

	// For a transaction.
	firstNew int64
	commits  int            // that it has seen
	touched  map[int64]bool // the ids that it updated or deleted
	altered  bool
}

type model struct {
	*rig
	newest    version
	commits   []version
	open      []*version
	ascending bool // new keys mostly are
	lastKey   int64
	outcomes  map[string]int
}

func TestRandomTransactionsMatchAModel(t *testing.T) {
	outcomes := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m := &model{rig: newRig(t, seed, []int64{64 << 20, 4 << 20}[seed%2], seed%2 == 1), ascending: seed%4 < 2, outcomes: outcomes}
			m.newest.table = New(&schema.Definition{
				Name: "t", Keys: []schema.Key{{Ordinals: []int{numberColumn}, Primary: true}, {Ordinals: []int{nameColumn}}},
				Columns: []schema.Column{
					{Name: "number", Type: types.BigInt, NotNull: true}, {Name: "name", Type: types.Varchar},
					{Name: "tag", Type: types.Varchar}, {Name: "any", Type: m.anyType()},
				},
			}, m.storage)
			for step := 0; step < 100 && !t.Failed(); step++ {
				m.step()
			}
			m.closeAll()
			m.check(&m.newest, true)
			m.newest.table.Release()
		})
	}
	for _, outcome := range []string{"replayed", "conflict", "refused", "reopened", "found", "starved"} {
		if outcomes[outcome] == 0 && *seeds > 1 {
			t.Errorf("nothing was %s: %v", outcome, outcomes)
		}
	}
}

func (m *model) anyType() types.Type { return batchtest.Types[m.random.IntN(len(batchtest.Types))] }

func (m *model) step() {
	if len(m.open) == 0 || len(m.open) < 3 && m.random.IntN(6) == 0 {
		begun := m.newest
		begun.firstNew, begun.commits, begun.touched, begun.altered = begun.nextID, len(m.commits), map[int64]bool{}, false
		begun.table.Retain()
		m.open = append(m.open, &begun)
	}
	at := m.random.IntN(len(m.open))
	switch v, choice := m.open[at], m.random.IntN(100); {
	case choice < 60:
		m.change(v)
		m.check(v, m.random.IntN(5) == 0)
	case choice < 90:
		m.open = slices.Delete(m.open, at, at+1)
		m.commit(v)
	case choice < 92:
		m.replaceColumn(v)
	case choice < 95:
		m.starve(func() (*Table, error) { return v.table.Compact(m.Context(), m.Resources) })
		next, err := v.table.Compact(m.Context(), m.Resources)
		m.must(err)
		v.table.Release()
		v.table = next
	default:
		if m.closeAll(); m.storage != nil {
			m.newest.table = m.reopen(m.newest.table)
			m.outcomes["reopened"]++
		}
		m.check(&m.newest, true)
	}
}

func (m *model) closeAll() {
	for _, v := range m.open {
		v.table.Release()
	}
	m.open = nil
}

// size is mostly small, and now and then passes the limits of patches, of inline rows and of a buffer.
func (m *model) size() int {
	return 1 + m.random.IntN([]int{1, 1, 1, 4, 40, 400, 4000}[m.random.IntN(7)])
}

func (m *model) newRows(v *version, count int) [][modelColumns]value.Value {
	rows, tags := make([][modelColumns]value.Value, count), 3+m.random.IntN(40)
	for i, any := range batchtest.Values(m.random, v.table.fields[anyColumn].Type, count) {
		m.lastKey++
		key := m.lastKey
		if !m.ascending {
			key = int64(mix(uint64(key)) >> 20)
		}
		rows[i] = [...]value.Value{value.Int(types.BigInt, key), value.Varchar(fmt.Sprint("a name for ", key)), value.Varchar(fmt.Sprint(m.random.IntN(tags))), any}
		if m.random.IntN(20) == 0 {
			rows[i][nameColumn+m.random.IntN(2)] = value.Null(types.Varchar)
		}
	}
	// Repeat a key that this or another transaction has.
	if from := m.open[m.random.IntN(len(m.open))].rows; len(from) > 0 && m.random.IntN(6) == 0 {
		key := m.random.IntN(2)
		rows[m.random.IntN(count)][key] = from[len(from)-1-m.random.IntN(min(len(from), m.size()))].values[key]
	}
	return rows
}

// change makes one random statement, on the table and on the model.
func (m *model) change(v *version) {
	changes := change.Stream{Action: change.Action(m.random.IntN(4))}
	if len(v.rows) < 3000 && m.random.IntN(2) == 0 || len(v.rows) == 0 {
		changes.Action = change.Insert
	}
	for _, ordinal := range m.random.Perm(modelColumns)[:1+m.random.IntN(2)] {
		if ordinal != numberColumn || !m.ascending || m.random.IntN(4) == 0 {
			changes.Updated = append(changes.Updated, ordinal)
		}
	}
	after, touched := slices.Clone(v.rows), map[int64]bool{}
	var want change.Counts
	var stream [][]value.Value
	start, scattered := m.random.IntN(len(v.rows)+1), m.random.IntN(2) == 0
	for i, values := range m.newRows(v, m.size()) {
		action, at := changes.Action, 0
		if action == change.Mixed {
			action = change.Action(m.random.IntN(3))
		}
		id := value.Null(types.BigInt)
		if action != change.Insert {
			if at = (start + i) % len(v.rows); scattered {
				at = m.random.IntN(len(v.rows))
			}
			id = value.Int(types.BigInt, v.rows[at].id)
		}
		stream = append(stream, streamRow(changes, action, id, values[:]))
		switch {
		case action == change.Insert:
			after = append(after, modelRow{v.nextID + want.Inserted, &values})
			want.Inserted++
		case touched[v.rows[at].id]:
		case action == change.Delete:
			after[at].values, touched[v.rows[at].id] = nil, true
			want.Deleted++
		default:
			after[at].values, touched[v.rows[at].id] = new(*after[at].values), true
			for _, ordinal := range changes.Updated {
				after[at].values[ordinal] = values[ordinal]
			}
			want.Updated++
		}
	}
	after = slices.DeleteFunc(after, func(row modelRow) bool { return row.values == nil })
	m.starve(func() (*Table, error) {
		changes.Rows = m.stream(stream)
		next, _, err := v.table.Apply(m.Context(), m.Resources, changes)
		return next, err
	})
	changes.Rows = m.stream(stream)
	next, counts, err := v.table.Apply(m.Context(), m.Resources, changes)
	if repeatsKey(after) {
		if m.outcomes["refused"]++; !sqlerr.Is(err, sqlerr.Constraint) {
			m.Fatalf("a key repeats, but the error is %v", err)
		}
		return
	}
	if m.must(err); counts != want {
		m.Fatalf("counted %+v, want %+v", counts, want)
	}
	v.table.Release()
	v.table, v.rows, v.nextID = next, after, v.nextID+want.Inserted
	maps.Copy(v.touched, touched)
}

// starve sometimes tries a write with too little memory. Later steps find what that damaged, and the rig what it leaked.
func (m *model) starve(write func() (*Table, error)) {
	if m.random.IntN(3) > 0 {
		return
	}
	defer m.Pool.SetLimit(m.Pool.Limit())
	m.Pool.SetLimit(m.Pool.Used() + 1 + m.random.Int64N(1<<(8+m.random.IntN(12))))
	switch next, err := write(); {
	case err == nil:
		next.Release()
	case sqlerr.Is(err, sqlerr.Resource):
		m.outcomes["starved"]++
	case !sqlerr.Is(err, sqlerr.Constraint) && !sqlerr.Is(err, sqlerr.Conflict):
		m.Fatal(err)
	}
}

func streamRow(changes change.Stream, action change.Action, id value.Value, values []value.Value) []value.Value {
	switch changes.Action {
	case change.Insert:
		return values
	case change.Mixed:
		return append([]value.Value{value.Int(types.TinyInt, int64(action)), id}, values...)
	}
	row := []value.Value{id}
	for i := 0; i < len(changes.Updated) && action == change.Update; i++ {
		row = append(row, values[changes.Updated[i]])
	}
	return row
}

// stream cuts rows into batches of any encoding.
func (m *model) stream(rows [][]value.Value) backend.Stream {
	var batches []*batch.Batch
	for part := range slices.Chunk(rows, 1+m.random.IntN(1500)) {
		made := &batch.Batch{Rows: len(part)}
		for column := range part[0] {
			values := make([]value.Value, len(part))
			for i, row := range part {
				values[i] = row[column]
			}
			made.Columns = append(made.Columns, batchtest.Vector(m.random, values[0].Type, values))
		}
		batches = append(batches, made)
	}
	return backend.Replay(batches)
}

func repeatsKey(rows []modelRow) bool {
	numbers, names := make(map[int64]bool, len(rows)), make(map[string]bool, len(rows))
	for _, row := range rows {
		number, name := row.values[numberColumn].Int.Int64(), &row.values[nameColumn]
		if numbers[number] || !name.Null && names[name.Str] {
			return true
		}
		numbers[number], names[name.Str] = true, true
	}
	return false
}

func (m *model) replaceColumn(v *version) {
	definition := v.table.definition.Clone()
	definition.Columns[anyColumn].Type = m.anyType()
	var stream [][]value.Value
	v.rows = slices.Clone(v.rows)
	for i, each := range batchtest.Values(m.random, definition.Columns[anyColumn].Type, len(v.rows)) {
		v.rows[i].values = new(*v.rows[i].values)
		v.rows[i].values[anyColumn], stream = each, append(stream, []value.Value{each})
	}
	alter := func() (*Table, error) {
		return v.table.Alter(m.Context(), m.Resources, &definition, []int{numberColumn, nameColumn, tagColumn, -1}, m.stream(stream))
	}
	m.starve(alter)
	next, err := alter()
	m.must(err)
	v.table.Release()
	v.table, v.altered = next, true
}

func (m *model) commit(v *version) {
	defer v.table.Release()
	after, conflicts := m.merge(v)
	m.starve(func() (*Table, error) { return v.table.Commit(m.Context(), m.Resources, m.newest.table) })
	next, err := v.table.Commit(m.Context(), m.Resources, m.newest.table)
	if conflicts {
		if m.outcomes["conflict"]++; !sqlerr.Is(err, sqlerr.Conflict) {
			m.Fatalf("there is a conflict, but the error is %v", err)
		}
		return
	}
	if m.must(err); m.random.IntN(10) == 0 { // as when the catalog cannot be written
		next.Release()
		return
	}
	if m.storage != nil {
		m.record(m.newest.table, next)
	}
	m.newest.table.Release()
	after.table = next
	m.newest, m.commits = after, append(m.commits, *v)
	m.check(&m.newest, m.random.IntN(5) == 0)
}

// merge is what the newest version should become.
func (m *model) merge(v *version) (after version, conflicts bool) {
	if v.commits == len(m.commits) {
		return *v, false
	}
	if len(v.touched) == 0 && v.nextID == v.firstNew && !v.altered {
		return m.newest, false
	}
	for _, other := range m.commits[v.commits:] {
		conflicts = conflicts || other.altered || v.altered
		for id := range v.touched {
			conflicts = conflicts || id < min(v.firstNew, other.firstNew) && other.touched[id]
		}
	}
	mine := map[int64]modelRow{}
	for _, row := range v.rows {
		mine[row.id] = row
	}
	for _, row := range m.newest.rows {
		if row.id < v.firstNew && v.touched[row.id] {
			row = mine[row.id]
		}
		if row.values != nil {
			after.rows = append(after.rows, row)
		}
	}
	after.nextID = m.newest.nextID
	for _, row := range v.rows {
		if row.id >= v.firstNew {
			after.rows, after.nextID = append(after.rows, modelRow{after.nextID, row.values}), after.nextID+1
		}
	}
	m.outcomes["replayed"]++
	return after, conflicts || repeatsKey(after.rows)
}
