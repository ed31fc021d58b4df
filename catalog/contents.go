package catalog

import (
	"cmp"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/gsql/gsql/catalog/internal/table"
	"github.com/gsql/gsql/internal/ir/schema"
)

// key is an entry's name within its database, in lower case. Views have the kind of tables, whose names they share.
type key struct {
	kind         schema.Kind
	schema, name string
}

func keyOf(kind schema.Kind, name schema.Name) key {
	if kind == schema.ViewKind {
		kind = schema.TableKind
	}
	return key{kind: kind, schema: fold(name.Schema), name: fold(name.Name)}
}

func schemaKey(name string) key { return key{kind: schema.SchemaKind, schema: fold(name)} }

func (k key) compare(other key) int {
	return cmp.Or(cmp.Compare(k.schema, other.schema), cmp.Compare(k.name, other.name), cmp.Compare(k.kind, other.kind))
}

// entry is one version of a relation or an object. It is immutable.
type entry struct {
	id       uint64 // the same for all versions, whatever their names
	defined  uint64 // the same for those that differ only in their rows
	writes   uint64 // counts the changes to its rows, of which compaction is none
	relation *schema.Relation
	object   *schema.Object
}

// table is nil for anything else, and for no entry.
func (e *entry) table() *table.Table {
	if e == nil || e.relation == nil {
		return nil
	}
	rows, _ := e.relation.Table.(*table.Table)
	return rows
}

// withRows is the next version of a table's entry.
func (e *entry) withRows(rows *table.Table, writes uint64) *entry {
	return &entry{id: e.id, defined: e.defined, writes: e.writes + writes, relation: &schema.Relation{Definition: e.relation.Definition, Table: rows}}
}

// sameDefinition is false if either entry is nil.
func (e *entry) sameDefinition(other *entry) bool {
	return e != nil && other != nil && e.defined == other.defined
}

func (e *entry) kind() schema.Kind {
	if e.relation != nil {
		return e.relation.Kind()
	}
	return e.object.Kind
}

func (e *entry) name() schema.Name {
	if e.relation != nil {
		return e.relation.FullName()
	}
	return e.object.Name
}

// String names the entry for a message.
func (e *entry) String() string { return describe(e.kind(), e.name()) }

func describe(kind schema.Kind, name schema.Name) string {
	return string(kind) + ` "` + cmp.Or(name.Name, name.Schema) + `"`
}

func (e *entry) retain() {
	if rows := e.table(); rows != nil {
		rows.Retain()
	}
}

func (e *entry) release() {
	if rows := e.table(); rows != nil {
		rows.Release()
	}
}

// contents is one version of a database. It holds a reference to each table, and does not change once it is shared.
type contents struct {
	entries    map[key]*entry
	references atomic.Int64
}

func newContents(entries map[key]*entry) *contents {
	for _, each := range entries {
		each.retain()
	}
	return (&contents{entries: entries}).retain()
}

func (c *contents) clone() *contents { return newContents(maps.Clone(c.entries)) }

func (c *contents) sorted() []key { return slices.SortedFunc(maps.Keys(c.entries), key.compare) }

// put sets a name's entry, or removes the name if that is nil. The caller gets the reference to the one before.
func (c *contents) put(name key, next *entry) (previous *entry) {
	previous = c.entries[name]
	if next.retain(); next == nil {
		delete(c.entries, name)
	} else {
		c.entries[name] = next
	}
	return previous
}

func (c *contents) retain() *contents {
	c.references.Add(1)
	return c
}

func (c *contents) release() {
	if c != nil && c.references.Add(-1) == 0 {
		for _, each := range c.entries {
			each.release()
		}
	}
}

// branch is a database as a statement or a transaction has it. It holds a reference to both contents.
type branch struct {
	*database
	base   *contents // what it started from
	edited *contents // nil until it writes
}

func (b *branch) contents() *contents { return cmp.Or(b.edited, b.base) }

func release(branches []branch) {
	for _, each := range branches {
		each.base.release()
		each.edited.release()
	}
}
