package tests

import (
	"testing"
	"time"

	"github.com/gsql/gsql"
)

const jumping = " OVER (ORDER BY i ROWS BETWEEN i % 2 * 1000000 PRECEDING AND i % 2 * 1000000 FOLLOWING) FROM range(500000) r(i)"

// slowBatches each spend many seconds on a single batch of rows.
var slowBatches = map[string]string{
	"edit distance":        "SELECT levenshtein(repeat('a', 100000 + i), repeat('b', 100000)) FROM range(2) r(i)",
	"folded constant":      "SELECT levenshtein(repeat('a', 100000), repeat('b', 100000))",
	"dictionary":           "SELECT levenshtein(s, repeat('b', 1000000)) FROM repeated",
	"regexp":               "SELECT regexp_matches(repeat('ab', 1000) || i, '(a|b){300}c') FROM range(4000) r(i)",
	"regexp replace":       "SELECT regexp_replace(repeat('ab', 1000) || i, '(a|b){300}c', '', 'g') FROM range(4000) r(i)",
	"LIKE":                 "SELECT repeat('a', 1000000 + i) || 'b' LIKE '%' || repeat('_a', 5000) || '_b_%' FROM range(2) r(i)",
	"translate":            "SELECT translate(repeat('z', 1000000 + i), repeat('a', 1000000), 'b') FROM range(2) r(i)",
	"join with no keys":    "SELECT count(*) FROM range(2) a(i), range(4000) b(j) WHERE levenshtein(repeat('a', 3000 + i), repeat('b', 3000 + j)) = 0",
	"jumping sum":          "SELECT sum(i)" + jumping,
	"jumping sum of float": "SELECT sum(i / 3)" + jumping,
	"jumping max":          "SELECT max(i)" + jumping,
	"jumping median":       "SELECT median(i)" + jumping,
	"growing lists":        "SELECT len(list(i) OVER (ORDER BY i DESC ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)) FROM range(200000) r(i)",
}

func TestCancellationWithinABatch(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU), gsql.WithThreads(2))
	r.prepare("CREATE TABLE repeated AS SELECT repeat('a', 1000 + i %% 50) AS s FROM range(1000) r(i)")
	for name, sql := range slowBatches {
		t.Run(name, func(t *testing.T) { r.in(t).wantPromptCancellation(sql, 100*time.Millisecond) })
	}
}
