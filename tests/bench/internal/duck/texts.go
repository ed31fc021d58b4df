package duck

import (
	"context"
	"database/sql"
	"errors"
)

// Texts gives a query's values as CAST(x AS VARCHAR) prints them. NULL is nil.
func (db *DB) Texts(ctx context.Context, query string) (table [][][]byte, err error) {
	rows, err := db.pool.QueryContext(ctx, "SELECT COLUMNS(*)::VARCHAR FROM ("+query+")")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	texts, pointers := make([]sql.NullString, len(names)), make([]any, len(names))
	for i := range texts {
		pointers[i] = &texts[i]
	}
	for rows.Next() {
		if err := rows.Scan(pointers...); err != nil {
			return nil, err
		}
		row := make([][]byte, len(texts))
		for i, text := range texts {
			if text.Valid {
				row[i] = append([]byte{}, text.String...)
			}
		}
		table = append(table, row)
	}
	return table, rows.Err()
}
