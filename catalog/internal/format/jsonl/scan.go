package jsonl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog/internal/format/cells"
	"github.com/gsql/gsql/catalog/internal/format/textfile"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

const (
	groupRows = 2048

	// groupItems is how many list elements are converted at once. Each takes a slice header until it is converted.
	groupItems = 1 << 16

	// A group of rows or of list elements also ends at groupBytes of text, since each member of an object takes a slice
	// header too.
	groupBytes = 1 << 20
)

func (f *file) Scan(request plan.ScanRequest, wanted []types.Type) (plan.Scanner, error) {
	columns := make([]column, len(wanted))
	for i, ordinal := range request.Ordinals {
		columns[i] = f.columns[ordinal]
	}
	return f.text.Scan(request.Memory, func(ctx context.Context, block *textfile.Block, emit func(*batch.Batch) error) error {
		group := builder{ctx: ctx, pool: request.Memory, spellings: f.spellings, given: f.given != nil}.newObjects(columns, wanted)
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
	ctx       context.Context
	pool      *mem.Pool
	spellings *cells.Options
	given     bool // the names are the user's, and match keys in any case where none matches exactly
}

// objects gathers the members of objects by column. Most may be absent, so they are kept sparsely.
type objects struct {
	builder
	columns    []column
	types      []types.Type
	keys       keys
	members    [][]member // by key
	whole      []member   // each object's whole text, kept if some column is a map of its members
	keepsWhole bool
	refusing   string // the key of the latest value that could not be read
}

type member struct {
	row   int32
	exact bool // its key matched the column's name in case too
	value []byte
}

func (b builder) newObjects(columns []column, wanted []types.Type) *objects {
	o := &objects{builder: b, columns: columns, types: wanted, members: make([][]member, len(columns))}
	for _, each := range columns {
		if each.except != nil {
			o.keepsWhole = true
		} else if _, found := o.keys.positions[each.key]; !found {
			o.keys.add(each.key)
		}
	}
	return o
}

func (o *objects) add(c *cursor, row int) {
	start := c.at
	c.members(func(key []byte) {
		position, exact := o.keys.find(key)
		found := exact
		if !found && o.given {
			position = slices.IndexFunc(o.keys.names, func(name string) bool { return strings.EqualFold(name, string(key)) })
			found = position >= 0
		}
		if value := c.value(); found {
			members := o.members[position]
			if last := len(members) - 1; last >= 0 && int(members[last].row) == row {
				if members[last].exact && !exact {
					return
				}
				members = members[:last] // a key may be repeated without end, and its last value counts
			}
			o.members[position] = append(members, member{int32(row), exact, value})
		}
	})
	if o.keepsWhole {
		o.whole = append(o.whole, member{row: int32(row), value: c.data[start:c.at]})
	}
}

// build appends one vector for each column to vectors, holding the first rows of the objects gathered.
func (o *objects) build(rows int, vectors *[]*batch.Vector) error {
	values := make([][]byte, rows)
	for i, from := range o.columns {
		clear(values)
		members := o.whole
		if from.except == nil {
			members = o.members[o.keys.positions[from.key]]
		}
		for _, each := range members {
			if int(each.row) < rows {
				values[each.row] = each.value
			}
		}
		vector, err := o.vector(o.types[i], from, values)
		if bad, ok := errors.AsType[*cells.BadCell](err); ok {
			o.refusing, bad.Reason = from.key, "in "+from.key+", "+bad.Reason
		}
		if err != nil {
			return err
		}
		*vectors = append(*vectors, vector)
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
	o.whole = o.whole[:0]
	return emit(result)
}

// vector converts JSON values to type t, and may overwrite values. In a VARCHAR, whatever is not a string keeps its
// JSON text.
func (b builder) vector(t types.Type, from column, values [][]byte) (*batch.Vector, error) {
	if err := parallel.Canceled(b.ctx); err != nil {
		return nil, err
	}
	var opening byte // the bracket or brace that every value of a list or a struct must start with
	for row, value := range values {
		if opening == 0 && value != nil && value[0] != 'n' {
			if opening = '['; t.ID == types.StructID || t.ID == types.MapID || value[0] == '{' && isMapType(t) {
				opening = '{'
			}
		}
		switch {
		case value == nil || value[0] == 'n':
			values[row] = nil
		case t.IsNested() && value[0] != opening:
			return nil, &cells.BadCell{Row: row, Reason: fmt.Sprintf("%.60s is not a valid %s", value, t)}
		case value[0] == '"' && t.ID != types.JSONID:
			values[row] = unquote(value)
		}
	}
	if !t.IsNested() {
		spelling := b.spellings.Unsurveyed()
		if from.shape != nil {
			spelling = from.shape.spelling
		}
		return cells.Column(b.ctx, b.pool, t, spelling, cells.Of(values...))
	}
	result := &batch.Vector{Type: t, Storage: t.Physical(), Len: len(values)}
	defer result.Release()
	if err := b.nested(result, from, values, opening == '{'); err != nil {
		return nil, err
	}
	return result.Retain(), nil
}

func (b builder) nested(result *batch.Vector, from column, values [][]byte, ofObjects bool) (err error) {
	if result.Validity, err = b.pool.Zeroed(batch.BitmapBytes(len(values))); err != nil {
		return err
	}
	for row, value := range values {
		if value != nil {
			batch.SetBit(result.Validity.Bytes(), row)
		}
	}
	if result.Storage == types.Items {
		return b.lists(result, from, values, ofObjects)
	}
	columns, wanted := make([]column, len(result.Type.Fields)), make([]types.Type, len(result.Type.Fields))
	for i, field := range result.Type.Fields {
		columns[i], wanted[i] = column{key: field.Name, shape: from.shape.inner(field.Name)}, field.Type
	}
	structs := b.newObjects(columns, wanted)
	for row, value := range values {
		if value != nil {
			structs.add(&cursor{ctx: b.ctx, data: value}, row)
		}
	}
	return structs.build(len(values), &result.Children)
}
