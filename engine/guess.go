package engine

import (
	"errors"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// run takes a statement to its end or its first batch. It tries the types that the first rows of CSV files
// suggest, and starts again if those do not hold. An aggregate has read every row by then; for a
// statement that has not, Confirm does.
func (c *Cursor) run() (err error) {
	defer sqlerr.Recover(&err)
	snapshot := c.task.snapshot
	snapshot.Guess()
	err = c.attempt()
	refusal := snapshot.Confirm()
	if refusal == nil {
		return err
	}
	// The first attempt may also hold the memory that the check needs.
	if !errors.Is(refusal, catalog.ErrMisguessed) && !sqlerr.Is(refusal, sqlerr.Resource) {
		return refusal
	}
	if c.first.Release(); c.running != nil {
		c.running.Close()
	}
	c.Fields, c.stream, c.running, c.first, c.report, c.stats = nil, nil, nil, nil, nil, Stats{}
	c.task.draws.Rewind()
	if err := snapshot.Revise(); err != nil {
		return err
	}
	return c.attempt()
}

func (c *Cursor) attempt() (err error) {
	if err = c.execute(); err == nil && c.stream != nil {
		c.first, err = guardedNext(c.stream)
	}
	return err
}

// confirmedRows fails at its end if the types were wrong, so that a write of its rows is undone.
type confirmedRows struct {
	backend.Stream
	snapshot *catalog.Snapshot
}

func (r confirmedRows) Next() (*batch.Batch, error) {
	next, err := r.Stream.Next()
	if next == nil && err == nil {
		err = r.snapshot.Confirm()
	}
	return next, err
}

// explainText adds to a complaint about VARCHAR the cell that made a file's column so.
func (c *Cursor) explainText(err error) error {
	refused, ok := errors.AsType[*sqlerr.Error](err)
	if !ok || refused.Kind != sqlerr.Type || !strings.Contains(refused.Message, "VARCHAR") {
		return err
	}
	names := map[string]bool{}
	ast.Inspect(c.parsed, func(node ast.Node) bool {
		if column, ok := node.(*ast.Column); ok {
			names[strings.ToLower(column.Parts[len(column.Parts)-1])] = true
		}
		return true
	})
	explained := *refused
	for _, reason := range c.task.snapshot.WhyText(names) {
		explained.Message += "\n" + reason
	}
	return &explained
}
