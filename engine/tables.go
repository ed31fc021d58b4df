package engine

import (
	"context"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// within runs work as a statement that may write to target.
func (c *call) within(ctx context.Context, target catalog.Target, work func(*task) error) (err error) {
	defer sqlerr.Recover(&err)
	t, err := c.begin(ctx, c.transaction, target, nil)
	if err != nil {
		return err
	}
	defer t.finish()
	if err = work(t); err == nil {
		err = t.snapshot.Commit()
	}
	err = t.explainFailure(err)
	t.abortAfter(err)
	return err
}

// Definitions lists the tables and views by database, schema and name.
func (c *Connection) Definitions(ctx context.Context) (definitions []schema.Definition, err error) {
	err = c.newCall().within(ctx, catalog.Target{}, func(t *task) error {
		for _, relation := range t.snapshot.Relations() {
			definitions = append(definitions, relation.Definition)
		}
		return nil
	})
	return definitions, err
}
