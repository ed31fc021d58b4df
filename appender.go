package gsql

import (
	"context"

	"github.com/gsql/gsql/engine"
)

// Appender loads Go values into a table, far faster than an INSERT for each row. One goroutine uses it.
// Rows wait on the Go heap until Flush, and an Appender that is dropped before then changes nothing.
type Appender struct{ inner *engine.Appender }

// Appender starts loading into a table that exists. Its name may be qualified, as in shop.stock.
// Rows hold the columns that are named, and the others get their defaults. With none named, rows hold all that are not generated.
func (e runner) Appender(ctx context.Context, table string, columns ...string) (*Appender, error) {
	inner, err := e.inner.Appender(ctx, table, columns)
	if err != nil {
		return nil, publicError(err, "")
	}
	return &Appender{inner}, nil
}

// Append adds a row, with a value for each column. It takes the Go types that arguments do, and casts
// each to its column's type. After an error that row is left out, and the rest stay.
func (a *Appender) Append(row ...any) error { return publicError(a.inner.Append(row), "") }

// Flush inserts the waiting rows, all or none. After an error they are still waiting, so it can be tried again.
//
// Rows that an error of kind [KindConstraint] has refused do not hold up those appended after it. If the table
// refuses them again, the next Flush inserts the later rows alone, drops the refused ones, and says so in
// another such error. So a Flush that returns nil has inserted every row that was waiting.
func (a *Appender) Flush(ctx context.Context) error { return publicError(a.inner.Flush(ctx), "") }

// Discard drops the waiting rows, such as those that Flush could not insert.
func (a *Appender) Discard() { a.inner.Discard() }
