package duck

import (
	"fmt"
	"testing"

	"github.com/gsql/gsql/tests/bench/internal/answer"
)

func TestReferenceFindsTies(t *testing.T) {
	db, err := Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	if err := db.Exec(t.Context(), "CREATE TABLE t AS SELECT i, i // 2 AS pair FROM range(6) AS r(i)"); err != nil {
		t.Fatal(err)
	}
	for query, want := range map[string]string{
		"SELECT i FROM t":                                           "skip 0, count 6, ties [6]",
		"SELECT i FROM t LIMIT 2":                                   "skip 0, count 2, ties [6]",
		"SELECT i FROM t WHERE i < 0 ORDER BY i LIMIT 2":            "skip 0, count 0, ties []",
		"SELECT i FROM t ORDER BY pair":                             "skip 0, count 6, ties [2 2 2]",
		"SELECT i, pair AS p FROM t ORDER BY P LIMIT 3":             "skip 0, count 3, ties [2 2]",
		"SELECT pair, i FROM t ORDER BY 1, 2 LIMIT 2":               "skip 0, count 2, ties [1 1]",
		"SELECT pair, i FROM t ORDER BY ALL LIMIT 1":                "skip 0, count 1, ties [1]",
		"SELECT * FROM t ORDER BY t.pair + 1 DESC LIMIT 2 OFFSET 1": "skip 1, count 2, ties [2 2]",
		"FROM t UNION ALL FROM t ORDER BY pair LIMIT 1":             "skip 0, count 1, ties [4]",
		"FROM range(5000) AS r(i) ORDER BY i // 3000 LIMIT 1":       "skip 0, count 1, ties [3000]",
	} {
		result, err := db.Query(t.Context(), query)
		if err != nil {
			t.Fatal(err)
		}
		reference, err := db.Reference(t.Context(), query, result)
		if err != nil {
			t.Fatalf("%s: %v", query, err)
		}
		if got := shape(reference); got != want {
			t.Errorf("%s: %s, want %s", query, got, want)
		}
		if err := reference.Check(result.Rows); err != nil {
			t.Errorf("%s: DuckDB's own answer is refused: %v", query, err)
		}
	}
}

func shape(reference *answer.Reference) string {
	var sizes []int
	for _, tied := range reference.Ties {
		sizes = append(sizes, len(tied))
	}
	return fmt.Sprintf("skip %d, count %d, ties %v", reference.Skip, reference.Count, sizes)
}
