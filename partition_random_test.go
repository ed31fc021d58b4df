package gsql_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gsql/gsql"
)

// relationForms each give the columns k and x. REL is another relation; the rest are replaced by choices.
var relationForms = []string{
	"SELECT KEY AS k, x FROM (REL) WHERE x IS DISTINCT FROM 1",
	"SELECT KEY AS k, count(x) % 3 AS x FROM (REL) GROUP BY 1",
	"SELECT k, count(*) % 3 AS x FROM (REL) GROUP BY GROUPING SETS ((k, x), (KEY))",
	"SELECT k, count(*) OVER (PARTITION BY KEY) % 3 AS x FROM (REL)",
	"(REL) SETOP (REL)",
	"SELECT SIDE.k, SIDE.x FROM (REL) a KIND JOIN (REL) b ON MATCH",
	"SELECT k, SIDE.x FROM (REL) a KIND JOIN (REL) b USING (k)",
	"SELECT SIDE.k, SIDE.x FROM (REL) a, (REL) b WHERE MATCH",
	"SELECT k, x FROM (REL) a WHERE MAYBE EXISTS (FROM (REL) b WHERE MATCH)",
	"SELECT k, x FROM (REL) a WHERE k MAYBE IN (SELECT KEY FROM (REL) b)",
	"SELECT k, x FROM (REL) a WHERE x MAYBE IN (SELECT x FROM (REL) b WHERE MATCH)",
	"SELECT k, (SELECT count(*) % 3 FROM (REL) b WHERE MATCH) AS x FROM (REL) a",
	"SELECT SIDE.k, b.x FROM (REL) a, LATERAL (FROM (REL) b WHERE MATCH ORDER BY ALL LIMIT 1) b",
}

var choices = []struct {
	word  string
	texts []string
}{
	{"KEY", []string{"k", "k", "x"}},
	{"SIDE", []string{"a", "b"}},
	{"KIND", []string{"INNER", "LEFT", "RIGHT", "FULL"}},
	{"MAYBE", []string{"", "NOT"}},
	{"SETOP", []string{"UNION", "UNION ALL", "EXCEPT", "INTERSECT ALL"}},
	{"MATCH", []string{"a.k = b.k", "a.k = b.k AND a.x < b.x", "a.k IS NOT DISTINCT FROM b.k", "a.k IS NOT DISTINCT FROM b.k AND a.x < b.x", "a.x = b.k"}},
}

func randomRelation(random *rand.Rand, depth int) string {
	pick := func(texts ...string) string { return texts[random.IntN(len(texts))] }
	if depth == 0 {
		return pick("FROM t", "FROM t", "FROM t WHERE x > 0", "FROM t WHERE k <> 1", "FROM t WHERE x = 2", "SELECT i AS k, i AS x FROM range(1, 5) r(i)")
	}
	query := pick(relationForms...)
	for _, choice := range choices {
		for strings.Contains(query, choice.word) {
			query = strings.Replace(query, choice.word, pick(choice.texts...), 1)
		}
	}
	for strings.Contains(query, "REL") {
		query = strings.Replace(query, "REL", randomRelation(random, random.IntN(depth)), 1)
	}
	return query
}

func TestAcceptedRandomQueriesSplitByPartition(t *testing.T) {
	const queries = 600
	parts, whole := make([]*gsql.Engine, 5), open(t)
	const rows = "CREATE TABLE t AS FROM (SELECT nullif(i % 4, 3) AS k, nullif(i * i % 7, 4) AS x FROM range(11) r(i))"
	execute(t, whole, rows)
	for i := range parts {
		parts[i] = open(t)
		execute(t, parts[i], fmt.Sprintf("%s WHERE coalesce(k, 3) = %d", rows, i))
	}
	random, accepted, byKey := rand.New(rand.NewPCG(1, 2)), 0, gsql.WithPartitionBy("t", "k")
	for range queries {
		query := randomRelation(random, 3)
		_, err := whole.Exec(t.Context(), query, byKey)
		if failure, ok := errors.AsType[*gsql.Error](err); ok && strings.Contains(failure.Message, "partition by partition") {
			continue
		}
		accepted++
		var got []string
		for _, part := range parts {
			got = append(got, sortedAnswer(t, part, query, byKey)...)
		}
		slices.Sort(got)
		if want := sortedAnswer(t, whole, query); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", query, got, want)
		}
	}
	if accepted < queries/5 || accepted > queries*4/5 {
		t.Errorf("%d of %d queries were accepted", accepted, queries)
	}
}
