package tests

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gsql/gsql"
)

const jumping = " OVER (ORDER BY i ROWS BETWEEN i % 2 * 1000000 PRECEDING AND i % 2 * 1000000 FOLLOWING) FROM range(500000) r(i)"

// slowBatches each spend seconds on a single batch of rows, but little on any one value.
var slowBatches = map[string]string{
	"edit distance":        "SELECT levenshtein(repeat('a', 3000 + i % 2), repeat('b', 3000)) FROM range(4000) r(i)",
	"dictionary":           "SELECT levenshtein(s, repeat('b', 50000)) FROM repeated",
	"regexp":               "SELECT regexp_matches(repeat('ab', 1000) || i, 'a(a|b){300}c') FROM range(4000) r(i)",
	"regexp replace":       "SELECT regexp_replace(repeat('ab', 1000) || i, 'a(a|b){300}c', '', 'g') FROM range(4000) r(i)",
	"LIKE":                 "SELECT repeat('a', 3000 + i % 2) || 'b' LIKE '%' || repeat('_a', 500) || '_b_%' FROM range(40000) r(i)",
	"translate":            "SELECT translate(repeat('z', 3000 + i % 2), repeat('a', 100000), 'b') FROM range(4000) r(i)",
	"searched constant":    "SELECT list_contains(range(100000), -i) FROM range(100000) r(i)",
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
	// The first deadline may pass while the strings are still being built. This one passes while they are matched.
	t.Run("LIKE, later", func(t *testing.T) { r.in(t).wantPromptCancellation(slowBatches["LIKE"], time.Second) })
}

func TestCancellationWithinARecord(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU), gsql.WithThreads(2))
	ones := "[" + strings.Repeat("1,", 25<<20) + "1]"
	csv, json := r.file("long.csv", []byte("l\n\""+ones+"\"\n")), r.file("long.json", []byte(`{"l": `+ones+"}\n"))
	copyTo := func(name string) string {
		return fmt.Sprintf("COPY (SELECT range(10000000 + i)::DOUBLE[] AS l FROM range(1) r(i)) TO '%s'", filepath.Join(r.folder, name))
	}
	for name, sql := range map[string]string{
		"reading CSV":    "FROM read_csv(" + csv + ", types = ['INTEGER[]'])",
		"surveying JSON": "FROM " + json,
		"reading JSON":   "FROM read_json(" + json + ", columns = {l: 'INTEGER[]'})",
		"writing CSV":    copyTo("out.csv"),
		"writing JSON":   copyTo("out.json"),
	} {
		t.Run(name, func(t *testing.T) { r.in(t).wantPromptCancellation(sql, 200*time.Millisecond) })
	}
}

func TestCancellationWithinAStatement(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	sql := "FROM range(10) r(i) WHERE i IN (" + listOf(200_000, "%d") + ")"
	db := r.engine.DB()
	defer func() { _ = db.Close() }()

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
	defer cancel()
	if _, err := db.PrepareContext(ctx, sql); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want a cancellation", err)
	}
	r.wantPromptCancellation(sql, 5*time.Millisecond)
}

func TestCancellationWithinAScannedList(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	rows, err := r.engine.Query(ctx, "SELECT range(100000 + i) FROM range(1) r(i)")
	if err != nil || !rows.Next() {
		t.Fatal("no first row:", err)
	}
	defer func() { _ = rows.Close() }()
	var list []int
	if err := rows.Scan(&list); err != nil || len(list) != 100000 || list[99999] != 99999 {
		t.Errorf("got %d elements, and the error %v", len(list), err)
	}
	cancel()
	// The statement ends on another goroutine.
	for deadline := time.Now().Add(5 * time.Second); err == nil && time.Now().Before(deadline); {
		err = rows.Scan(&list)
	}
	if kindOf(err) != gsql.KindCanceled {
		t.Errorf("got %v, want a cancellation", err)
	}
}
