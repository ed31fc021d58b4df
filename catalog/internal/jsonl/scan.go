package jsonl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/gsql/gsql/catalog/internal/cells"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/catalog/internal/textfile"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/mem"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/sqlerr"
	"github.com/gsql/gsql/internal/types"
)

const (
	groupRows = 2048

	// groupItems is how many elements of lists are converted at once. Until then, each takes a slice.
	groupItems = 1 << 16

	// groupBytes of text end a group of either kind early, since each member of an object takes a slice too.
	groupBytes = 1 << 20
)

func (f *file) Scan(request plan.ScanRequest, wanted []types.Type) (plan.Scanner, error) {
	fields := make([]types.Field, len(wanted))
	for i, ordinal := range request.Ordinals {
		fields[i] = types.Field{Name: f.keys[ordinal].Name, Type: wanted[i]}
	}
	return f.text.Scan(request.Memory, func(ctx context.Context, block *textfile.Block, emit func(*batch.Batch) error) error {
		group := builder{ctx: ctx, pool: request.Memory, anyCase: !f.exactRows}.newObjects(fields)
		var starts []int
		var failure error
		flush := func() {
			failure = group.emit(len(starts), emit)
			if bad, ok := errors.AsType[*cells.BadCell](failure); ok {
				failure = block.Error(sqlerr.Data, starts[bad.Row], "%s", bad.Reason)
			}
			starts = starts[:0]
		}
		malformed := f.objects(ctx, block, func(c *cursor) bool {
			start := c.at
			if group.add(c, len(starts)); c.mistake == "" {
				starts = append(starts, start)
			}
			if len(starts) == groupRows || len(starts) > 0 && c.at-starts[0] > groupBytes {
				flush()
			}
			return failure == nil
		})
		if failure == nil {
			flush()
		}
		if failure != nil {
			return failure
		}
		return malformed
	}), nil
}

// builder makes vectors of JSON values that have been checked. A nil value is NULL.
type builder struct {
	ctx     context.Context
	pool    *mem.Pool
	anyCase bool // the names are the user's, and match keys in any case
}

// objects gathers the members of objects by field. Most may be absent, so they are kept sparsely.
type objects struct {
	builder
	fields  []types.Field
	keys    keys
	members [][]member // by key
}

type member struct {
	row   int
	value []byte
}

func (b builder) newObjects(fields []types.Field) *objects {
	o := &objects{builder: b, fields: fields, members: make([][]member, len(fields))}
	for _, field := range fields {
		if _, found := o.keys.positions[field.Name]; !found {
			o.keys.add(field.Name)
		}
	}
	return o
}

func (o *objects) add(c *cursor, row int) {
	c.members(func(key []byte) {
		position, found := o.keys.find(key)
		if !found && o.anyCase {
			position = slices.IndexFunc(o.keys.names, func(name string) bool { return strings.EqualFold(name, string(key)) })
			found = position >= 0
		}
		if value := c.value(); found {
			members := o.members[position]
			if last := len(members) - 1; last >= 0 && members[last].row == row {
				members = members[:last] // a key may be repeated without end, and its last value counts
			}
			o.members[position] = append(members, member{row, value})
		}
	})
}

// build appends a vector of the first rows to columns for each field.
func (o *objects) build(rows int, columns *[]*batch.Vector) error {
	values := make([][]byte, rows)
	for _, field := range o.fields {
		clear(values)
		for _, each := range o.members[o.keys.positions[field.Name]] {
			if each.row < rows {
				values[each.row] = each.value
			}
		}
		column, err := o.vector(field.Type, values)
		if bad, ok := errors.AsType[*cells.BadCell](err); ok {
			bad.Reason = "in " + field.Name + ", " + bad.Reason
		}
		if err != nil {
			return err
		}
		*columns = append(*columns, column)
	}
	return nil
}

// emit sends the rows up to the first that cannot be read, and forgets them all.
func (o *objects) emit(rows int, emit func(*batch.Batch) error) error {
	if rows == 0 {
		return nil
	}
	result := &batch.Batch{Rows: rows}
	defer result.Release()
	err := o.build(rows, &result.Columns)
	if bad, ok := errors.AsType[*cells.BadCell](err); ok {
		if earlier := o.emit(bad.Row, emit); earlier != nil {
			return earlier
		}
	}
	if err != nil {
		return err
	}
	for i := range o.members {
		o.members[i] = o.members[i][:0]
	}
	return emit(result)
}

// vector may change values. In a VARCHAR, whatever is not a string keeps its JSON text.
func (b builder) vector(t types.Type, values [][]byte) (*batch.Vector, error) {
	if err := parallel.Canceled(b.ctx); err != nil {
		return nil, err
	}
	for row, value := range values {
		switch {
		case value == nil || value[0] == 'n':
			values[row] = nil
		case t.ID == types.ListID && value[0] != '[' || t.ID == types.StructID && value[0] != '{':
			return nil, &cells.BadCell{Row: row, Reason: fmt.Sprintf("%.60s is not a valid %s", value, t)}
		case value[0] == '"':
			values[row] = unquote(value)
		}
	}
	if !t.IsNested() {
		return cells.Column(b.ctx, b.pool, t, cells.Spelling{}, values)
	}
	result := &batch.Vector{Type: t, Storage: t.Physical(), Len: len(values)}
	defer result.Release()
	if err := b.nested(result, values); err != nil {
		return nil, err
	}
	return result.Retain(), nil
}

func (b builder) nested(result *batch.Vector, values [][]byte) (err error) {
	if result.Validity, err = b.pool.Zeroed(batch.BitmapBytes(len(values))); err != nil {
		return err
	}
	for row, value := range values {
		if value != nil {
			batch.SetBit(result.Validity.Bytes(), row)
		}
	}
	if result.Storage == types.Items {
		return b.lists(result, values)
	}
	structs := b.newObjects(result.Type.Fields)
	for row, value := range values {
		if value != nil {
			structs.add(&cursor{ctx: b.ctx, data: value}, row)
		}
	}
	return structs.build(len(values), &result.Children)
}

func (b builder) lists(result *batch.Vector, values [][]byte) (err error) {
	if result.Offsets, err = b.pool.Zeroed(8 * (len(values) + 1)); err != nil {
		return err
	}
	offsets, elements := result.Positions(), elements{builder: b, t: result.Type.Element()}
	defer elements.release()
	for row, value := range values {
		if c := (cursor{ctx: b.ctx, data: value}); value != nil {
			c.items('[', ']', func() {
				if item := c.value(); c.mistake == "" {
					elements.add(item)
				}
			})
		}
		offsets[row+1] = int64(elements.count)
	}
	child, err := elements.finish()
	if bad, ok := errors.AsType[*cells.BadCell](err); ok {
		bad.Row = sort.Search(len(values), func(row int) bool { return offsets[row+1] > int64(bad.Row) })
	}
	if err == nil {
		result.Children = []*batch.Vector{child}
	}
	return err
}

// elements makes one vector of the elements of lists, a group at a time.
type elements struct {
	builder
	t            types.Type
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
		group, e.err = e.vector(e.t, e.pending)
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
