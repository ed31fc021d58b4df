package engine

import (
	"context"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/ir/schema"
)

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
