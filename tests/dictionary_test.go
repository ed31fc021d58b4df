package tests

import (
	"strings"
	"testing"

	"github.com/gsql/gsql"
)

// The view computes its strings, and so has no dictionary.
func TestLargeDictionaryGivesTheAnswersOfPlainStrings(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU), gsql.WithThreads(3))
	r.prepare(`CREATE VIEW plain AS SELECT i, i %% 7 AS g, CASE WHEN i %% 101 > 0 THEN 'p/' || (i * i %% 560083) || '/x' END AS s FROM range(900000) r(i);
		CREATE TABLE coded AS FROM plain`)
	agree := func(queries ...string) {
		for _, sql := range queries {
			r.want(probe{sql: strings.ReplaceAll(sql, "$", "coded")}, r.onCPU(probe{sql: strings.ReplaceAll(sql, "$", "plain")}))
		}
	}
	const selfJoin = "SELECT count(*), sum(i) FROM $ WHERE s IN (SELECT s FROM $ WHERE g = 3)"
	if plan := r.analyze(strings.ReplaceAll(selfJoin, "$", "coded")); !strings.Contains(plan, "indexed by key") || strings.Contains(plan, "hashed") {
		t.Fatalf("the strings are not codes:\n%s", plan)
	}
	agree(selfJoin,
		"SELECT count(*), sum(i) FROM $ JOIN (SELECT 'p/' || j || '/x' AS s FROM range(3000) r(j)) USING (s)",
		"SELECT g, min(s), max(s), max(reverse(s)), min(repeat(s, 4)), sum(length(s)), count(*) FILTER (s LIKE '%77%'), sum(TRY_CAST(s[3:7] AS INTEGER)) FROM $ GROUP BY g",
		"SELECT s[:4], count(*) FROM $ GROUP BY 1")
	const failing = "SELECT sum(CAST(replace(split_part(s, '/', 2), '490000', '!') AS INTEGER)) FROM coded"
	if _, _, err := r.try(t.Context(), probe{sql: failing}); err == nil || !strings.Contains(err.Error(), "!") {
		t.Errorf("a failing entry gave %v", err)
	}
	r.prepare(`INSERT INTO coded VALUES (900000, 3, 'new'); UPDATE coded SET s = 'p/9/x' WHERE i = 5; DELETE FROM coded WHERE i = 3`)
	r.want(probe{sql: "SELECT i, s FROM coded WHERE i IN (2, 3, 5, 101) OR s = 'new' ORDER BY i", ordered: true}, []string{"2 p/4/x\n", "5 p/9/x\n", "101 <nil>\n", "900000 new\n"})
}

func TestADictionaryLargerThanTheCardIsStreamedAsStrings(t *testing.T) {
	r := newRig(t, gsql.WithDevice(device), gsql.WithSetting("fallback", "false"), gsql.WithSetting("gpu_memory_limit", "2MB"))
	r.prepare("CREATE TABLE t AS SELECT repeat('-', 800) || i %% 3000 AS s FROM range(6000) r(i)")
	r.want(probe{sql: "SELECT count(*), sum(octet_length(s::BLOB)) FROM t WHERE suffix(s, '77')"}, []string{"60 48218\n"})
}
