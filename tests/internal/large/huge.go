package large

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gsql/gsql"
)

// Data is a table and queries over it.
type Data struct {
	Create  string
	Queries []Query
}

// Query has a result of one row.
type Query struct {
	Name, SQL string
	Want      []any
}

// Run fails if the answer is wrong.
func (q Query) Run(ctx context.Context, engine *gsql.Engine, options ...any) (gsql.Stats, error) {
	rows, err := engine.Query(ctx, q.SQL, options...)
	if err != nil {
		return gsql.Stats{}, err
	}
	var got []string
	values := make([]any, len(q.Want))
	pointers := make([]any, len(values))
	for i := range values {
		pointers[i] = &values[i]
	}
	for err == nil && rows.Next() {
		err = rows.Scan(pointers...)
		got = append(got, fmt.Sprintln(values...))
	}
	if err = errors.Join(err, rows.Err(), rows.Close()); err == nil && strings.Join(got, "") != fmt.Sprintln(q.Want...) {
		err = fmt.Errorf("wrong answer: got %q, want %v", got, q.Want)
	}
	return rows.Stats(), err
}

// ManyRows is a table with that many rows, 100 or more, of one byte each.
func ManyRows(rows int64) Data {
	const groups = 100
	rounds, extra := rows/groups, rows%groups
	total := rounds*groups*(groups-1)/2 + extra*(extra-1)/2
	zeros := rounds + min(extra, 1)
	return Data{
		Create: fmt.Sprintf("CREATE TABLE many AS SELECT (i %% %d)::tinyint AS k FROM range(%d) r(i)", groups, rows),
		Queries: []Query{
			{"filter", "SELECT count(*), sum(k)::bigint FROM many WHERE k > 0", []any{rows - zeros, total}},
			{"group", "SELECT count(*), sum(n)::bigint, sum(k * n)::bigint, max(n) FROM (SELECT k, count(*) AS n FROM many GROUP BY k)", []any{groups, rows, total, zeros}},
			{"join", "SELECT count(*), sum(j + k)::bigint FROM many JOIN range(1000) r(j) ON j = k", []any{rows, 2 * total}},
			{"offset", fmt.Sprintf("SELECT k FROM many OFFSET %d", rows-1), []any{(rows - 1) % groups}},
		},
	}
}

// ManyStrings is a table with at least that many bytes of different strings.
func ManyStrings(bytes int64) Data {
	const length, digits = 250, 10
	rows := bytes/length + 1
	if rows%shuffle == 0 {
		rows++
	}
	tail := strings.Repeat("x", length-digits)
	text := func(k int64) string { return fmt.Sprintf("%0*d%s", digits, k, tail) }
	return Data{
		Create: fmt.Sprintf("CREATE TABLE texts AS SELECT lpad((i * %d %% %d)::varchar, %d, '0') || '%s' AS s FROM range(%[2]d) r(i)", shuffle, rows, digits, tail),
		Queries: []Query{
			{"scan", "SELECT sum(length(s))::bigint, count(*) FILTER (WHERE s LIKE '%0x%'), max(s) FROM texts", []any{rows * length, (rows + 9) / 10, text(rows - 1)}},
			{"group", "SELECT count(*), max(n), min(s) FROM (SELECT s, count(*) AS n FROM texts GROUP BY s)", []any{rows, 1, text(0)}},
			{"sort", fmt.Sprintf("SELECT s FROM texts ORDER BY s OFFSET %d", rows-1), []any{text(rows - 1)}},
		},
	}
}
