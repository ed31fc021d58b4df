package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/tests/internal/differ"
)

// storedColumns has a column for each way of storing values. Each write has a number n, and its rows are numbered i.
var storedColumns = []string{
	"i AS counter",
	"i % 3 = 0 AS flag",
	"(i * 7919 % 200 - 100)::INTEGER AS tiny",
	"CASE WHEN i % 5 > 0 THEN i * 7919 % 30011 * (1 + n * 1000) END AS widening",
	"CASE WHEN n = 1 THEN i END AS mostly_null",
	"(i // 37 * 6364136223846793005::HUGEINT % 9000000000000000000)::BIGINT AS runs",
	"((i * 6364136223846793005::HUGEINT) % 18446744073709551616 - 9223372036854775808)::BIGINT AS wide",
	"i::HUGEINT * CASE WHEN n = 1 THEN -123456789012345678901234567 ELSE -1 END AS huge",
	"TIMESTAMP '2026-01-01' + to_seconds(i * 3 + i * 7919 % 50) AS moment",
	"to_months((i % 14)::INTEGER) - to_seconds(i) AS span",
	"CASE i % 500 WHEN 0 THEN 'nan'::DOUBLE WHEN 1 THEN '-0.0'::DOUBLE WHEN 2 THEN NULL ELSE i * 7919 % 10000 / 100 END AS price",
	"(i % 700 / 10)::FLOAT AS reading",
	"sqrt(i) AS root",
	"CASE WHEN i % 11 > 0 THEN 'city ' || (i * 31 % 90 + 20 * n) END AS city",
	"CASE WHEN i % 13 > 0 THEN repeat('the river runs under ', (i % 4)::INTEGER) || 'café ' || i END AS note",
	"CASE WHEN n = 1 THEN 'few ' || i % 3 ELSE 'many ' || i END AS sometimes_coded",
	"unhex(md5(i::VARCHAR)) AS noise",
	"CASE WHEN i % 9 > 0 THEN [{'a': i, 'b': 'x' || i % 3}, NULL] END AS nested",
}

// storedWrites is how many rows each write has. They shrink too fast to be merged, so three make a file each, and the
// last stays in the catalog.
var storedWrites = []int{9501, 4203, 2051, 5}

// storeTwins fills the table twin in memory, and the table sales in a database, and returns the database's folder.
func (s *session) storeTwins(writes []int, columns ...string) string {
	folder := filepath.Join(s.TempDir(), "shop.gsql")
	s.do("ATTACH '%s' AS shop", folder)
	first := 0
	for n, rows := range writes {
		query := fmt.Sprintf("SELECT %s FROM range(%d, %d) AS r(i), (SELECT %d AS n)", strings.Join(columns, ", "), first, first+rows, n)
		for _, table := range []string{"twin", "shop.sales"} {
			if n == 0 {
				s.do("CREATE TABLE %s AS %s", table, query)
			} else {
				s.do("INSERT INTO %s %s", table, query)
			}
		}
		first += rows
	}
	s.do("DETACH shop; ATTACH '%s' AS shop", folder)
	return folder
}

// expectAsTwin holds the stored table on the device against its twin on the CPU.
func (s *session) expectAsTwin(query string, options ...any) {
	s.Helper()
	want := differ.Ask(s.Context(), s.Engine, fmt.Sprintf(query, "twin"))
	if want.Err != nil || len(want.Rows) == 0 {
		s.Fatalf("%s has %d rows in memory, and the error %v", query, len(want.Rows), want.Err)
	}
	s.expect(fmt.Sprintf(query, "shop.sales"), want.Rows, options...)
}

func TestStoredTablesReadAsInMemory(t *testing.T) {
	onBothDevices(t, func(s *session) {
		s.do("SET gpu_kernels = 'ready'")
		s.storeTwins(storedWrites, storedColumns...)
		const cities = "SELECT city, count(*), sum(tiny) FROM %s GROUP BY city ORDER BY city"
		s.expectAsTwin("SELECT counter, city, note FROM %s WHERE counter BETWEEN 10000 AND 10002")
		// Three files hold 17 flat columns, and three of those chunks are resident by now.
		plan := strings.Join(s.rows("EXPLAIN ANALYZE SELECT * EXCLUDE (nested) FROM shop.sales"), "\n")
		if s.device != gsql.CPU && (!strings.Contains(plan, "48 chunks decoded on the GPU") || strings.Contains(plan, "decoded on the CPU")) {
			s.Errorf("the GPU did not decode the chunks:\n%s", plan)
		}
		s.expectAsTwin("FROM %s")
		s.expectAsTwin(cities)
		for _, table := range []string{"twin", "shop.sales"} {
			s.do("DELETE FROM %s WHERE counter IN (3, 70)", table)
			s.do("UPDATE %s SET city = 'a new town', tiny = 100000 WHERE counter = 10001", table)
		}
		s.expectAsTwin(cities)
		s.expectAsTwin("SELECT counter, tiny, city, note, sometimes_coded FROM %s")
	})
}

func TestDamagedSegmentFilesAreNamed(t *testing.T) {
	onBothDevices(t, func(s *session) {
		files, err := filepath.Glob(filepath.Join(s.storeTwins(storedWrites, "i * i AS square"), "*.seg"))
		if err != nil || len(files) == 0 {
			s.Fatalf("found %d files: %v", len(files), err)
		}
		sound, err := os.ReadFile(files[0])
		if err != nil {
			s.Fatal(err)
		}
		write := func(bytes []byte) {
			if err := os.WriteFile(files[0], bytes, 0o600); err != nil {
				s.Fatal(err)
			}
		}
		for _, at := range []int{0, 76, len(sound) / 2, len(sound) - 1} { // the header, a tile's width, a value, the last zero
			sound[at] ^= 4
			write(sound)
			sound[at] ^= 4
			err := differ.Ask(s.Context(), s.Engine, "SELECT square FROM shop.sales", s.onDevice()...).Err
			if kindOf(err) != gsql.KindFile || !strings.Contains(err.Error(), "column square of the table sales is damaged") || !strings.Contains(err.Error(), filepath.Base(files[0])) {
				s.Errorf("a flipped bit in byte %d gave %v", at, err)
			}
		}
		write(sound)
		s.expectAsTwin("SELECT square FROM %s")
	})
}

func TestStoredTablesAreStreamedToASmallCard(t *testing.T) {
	s := openSession(t, device, &hal.Hooks{})
	limit, writes := "400KB", storedWrites
	if device != gsql.Sim || *long { // a card's pool rounds buffers up, and keeps a slab of zeros
		limit, writes = "8MB", slices.Concat(storedWrites[:2], []int{270_000, 2051, 5})
	}
	s.do("SET gpu_kernels = 'ready'; SET gpu_memory_limit = '%s'", limit)
	s.storeTwins(writes, slices.DeleteFunc(slices.Clone(storedColumns), func(column string) bool { return !strings.Contains(column, "CASE") })...)
	const query = "SELECT widening, huge, price, city, note FROM %s"
	s.expectAsTwin(query)
	if plan := strings.Join(s.rows("EXPLAIN ANALYZE "+fmt.Sprintf(query, "shop.sales")), "\n"); !strings.Contains(plan, "streamed") {
		t.Errorf("the table was not streamed:\n%s", plan)
	}
}

func TestDeviceCallsFailWhileLoadingAStoredTable(t *testing.T) {
	needDevice(t)
	r := newRig(t, gsql.WithDevice(device), gsql.WithSetting("gpu_kernels", "ready"))
	reopen := fmt.Sprintf("DETACH DATABASE IF EXISTS shop; ATTACH '%s' AS shop", filepath.Join(t.TempDir(), "shop.gsql"))
	r.prepare(`%s; CREATE TABLE shop.sales AS SELECT nullif(i, 7) AS i, 'city ' || i %% 3 AS city FROM range(2100) AS r(i);
		INSERT INTO shop.sales VALUES (-1, 'a town')`, reopen)
	q := probe{"stored", "FROM shop.sales", true}
	want := r.onCPU(q)
	for _, operation := range deviceOperations {
		inTurn(r, r.hooks, operation, func(int) { r.prepare("%s", reopen) }, func(nth int) { r.wantSurvival(q, want, nth) })
	}
	r.want(q, want, gsql.WithoutFallback())
	r.prepare("DETACH shop")
}
