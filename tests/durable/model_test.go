package durable

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gsql/gsql"
)

// The model is snapshot isolation at its plainest: a transaction copies everything, and COMMIT compares rows one by one.

type modelRow struct{ id, version, k, v int }

// modelTable is never changed in place. Its definition is a number that no other has.
type modelTable struct {
	definition int
	rows       []modelRow
}

type modelDatabase map[string]*modelTable

type modelConnection struct {
	*gsql.Conn
	base, own modelDatabase // nil outside a transaction
	aborted   bool
}

type model struct {
	*testing.T
	*rand.Rand
	path        string
	engine      *gsql.Engine
	committed   modelDatabase
	connections [4]*modelConnection
	serial      int
	conflicts   int
}

func (m *model) next() int {
	m.serial++
	return m.serial
}

func (m *model) reopen() {
	if m.engine != nil {
		check(m, m.engine.Close())
	}
	m.engine = open(m, m.path)
	for i := range m.connections {
		conn, err := m.engine.Connect()
		check(m, err)
		m.connections[i] = &modelConnection{Conn: conn}
	}
}

func hasDuplicates(rows []modelRow) bool {
	keys := map[int]bool{}
	for _, row := range rows {
		keys[row.k] = true
	}
	return len(keys) < len(rows)
}

func byID(rows []modelRow) map[int]modelRow {
	found := make(map[int]modelRow, len(rows))
	for _, row := range rows {
		found[row.id] = row
	}
	return found
}

// merge carries the changes from base to own over to newest, or reports a conflict.
func merge(base, own, newest *modelTable) (merged *modelTable, ok bool) {
	if newest == base {
		return own, true
	}
	if base == nil || own == nil || newest == nil || own.definition != base.definition || newest.definition != base.definition {
		return nil, false
	}
	was, mine, theirs := byID(base.rows), byID(own.rows), byID(newest.rows)
	for id, row := range was {
		if mine[id] != row && theirs[id] != row {
			return nil, false
		}
	}
	merged = &modelTable{definition: base.definition}
	for _, row := range newest.rows {
		if mine[row.id] != was[row.id] {
			row = mine[row.id]
		}
		if row.id != 0 {
			merged.rows = append(merged.rows, row)
		}
	}
	for _, row := range own.rows {
		if was[row.id].id == 0 {
			merged.rows = append(merged.rows, row)
		}
	}
	return merged, !hasDuplicates(merged.rows)
}

var modelTables = []string{"a", "b"}

func (m *model) commit(c *modelConnection) {
	next, expected := maps.Clone(m.committed), gsql.Kind("")
	for _, name := range modelTables {
		ok := true
		if c.own[name] != c.base[name] {
			next[name], ok = merge(c.base[name], c.own[name], m.committed[name])
		}
		if !ok {
			expected = gsql.KindConflict
		}
	}
	if c.aborted {
		expected = gsql.KindUsage
	}
	if m.expect(c, "COMMIT", expected); expected == "" {
		m.committed = next
	} else if expected == gsql.KindConflict {
		m.conflicts++
	}
	*c = modelConnection{Conn: c.Conn}
}

func (m *model) expect(c *modelConnection, sql string, kind gsql.Kind) {
	m.Logf("%d: %s", slices.Index(m.connections[:], c), sql)
	if err := try(c, sql); kind == "" {
		check(m, err)
	} else {
		wantError(m, err, kind)
	}
}

// change picks a statement on a table that exists, and gives its effect. That is the table itself if no row changes.
func (m *model) change(name string, table *modelTable) (sql string, after *modelTable) {
	low, count := m.IntN(30), 1
	if m.IntN(5) == 0 {
		low, count = m.IntN(4)*1500, []int{10, 300, 2500}[m.IntN(3)]
	}
	where, value := fmt.Sprintf("k BETWEEN %d AND %d", low, low+count-1), m.IntN(1000)
	if count == 1 {
		where = fmt.Sprint("k = ", low)
	}
	rows, present := slices.Clone(table.rows), map[int]bool{}
	update := func(edit func(*modelRow)) {
		for i := range rows {
			if row := &rows[i]; low <= row.k && row.k < low+count {
				present[row.k], row.version = true, m.next()
				edit(row)
			}
		}
	}
	insert := func() {
		for k := low; k < low+count; k++ {
			if !present[k] {
				rows = append(rows, modelRow{id: m.next(), k: k, v: value})
			}
		}
	}
	source := fmt.Sprintf("SELECT i, %d, 's%[1]d' FROM range(%d, %d) r(i)", value, low, low+count)
	switch pick := m.IntN(40); {
	case pick < 8:
		sql = fmt.Sprintf("INSERT INTO %s %s", name, source)
		insert()
	case pick < 18:
		sql = fmt.Sprintf("INSERT INTO %s %s ON CONFLICT (k) DO UPDATE SET v = excluded.v, s = excluded.s", name, source)
		update(func(row *modelRow) { row.v = value })
		insert()
	case pick < 27:
		sql = fmt.Sprintf("UPDATE %s SET v = v + 1, s = 's' || (v + 1) WHERE %s", name, where)
		update(func(row *modelRow) { row.v++ })
	case pick < 30:
		sql = fmt.Sprintf("UPDATE %s SET k = k + 3 WHERE %s", name, where)
		update(func(row *modelRow) { row.k += 3 })
	case pick < 38:
		sql = fmt.Sprintf("DELETE FROM %s WHERE %s", name, where)
		rows = slices.DeleteFunc(rows, func(row modelRow) bool { return low <= row.k && row.k < low+count })
	case pick < 39:
		return fmt.Sprintf("ALTER TABLE %s ALTER v SET DEFAULT %d", name, m.next()), &modelTable{definition: m.next(), rows: rows}
	default:
		return "DROP TABLE " + name, nil
	}
	if slices.Equal(rows, table.rows) {
		return sql, table
	}
	return sql, &modelTable{definition: table.definition, rows: rows}
}

func (m *model) view(c *modelConnection) modelDatabase {
	if c.own != nil {
		return c.own
	}
	return m.committed
}

func (m *model) write(c *modelConnection, name string) {
	view := m.view(c)
	sql, after := "CREATE TABLE "+name+" (k INTEGER PRIMARY KEY, v INTEGER, s VARCHAR)", &modelTable{definition: m.next()}
	if view[name] != nil {
		sql, after = m.change(name, view[name])
	}
	if after != nil && hasDuplicates(after.rows) {
		m.expect(c, sql, gsql.KindConstraint)
		c.aborted = c.own != nil
		return
	}
	m.expect(c, sql, "")
	view[name] = after
}

func (m *model) read(c *modelConnection, name string) {
	sql, table := "SELECT k, v, s FROM "+name, m.view(c)[name]
	if table == nil {
		m.expect(c, sql, gsql.KindName)
		return
	}
	rows, key, found := make([]string, len(table.rows)), m.IntN(30), ""
	for i, row := range table.rows {
		if rows[i] = fmt.Sprintf("%d %d s%[2]d", row.k, row.v); row.k == key {
			found = rows[i]
		}
	}
	want(m, c, sql, strings.Join(rows, ","))
	want(m, c, fmt.Sprint(sql, " WHERE k = ", key), found)
}

func (m *model) step() {
	c, name := m.connections[m.IntN(len(m.connections))], modelTables[m.IntN(len(modelTables))]
	switch pick := m.IntN(100); {
	case pick < 2 && m.path != "":
		m.reopen()
	case pick < 20 && c.own == nil:
		m.expect(c, "BEGIN", "")
		c.base, c.own = maps.Clone(m.committed), maps.Clone(m.committed)
	case pick < 18 && c.own != nil:
		m.commit(c)
	case pick < 20 || c.aborted && pick < 80:
		m.expect(c, "ROLLBACK", "")
		*c = modelConnection{Conn: c.Conn}
	case c.aborted:
		m.expect(c, "SELECT 1", gsql.KindUsage)
	case pick < 23 && c.own == nil:
		m.expect(c, "CHECKPOINT", "")
	case pick < 75:
		m.write(c, name)
	default:
		m.read(c, name)
	}
}

func TestRandomTransactionsMatchAModel(t *testing.T) {
	t.Parallel()
	conflicts := 0
	for seed := range uint64(scaled(4, 100)) {
		passed := t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := &model{T: t, Rand: rand.New(rand.NewPCG(seed, 0)), committed: modelDatabase{}}
			if seed%4 != 3 {
				m.path = newPath(t)
			}
			m.reopen()
			for range 500 {
				m.step()
			}
			conflicts += m.conflicts
		})
		if !passed {
			return
		}
	}
	if conflicts == 0 {
		t.Error("no transaction met a conflict")
	}
}
