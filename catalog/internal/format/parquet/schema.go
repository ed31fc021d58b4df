package parquet

import (
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/widedecimal"
)

// levels is a node's maximum definition and repetition levels: how many of its ancestors, itself included, may be
// absent, and how many repeat.
type levels struct{ definition, repetition uint8 }

func (l levels) repeated() levels { return levels{l.definition + 1, l.repetition + 1} }

// node is a column, or a part of one. It is not NULL where the definition level reaches its own.
type node struct {
	t types.Type
	levels
	children []*node

	// Leaves only.
	index    int
	physical parquet.Type
	width    int // of a stored value; 0 for byte arrays
	logical
}

func (n *node) firstLeaf() *node {
	for len(n.children) > 0 {
		n = n.children[0]
	}
	return n
}

// declared is the node's type, with Null for each leaf that has no type of its own.
func (n *node) declared() types.Type {
	if n.untyped {
		return types.Null
	}
	t := n.t
	t.Fields = slices.Clone(t.Fields)
	for i, child := range n.children {
		t.Fields[i].Type = child.declared()
	}
	return t
}

// typeOptions are the user's choices where a file does not say which type it holds.
type typeOptions struct {
	binaryAsString, int96AsNanos bool
	wideDecimal                  types.Type
}

// schemaMapping turns Parquet's schema into SQL types.
type schemaMapping struct {
	typeOptions
	calendar calendar
	leaves   int
}

func (m *schemaMapping) fields(group *schema.GroupNode, at levels) ([]*node, []types.Field, error) {
	nodes, fields := make([]*node, group.NumFields()), make([]types.Field, group.NumFields())
	for i := range nodes {
		var err error
		if nodes[i], err = m.field(group.Field(i), at); err != nil {
			return nil, nil, err
		}
		fields[i] = types.Field{Name: group.Field(i).Name(), Type: nodes[i].t}
	}
	return nodes, format.Unique(fields), nil
}

func (m *schemaMapping) field(field schema.Node, at levels) (*node, error) {
	switch field.RepetitionType() {
	case parquet.Repetitions.Optional:
		at.definition++
	case parquet.Repetitions.Repeated:
		element, err := m.content(field, at.repeated())
		return listOf(element, at, err)
	}
	return m.content(field, at)
}

func listOf(element *node, at levels, err error) (*node, error) {
	if err != nil {
		return nil, err
	}
	return &node{t: types.List(element.t), levels: at, children: []*node{element}}, nil
}

// content maps a field to a node. At already includes the levels that the field itself adds.
func (m *schemaMapping) content(field schema.Node, at levels) (*node, error) {
	group, ok := field.(*schema.GroupNode)
	if !ok {
		return m.leaf(field.(*schema.PrimitiveNode), at)
	}
	if group.NumFields() == 0 {
		return nil, corrupt("the group %s has no fields", group.Name())
	}
	if inner := group.Field(0); group.NumFields() == 1 && inner.RepetitionType() == parquet.Repetitions.Repeated {
		switch group.ConvertedType() {
		case schema.ConvertedTypes.List:
			element, err := m.element(group.Name(), inner, at.repeated())
			return listOf(element, at, err)
		case schema.ConvertedTypes.Map, schema.ConvertedTypes.MapKeyValue:
			entry, err := m.content(inner, at.repeated())
			if err == nil && len(entry.children) == 2 {
				entry.t.Fields[0].Name, entry.t.Fields[1].Name = "key", "value"
			}
			entries, err := listOf(entry, at, err)
			// Some writers leave out the values, or let keys be NULL. That is only a list.
			if err == nil && entry.t.ID == types.StructID && len(entry.children) == 2 && inner.(*schema.GroupNode).Field(0).RepetitionType() == parquet.Repetitions.Required {
				entries.t.ID = types.MapID
			}
			return entries, err
		}
	}
	children, fields, err := m.fields(group, at)
	return &node{t: types.Struct(fields...), levels: at, children: children}, err
}

// element follows the format's rules for telling a three-level list from the older two-level ones.
func (m *schemaMapping) element(list string, repeated schema.Node, at levels) (*node, error) {
	group, ok := repeated.(*schema.GroupNode)
	if !ok || group.NumFields() != 1 || group.Name() == "array" || group.Name() == list+"_tuple" ||
		group.Field(0).RepetitionType() == parquet.Repetitions.Repeated {
		return m.content(repeated, at)
	}
	return m.field(group.Field(0), at)
}

func (m *schemaMapping) leaf(field *schema.PrimitiveNode, at levels) (*node, error) {
	leaf := &node{levels: at, index: m.leaves, physical: field.PhysicalType()}
	m.leaves++
	switch leaf.physical {
	case parquet.Types.Boolean:
		leaf.t, leaf.width = types.Boolean, 1
	case parquet.Types.Int32:
		leaf.t, leaf.width = types.Integer, 4
	case parquet.Types.Int64:
		leaf.t, leaf.width = types.BigInt, 8
	case parquet.Types.Int96:
		leaf.t, leaf.width, leaf.conversion = types.Timestamp, 12, fromInt96
		if m.int96AsNanos {
			leaf.t, leaf.conversion = types.TimestampNS, fromInt96Nanos
		}
	case parquet.Types.Float:
		leaf.t, leaf.width = types.Float, 4
	case parquet.Types.Double:
		leaf.t, leaf.width = types.Double, 8
	case parquet.Types.ByteArray:
		leaf.t = types.Blob
		if m.binaryAsString {
			leaf.t = types.Varchar
		}
	case parquet.Types.FixedLenByteArray:
		leaf.t, leaf.width = types.Blob, field.TypeLength()
	default:
		return nil, corrupt("the column %s has an unknown physical type", field.Name())
	}
	if err := leaf.annotate(field.LogicalType()); err != nil {
		return nil, err
	}
	if leaf.conversion == fromWideDecimal {
		leaf.t = widedecimal.Type(leaf.scale, m.wideDecimal)
	}
	m.calendar.apply(leaf, field.LogicalType())
	return leaf, nil
}
