package tests

import (
	"strings"
	"testing"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/tests/internal/differ"
)

func TestErrorsDependOnNeitherDeviceNorBatchSize(t *testing.T) {
	onBothDevices(t, func(s *session) {
		s.do(`CREATE TABLE t AS SELECT i, (i <> 700)::INTEGER AS b, CASE WHEN i = 700 THEN 'bad' ELSE (i %% 5)::VARCHAR END AS s,
			CASE WHEN i %% 2 = 0 THEN 1 ELSE -1 END * 170141183460469231731687303715884105727 AS huge FROM range(1500) r(i)`)
		s.do("CREATE TABLE few AS SELECT i FROM range(5) r(i)")
		for query, want := range map[string]string{
			"SELECT count(*) FROM t WHERE i % b = 0 AND b <> 0":                          "1499",
			"SELECT count(*) FROM t WHERE i // b > 0 OR b = 0":                           "1499",
			"SELECT sum(CASE WHEN b <> 0 THEN 1 // b END) FROM t":                        "1499",
			"SELECT sum(coalesce(nullif(b, 1), 1 // b)) FROM t":                          "1499",
			"SELECT sum(1 // b) FILTER (WHERE b <> 0) FROM t":                            "1499",
			"SELECT sum(x) FROM (SELECT 1 // b AS x FROM t LIMIT 700)":                   "700",
			"SELECT count(*) FROM (SELECT i FROM t WHERE 1 // b = 1 LIMIT 700)":          "700",
			"SELECT max(s::INTEGER) FROM t WHERE b <> 0":                                 "4",
			"SELECT sum(1 // b) FROM t JOIN few USING (i)":                               "5",
			"SELECT sum(huge) FROM t":                                                    "0",
			"SELECT sum(huge) OVER () FROM t LIMIT 1":                                    "0",
			"SELECT sum(x) FROM (SELECT 1 // b AS x FROM t LIMIT 701)":                   "error: zero",
			"SELECT count(*) FROM t WHERE i % b = 0 AND i > 5":                           "error: zero",
			"SELECT count(i // b) FROM t":                                                "error: zero",
			"SELECT max(s::INTEGER) FROM t":                                              "error: bad",
			"SELECT sum(huge) FROM t WHERE i <> 1 AND i <> 3":                            "error: overflow in SUM",
			"SELECT max(x) FROM (SELECT sum(huge) OVER (ORDER BY i % 2) x FROM t)":       "error: overflow in SUM",
			"SELECT i FROM t ORDER BY 1 // b LIMIT 1":                                    "error: zero",
			"SELECT count(*) FROM (SELECT i FROM t WHERE 1 // b = 1 LIMIT 1 OFFSET 700)": "error: zero",
		} {
			for _, batchRows := range []int{0, 97, 700, 701} {
				got := differ.Ask(s.Context(), s.Engine, query, s.onDevice(gsql.WithBatchRows(batchRows), gsql.WithThreads(3))...)
				right := got.Err == nil && got.DataError == nil && strings.Join(got.Rows, "\n") == want
				if message, fails := strings.CutPrefix(want, "error: "); fails {
					right = got.DataError != nil && strings.Contains(got.DataError.Error(), message)
				}
				if !right {
					s.Errorf("%s, with batch_rows = %d: got %+v, want %s", query, batchRows, got, want)
				}
			}
		}
	})
}
