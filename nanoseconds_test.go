package gsql_test

import (
	"testing"
	"time"
)

func TestATimeFindsItsRowAtEitherPrecision(t *testing.T) {
	engine := open(t)
	at := time.Date(2024, 1, 1, 10, 0, 0, 123456789, time.UTC)
	execute(t, engine, "CREATE TABLE t (micros TIMESTAMP, nanos TIMESTAMP_NS)")
	for _, each := range []time.Time{at, at.Add(1)} {
		_, err := engine.Exec(t.Context(), "INSERT INTO t VALUES ($1, $1)", each)
		must(t, err)
	}
	expect(t, engine, "2", "SELECT count(*) FROM t WHERE micros = ?", at)
	expect(t, engine, "1", "SELECT count(*) FROM t WHERE nanos = ?", at)
	expect(t, engine, "['2024-01-01 10:00:00', '2024-01-01 10:00:00.123456789']", "SELECT ?", []time.Time{at.Truncate(time.Second), at})
	expect(t, engine, "123456789", "SELECT strftime(strptime('2024 123456789', '%Y %n'), '%n')")
}
