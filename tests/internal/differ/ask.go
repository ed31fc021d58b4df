package differ

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/gsql/gsql"
)

const queryTimeout = 2 * time.Minute

// Ask runs a query in gsql.
func Ask(ctx context.Context, in *gsql.Engine, query string, options ...any) (answer Answer) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	err := answer.read(ctx, in, query, options)
	if failure, ok := errors.AsType[*gsql.Error](err); ok && failure.Kind == gsql.KindData {
		answer.DataError = err
	} else if ok && failure.Kind == gsql.KindInternal {
		answer.Err = fmt.Errorf("%w\n%.1500s", err, failure.Hint)
	} else {
		answer.Err = err
	}
	return answer
}

func (a *Answer) read(ctx context.Context, in *gsql.Engine, query string, options []any) (err error) {
	rows, err := in.Query(ctx, query, options...)
	if err != nil {
		return err
	}
	defer func() { err, a.Kernels = errors.Join(err, rows.Close()), rows.Stats().Kernels }()
	a.Columns = len(rows.Columns())
	cells, destinations := make([]sql.RawBytes, a.Columns), make([]any, a.Columns)
	for i := range cells {
		destinations[i] = &cells[i]
	}
	for rows.Next() {
		if err := rows.Scan(destinations...); err != nil {
			return err
		}
		a.Rows = append(a.Rows, Line(cells))
	}
	return rows.Err()
}
