package jsonl

import (
	"errors"
	"fmt"
	"sort"

	"github.com/gsql/gsql/catalog/internal/format/cells"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
)

// isMapType reports whether t is a map or a list of key-value structs, which a JSON object can be read into.
func isMapType(t types.Type) bool {
	if t.Physical() != types.Items {
		return false
	}
	entry := t.Element()
	return entry.ID == types.StructID && len(entry.Fields) == 2 && entry.Fields[0].Name == "key" && entry.Fields[1].Name == "value"
}

// lists fills result from arrays, or if they are all objects, from their members.
func (b builder) lists(result *batch.Vector, from column, values [][]byte, ofObjects bool) (err error) {
	if result.Offsets, err = b.pool.Zeroed(8 * (len(values) + 1)); err != nil {
		return err
	}
	offsets, t := result.Positions(), result.Type.Element()
	keys, items := elements{builder: b}, elements{builder: b, t: t, shape: from.shape.inner("")}
	if ofObjects {
		keys.t, items.t = t.Fields[0].Type, t.Fields[1].Type
	}
	defer keys.release()
	defer items.release()
	for row, value := range values {
		switch c := (cursor{ctx: b.ctx, data: value}); {
		case value == nil:
		case ofObjects:
			c.quotedMembers(func(key []byte) {
				if item := c.value(); c.mistake == "" && (from.except == nil || !from.except[string(unquote(key))]) {
					keys.add(key)
					items.add(item)
				}
			})
		default:
			c.items('[', ']', func() {
				if item := c.value(); c.mistake == "" {
					items.add(item)
				}
			})
		}
		offsets[row+1] = int64(items.count)
		if length := int64(result.Type.Length); length > 0 && value != nil && offsets[row+1]-offsets[row] != length {
			return &cells.BadCell{Row: row, Reason: fmt.Sprintf("%.60s is not a valid %s", value, result.Type)}
		}
	}
	child, err := items.finish()
	if ofObjects && err == nil {
		child, err = keys.beside(t, child)
	}
	if bad, ok := errors.AsType[*cells.BadCell](err); ok {
		bad.Row = sort.Search(len(values), func(row int) bool { return offsets[row+1] > int64(bad.Row) })
	}
	if err == nil {
		result.Children = []*batch.Vector{child}
	}
	return err
}

// beside pairs the collected keys with values, as the entries of a map. It takes ownership of values.
func (e *elements) beside(entry types.Type, values *batch.Vector) (*batch.Vector, error) {
	keys, err := e.finish()
	for row := 0; err == nil && row < keys.Len; row++ {
		if keys.IsNull(row) {
			keys.Release()
			err = &cells.BadCell{Row: row, Reason: "a blank key is not a valid " + keys.Type.String()}
		}
	}
	if err != nil {
		values.Release()
		return nil, err
	}
	return &batch.Vector{Type: entry, Storage: entry.Physical(), Len: e.count, Children: []*batch.Vector{keys, values}}, nil
}

// elements makes one vector of the elements of lists, a group at a time.
type elements struct {
	builder
	t            types.Type
	shape        *shape
	count        int
	pending      [][]byte
	pendingBytes int
	groups       []*batch.Vector
	err          error
}

func (e *elements) add(item []byte) {
	if len(e.pending) == groupItems || e.pendingBytes > groupBytes {
		e.convert()
	}
	e.pending, e.pendingBytes, e.count = append(e.pending, item), e.pendingBytes+len(item), e.count+1
}

func (e *elements) convert() {
	if e.err == nil {
		var group *batch.Vector
		group, e.err = e.vector(e.t, column{shape: e.shape}, e.pending)
		if bad, ok := errors.AsType[*cells.BadCell](e.err); ok {
			bad.Row += e.count - len(e.pending)
		}
		e.groups = append(e.groups, group)
	}
	e.pending, e.pendingBytes = e.pending[:0], 0
}

func (e *elements) finish() (*batch.Vector, error) {
	switch e.convert(); {
	case e.err != nil:
		return nil, e.err
	case len(e.groups) == 1:
		return e.groups[0].Retain(), nil
	}
	return batch.Concat(e.pool, e.t, e.groups...)
}

func (e *elements) release() {
	for _, group := range e.groups {
		group.Release()
	}
}
