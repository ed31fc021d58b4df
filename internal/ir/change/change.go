// Package change is how a statement tells a table which rows to insert, update and delete.
package change

import "github.com/gsql/gsql/internal/ir/backend"

// Action is what happens to a row. It decides which columns a stream has.
type Action int8

// The actions, each with the columns of its stream. A row id is the BIGINT that plan.Table gives, and is never NULL.
const (
	Insert Action = iota // the table's columns
	Update               // the row id, and then a value for each of Updated
	Delete               // the row id
	Mixed                // one of the above as a TINYINT, the row id (ignored for an insert), and the table's columns
)

// Stream is one statement's changes to one table. Inserted rows go at the table's end, in order, and updated rows keep
// their place. Row ids may come in any order, though a very large update is cheapest in the table's. Only the first
// change to a row counts. Keys are checked once all changes are made.
type Stream struct {
	Action Action

	// Rows are host batches with exactly the columns' types. The caller closes it. For Delete, nil means every row.
	Rows backend.Stream

	// Updated lists the ordinals of the columns that an update sets.
	Updated []int
}

// Counts says how many rows were changed.
type Counts struct{ Inserted, Updated, Deleted int64 }

// Total is what a statement reports.
func (c Counts) Total() int64 { return c.Inserted + c.Updated + c.Deleted }
