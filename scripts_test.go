package gsql_test

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsql/gsql"
)

func TestNamedArguments(t *testing.T) {
	engine := open(t)
	expect(t, engine, "3 x", "SET VARIABLE v = $Text; SELECT $n + $n + 1, getvariable('v')", sql.Named("n", 1), sql.Named("text", "x"))
	expect(t, engine, "1 2 1", "SELECT $b, $a, $b", 1, 2)
	expect(t, engine, "6", "PREPARE twice AS SELECT 2 * $x; EXECUTE twice(x := ?)", 3)
	for want, args := range map[string][]any{
		"no value is given for parameter $b": {sql.Named("a", 1)},
		"no parameter $c":                    {sql.Named("a", 1), sql.Named("b", 1), sql.Named("c", 1)},
		"twice":                              {sql.Named("a", 1), sql.Named("A", 1)},
		"takes 2 arguments":                  {1},
	} {
		if _, err := engine.Exec(t.Context(), "SELECT $a, $b", args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}

	db := engine.DB()
	defer func() { must(t, db.Close()) }()
	var difference int
	must(t, db.QueryRow("SELECT $a - $b", sql.Named("b", 1), sql.Named("a", 5)).Scan(&difference))
	if difference != 4 {
		t.Errorf("got %d, want 4", difference)
	}
}

func TestParameterAsPath(t *testing.T) {
	engine, path := open(t), filepath.Join(t.TempDir(), "it's.csv")
	execute(t, engine, "COPY (SELECT 7 AS n) TO ?", path)
	execute(t, engine, "CREATE TABLE t AS FROM $1; COPY t FROM ($1 || '.csv')", path, strings.TrimSuffix(path, ".csv"))
	expect(t, engine, "7; 7", "FROM t")
}

func TestConnectionsKeepTheirVariables(t *testing.T) {
	engine := open(t)
	execute(t, engine, "SET VARIABLE v = 1; PREPARE p AS SELECT 1")
	other, err := engine.Connect()
	must(t, err)
	defer func() { must(t, other.Close()) }()
	execute(t, engine, "SELECT assert_true(getvariable('v') = 1); EXECUTE p")
	_, err = other.Exec(t.Context(), "SELECT assert_true(getvariable('v') IS NULL)")
	must(t, err)
	if _, err := other.Exec(t.Context(), "EXECUTE p"); err == nil {
		t.Error("another connection ran the prepared statement")
	}
	if _, err := engine.Exec(t.Context(), "SELECT getenv('HOME')"); err == nil || !strings.Contains(err.Error(), "only in the shell") {
		t.Errorf("getenv gave %v", err)
	}
}

func TestMacrosAndCollationsAreStored(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shop.gsql")
	engine, err := gsql.Open(gsql.WithDatabase(path))
	must(t, err)
	execute(t, engine, `CREATE TABLE t (s VARCHAR COLLATE nocase.de); INSERT INTO t VALUES ('Öl'), ('Zoo'), ('ost');
		CREATE MACRO "a b"(x, y := 'ZOO') AS TABLE FROM t WHERE s IN (x, y) ORDER BY s -- a comment`)
	must(t, engine.Close())
	expect(t, open(t, gsql.WithDatabase(path)), "Öl; Zoo", `FROM "a b"('öl')`)
}
