package tests

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/tests/internal/large"
)

// inMemoryAndStored gives a session a table of three segments. Its row i has the small number i % 100, and one of four tags.
func inMemoryAndStored(s *session, check func()) {
	for _, stored := range []bool{false, true} {
		if stored {
			s.do("%s", large.Attach(filepath.Join(s.TempDir(), "changed.gsql")))
		}
		s.do("%s", `CREATE TABLE t (id BIGINT PRIMARY KEY, small INTEGER, tag VARCHAR, name VARCHAR UNIQUE);
			INSERT INTO t SELECT i, i % 100, 'tag ' || i % 4, CASE WHEN i % 1000 = 0 THEN (i * 7919 % 300007)::VARCHAR END FROM range(270000) r(i)`)
		check()
	}
}

// Each change takes away a value that statistics had, or adds one that they had ruled out.
func TestProofsHoldAfterChanges(t *testing.T) {
	onBothDevices(t, func(s *session) {
		inMemoryAndStored(s, func() {
			s.do("DELETE FROM t WHERE id IN (0, 1, 131072, 269999)")
			s.expect("SELECT id FROM t ORDER BY id LIMIT 1", []string{"2"})
			s.expect("SELECT id FROM t ORDER BY id DESC LIMIT 1", []string{"269998"})
			s.expect("SELECT count(*), min(id), max(rowid) FROM t", []string{tabbed(269996, 2, 269998)})

			s.do("UPDATE t SET small = 2000000000, tag = 'new' WHERE id IN (5, 200000); UPDATE t SET small = NULL, tag = NULL WHERE id = 140001")
			s.expect("SELECT id FROM t ORDER BY small NULLS FIRST LIMIT 1", []string{"140001"})
			s.expect("SELECT count(*), sum(small) FROM t WHERE small > 99 OR small IS NULL", []string{tabbed(3, 4000000000)})
			s.expect("SELECT tag, count(*) FROM t GROUP BY tag ORDER BY tag", []string{
				tabbed("new", 2), tabbed("tag 0", 67497), tabbed("tag 1", 67497), tabbed("tag 2", 67500), tabbed("tag 3", 67499), tabbed("NULL", 1),
			})
			if _, err := s.Exec(s.Context(), "SELECT max(small + small) FROM t", s.onDevice()...); kindOf(err) != gsql.KindData {
				s.Errorf("an overflow gave %v", err)
			}

			s.do("UPDATE t SET id = -id WHERE id = 7")
			s.expect("SELECT id FROM t WHERE rowid BETWEEN 6 AND 8", []string{"6", "-7", "8"})
			s.expect("SELECT count(*), min(id) FROM t JOIN range(-10, 10) r(i) ON id = i", []string{tabbed(8, -7)})
		})
	})
}

func TestChangesKeepResidentColumns(t *testing.T) {
	s := openSession(t, device, &hal.Hooks{})
	inMemoryAndStored(s, func() {
		uploaded := func() int64 {
			stats, err := s.Exec(s.Context(), "SELECT sum(id), sum(small) FROM t", s.onDevice()...)
			if err != nil {
				t.Fatal(err)
			}
			return stats.BytesToGPU
		}
		uploaded()
		const lastSegment, slack = 270000 - 2<<17, 8 << 10
		for change, rowBytes := range map[string]int64{
			"UPDATE t SET small = 3 WHERE id = 269000": 1, "DELETE FROM t WHERE id = 269001": 5, "INSERT INTO t VALUES (-1, 1, 'tag 0', NULL)": 0,
		} {
			s.do("%s", change)
			if first, again := uploaded(), uploaded(); first > rowBytes*lastSegment+slack || again > slack {
				t.Errorf("after %s, %d bytes were uploaded, and then %d", change, first, again)
			}
		}
	})
}

func TestChangesByKeyScanNothing(t *testing.T) {
	s := openSession(t, gsql.CPU, &hal.Hooks{})
	inMemoryAndStored(s, func() {
		for _, c := range []struct{ statement, rows string }{
			{"UPDATE t SET small = small + 1 WHERE id = 2000", "1"},
			{"DELETE FROM t WHERE name IN ('118818', 'none')", "1"}, // that of row 1000
			{"INSERT INTO t VALUES (-1, 0, 'x', '237636'), (-2, 0, 'y', 'none') ON CONFLICT (name) DO UPDATE SET tag = excluded.tag", "1"},
			{"SELECT * FROM (VALUES (3), (1000), (200000)) v(i) LEFT JOIN t ON id = i", "2"},
		} {
			plan := strings.Join(s.rows("EXPLAIN ANALYZE "+c.statement), "\n")
			if _, scan, _ := strings.Cut(plan, "Scan t"); !strings.Contains(strings.SplitN(scan, "\n", 2)[0], "(rows "+c.rows+",") {
				t.Errorf("want %s rows read by %s:\n%s", c.rows, c.statement, plan)
			}
		}
		s.expect("SELECT id, small, tag FROM t WHERE id IN (-2, -1, 1000, 2000)", []string{tabbed(2000, 1, "x"), tabbed(-2, 0, "y")})
	})
}
