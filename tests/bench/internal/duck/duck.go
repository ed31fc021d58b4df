// Package duck runs DuckDB, the benchmark's rival and its source of right answers.
package duck

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/gsql/gsql/tests/bench/internal/answer"
)

// DB is one session of an in-memory database.
type DB struct{ pool *sql.DB }

// Open starts an empty database.
func Open() (*DB, error) {
	pool, err := sql.Open("duckdb", "")
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(1)
	return &DB{pool}, nil
}

// Close frees the database.
func (db *DB) Close() error { return db.pool.Close() }

// Exec runs statements that have no result.
func (db *DB) Exec(ctx context.Context, statements string) error {
	_, err := db.pool.ExecContext(ctx, statements)
	return err
}

// Strings gives the values of a query with one column.
func (db *DB) Strings(ctx context.Context, query string, args ...any) (values []string, err error) {
	rows, err := db.pool.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		var value string
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

// Result is the whole answer to a query.
type Result struct {
	Names      []string
	Tolerances []float64
	Rows       []answer.Row

	// Elapsed ends when DuckDB holds the whole result, and so leaves out the conversion to Go values.
	Elapsed time.Duration
}

var tolerances = map[string]float64{"DOUBLE": answer.DoubleTolerance, "FLOAT": answer.FloatTolerance}

// Query runs a query to its end.
func (db *DB) Query(ctx context.Context, query string) (_ *Result, err error) {
	start := time.Now()
	rows, err := db.pool.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	result := &Result{Elapsed: time.Since(start)}
	columns, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	values, pointers := make([]any, len(columns)), make([]any, len(columns))
	for i, column := range columns {
		result.Names = append(result.Names, column.Name())
		result.Tolerances = append(result.Tolerances, tolerances[column.DatabaseTypeName()])
		pointers[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(pointers...); err != nil {
			return nil, err
		}
		row := make(answer.Row, len(values))
		for i, value := range values {
			if decimal, ok := value.(duckdb.Decimal); ok {
				row[i] = answer.Decimal(decimal.Value, int(decimal.Scale))
			} else {
				row[i] = answer.Text(value)
			}
		}
		result.Rows = append(result.Rows, row)
	}
	return result, rows.Err()
}
