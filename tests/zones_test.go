package tests

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// Each insert is under half of the one before, and so stays a chunk of its own.
var zoneSizes = []int{9001, 4003, 1907, 901, 403, 191}

const noKey = -1

// zoneLayouts give row i a key, or none, in SQL and in Go.
var zoneLayouts = []struct {
	name, sql string
	key       func(i int) int
}{
	{"ascending", "i", func(i int) int { return i }},
	{"scattered", "i * 7919 % 100003", func(i int) int { return i * 7919 % 100003 }},
	{"tied", "i % 3", func(i int) int { return i % 3 }},
	{"falling steps", "CASE WHEN i % 7 > 0 AND i < 16215 THEN 40 - i // 500 END", func(i int) int {
		if i%7 == 0 || i >= 16215 {
			return noKey
		}
		return 40 - i/500
	}},
}

// zoneColumns are all in the order of k.
var zoneColumns = []string{"k", "k / 8 - 2", "(k / 8)::FLOAT", "'key ' || (1000000 + k)", "DATE '2000-01-01' + k::INTEGER", "k::HUGEINT << 70", "to_days(k::INTEGER)"}

// createZoned makes z, with a column c0, c1 and so on for each of columns, and counts its rows.
func (s *session) createZoned(key string, columns ...string) (rows int) {
	items := ""
	for c, column := range columns {
		items += fmt.Sprintf(", %s AS c%d", column, c)
	}
	verb := "CREATE OR REPLACE TABLE z AS"
	for _, size := range zoneSizes {
		s.do("%s SELECT i%s FROM (SELECT i, %s AS k FROM range(%d, %d) r(i))", verb, items, key, rows, rows+size)
		verb, rows = "INSERT INTO z", rows+size
	}
	return rows
}

func TestTopRowsBoundedByChunkStatistics(t *testing.T) {
	onBothDevices(t, func(s *session) {
		filtered, turn := 0, 0
		for _, layout := range zoneLayouts {
			rows := s.createZoned(layout.sql, zoneColumns...)
			for _, order := range []string{"ASC NULLS LAST", "DESC NULLS LAST", "DESC NULLS FIRST"} {
				want := rowsInOrder(rows, layout.key, order)
				for _, limit := range []int{1, 2, 6, 7, 191, 192, 193, 600} {
					turn++
					sql := fmt.Sprintf("SELECT i FROM z ORDER BY c%d %s, i LIMIT %d", turn%len(zoneColumns), order, limit)
					s.Log(layout.name, sql)
					s.expect(sql, want[:limit])
					if strings.Contains(fmt.Sprint(s.rows("EXPLAIN "+sql)), "Filter") {
						filtered++
					}
				}
			}
		}
		if filtered == 0 || filtered == turn {
			s.Errorf("%d plans of %d had a Filter", filtered, turn)
		}
	})
}

func rowsInOrder(count int, key func(int) int, order string) (lines []string) {
	rank := func(i int) int {
		switch k := key(i); {
		case k == noKey && strings.HasSuffix(order, "FIRST"):
			return -1 << 30
		case k == noKey:
			return 1 << 30
		case strings.HasPrefix(order, "DESC"):
			return -k
		default:
			return k
		}
	}
	rows := make([]int, count)
	for i := range rows {
		rows[i] = i
	}
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
	for _, i := range rows {
		lines = append(lines, fmt.Sprint(i))
	}
	return lines
}

func TestTopRowsBoundedByNaNOrZero(t *testing.T) {
	onBothDevices(t, func(s *session) {
		s.createZoned("i", "CASE i WHEN 5 THEN 0.0::DOUBLE WHEN 16400 THEN '-0.0'::DOUBLE WHEN 16401 THEN 'nan'::DOUBLE WHEN 16402 THEN 'inf'::DOUBLE ELSE 1 + k END")
		s.expect("SELECT i FROM z ORDER BY c0 DESC LIMIT 1", []string{"16401"})
		s.expect("SELECT i FROM z ORDER BY c0 DESC LIMIT 2", []string{"16401", "16402"})
		s.expect("SELECT i FROM z ORDER BY c0, i LIMIT 1", []string{"5"})
		s.expect("SELECT i FROM z ORDER BY c0, i DESC LIMIT 1", []string{"16400"})
		for _, query := range []string{"FROM z ORDER BY c0 LIMIT 1", "FROM z WHERE c0 = 0", "FROM z WHERE c0 IN (0, 1)", "FROM z WHERE 0 > c0"} {
			if plan := strings.Join(s.rows("EXPLAIN "+query), "\n"); !strings.Contains(plan, "skips by") {
				s.Fatalf("a -0.0 keeps %s from skipping chunks:\n%s", query, plan)
			}
		}
		s.do("SET signed_zero = 'distinct'")
		s.expect("SELECT i FROM z ORDER BY c0, i LIMIT 1", []string{"16400"})
	})
}

func TestFiltersSkipChunksAtBothEnds(t *testing.T) {
	onBothDevices(t, func(s *session) {
		for _, layout := range zoneLayouts {
			rows := s.createZoned(layout.sql, "k", "'key ' || i", "CASE WHEN i % 5 > 0 THEN [i] END")
			for _, bounds := range [][2]int{{0, 0}, {8, 10}, {9000, 9001}, {9001, 13003}, {13004, 15000}, {16405, 20000}, {-5, -2}, {200000, 300000}} {
				var count, sum, length, listed int
				for i := range rows {
					if k := layout.key(i); k != noKey && k >= bounds[0] && k <= bounds[1] {
						count, sum, length, listed = count+1, sum+i, length+len(fmt.Sprint("key ", i)), listed+i*min(i%5, 1)
					}
				}
				sql := fmt.Sprintf(`SELECT count(*), coalesce(sum(i), 0), coalesce(sum(length(c1)), 0), coalesce(sum(c2[1]), 0)
					FROM z WHERE c0 BETWEEN %d AND %d`, bounds[0], bounds[1])
				s.Log(layout.name, bounds)
				s.expect(sql, []string{fmt.Sprintf("%d\t%d\t%d\t%d", count, sum, length, listed)})
			}
		}
		s.createZoned("i", "k")
		plan := strings.Join(s.rows("EXPLAIN ANALYZE SELECT sum(i) FROM z WHERE c0 BETWEEN 13004 AND 14000"), "\n")
		// The GPU starts a little early, at a round row.
		if _, scan, _ := strings.Cut(plan, "Scan z"); !strings.Contains(scan, "(rows 1907,") && !strings.Contains(scan, "(rows 2623,") {
			s.Errorf("more than the third chunk was read:\n%s", plan)
		}
	})
}

func TestFiltersSkipChunksInTheMiddle(t *testing.T) {
	onBothDevices(t, func(s *session) {
		const rows, period = 3_300_000, 3 << 20
		s.do(`CREATE TABLE z AS SELECT i %% %d AS k, CASE WHEN i %% 5 > 0 THEN i END AS v FROM range(%d) r(i)`, period, rows)
		sum := 0
		for k := 70_000; k < 70_100; k++ {
			sum += k*min(k%5, 1) + (k+period)*min((k+period)%5, 1)
		}
		sql := "SELECT count(*), count(v), sum(v) FROM z WHERE k BETWEEN 70000 AND 70099"
		s.expect(sql, []string{fmt.Sprintf("200\t160\t%d", sum)})
		plan := strings.Join(s.rows("EXPLAIN ANALYZE "+sql), "\n")
		_, scan, _ := strings.Cut(plan, "Scan z")
		_, counted, _ := strings.Cut(scan, "(rows ")
		var read int
		if _, err := fmt.Sscanf(counted, "%d", &read); err != nil || read > rows/5 {
			s.Errorf("chunks in the middle were read:\n%s", plan)
		}
	})
}
