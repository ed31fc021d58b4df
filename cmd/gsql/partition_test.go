package main

import (
	"strings"
	"testing"
)

func TestPartitionBy(t *testing.T) {
	stream, _, err := filter(t, nil, "--format=arrow", "-c", "SELECT i, 7 AS k FROM range(3) r(i)")
	must(t, err)
	for _, c := range []struct{ key, sql, want, message string }{
		{"k", "SELECT k, sum(i) AS s FROM t GROUP BY k; -- streamed", "k,s\n7,3\n", ""},
		{"K", "SELECT k, count(*) AS n FROM t a JOIN t b USING (k) GROUP BY k", "k,n\n7,9\n", ""},
		{"", "SELECT i FROM t WHERE i > 1", "i\n2\n", ""},
		{"i", "SELECT k, sum(i) FROM t GROUP BY k", "", "Partitioning by k would work."},
		{"", "SELECT DISTINCT k FROM t", "", "Partitioning by k would work."},
		{"k", "FROM t; FROM t", "", "exactly one query"},
		{"k", "-- nothing", "", "exactly one query"},
		{"k", ".tables", "", "Error: "},
		{"k", "DROP TABLE t", "", "only a query"},
	} {
		out, messages, err := filter(t, stream, "--stdin=t", "--format=csv", "--partition-by="+c.key, "-c", c.sql)
		if string(out) != c.want || (err == nil) != (c.message == "") || !strings.Contains(messages, c.message) {
			t.Errorf("%s: got %q, %v, %s", c.sql, out, err, messages)
		}
	}
}
