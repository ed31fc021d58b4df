package gsql

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow/array"
)

// QueryArrow is [Engine.Query] with the result as Arrow records, which is the fastest way to read many
// rows. Release the reader when done. A record is valid until the next call of Next, unless it is retained.
func (e runner) QueryArrow(ctx context.Context, sql string, args ...any) (array.RecordReader, error) {
	statement, err := e.prepare(ctx, sql)
	if err != nil {
		return nil, err
	}
	return statement.QueryArrow(ctx, args...)
}

// QueryArrow is [Engine.QueryArrow].
func (s *Statement) QueryArrow(ctx context.Context, args ...any) (array.RecordReader, error) {
	cursor, err := s.run(ctx, args, false)
	if err != nil {
		return nil, err
	}
	return s.engine.Records(cursor, func(err error) error { return publicError(err, s.script.Text) }), nil
}

// Register reads Arrow records to their end, and copies them into a new table. It is an error if the
// name is taken. The caller still releases the reader.
func (e runner) Register(ctx context.Context, name string, reader array.RecordReader) error {
	return publicError(e.inner.Register(ctx, name, reader), "")
}

// AppendArrow reads Arrow records to their end, inserts them into a table that exists, all or none, and counts the rows.
// Values are cast, and defaults and constraints apply, as in INSERT. The caller still releases the reader.
//
// If columns are named, the records' fields fill those, in order. Otherwise fields fill the columns of their own names.
// Where some field has no such column they go by position, and it is an error if one is named for a column in another place.
func (e runner) AppendArrow(ctx context.Context, table string, reader array.RecordReader, columns ...string) (int64, error) {
	inserted, err := e.inner.AppendArrow(ctx, table, reader, columns)
	return inserted, publicError(err, "")
}
