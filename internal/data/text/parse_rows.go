package text

import (
	"cmp"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/sys/mem"
)

// ParseRows is Parse, or TryParse, from texts to a vector. It holds only a few Values at a time, and
// ends with poll's error if there is one. A text that is nil gives NULL. So does one that cannot be read,
// and its row is listed in failed.
func ParseRows(to batch.Allocator, t types.Type, texts [][]byte, try bool, poll func() error) (result *batch.Vector, failed []int, err error) {
	p := &rowParser{to: to, try: try, poll: poll}
	rows := p.collect(t)
	defer rows.built.Release()
	for row := 0; row < len(texts) && p.err == nil; row++ {
		if texts[row] == nil {
			rows.addValue(value.Null(t), 0)
		} else if !rows.add(texts[row]) {
			failed = append(failed, row)
		}
	}
	if rows.flush(); p.err != nil {
		return nil, nil, p.err
	}
	return rows.built.Finish(), failed, nil
}

type rowParser struct {
	to   batch.Allocator
	try  bool
	poll func() error
	err  error
}

// collector gathers the values of one vector.
type collector struct {
	*rowParser
	t            types.Type
	built        *batch.Builder
	pending      []value.Value
	pendingBytes int // of their texts
}

func (p *rowParser) collect(t types.Type) *collector {
	return &collector{rowParser: p, t: t, built: batch.NewBuilder(p.to, t)}
}

func (c *collector) flush() {
	c.addVector(batch.FromValues(c.t, c.pending))
	c.pending, c.pendingBytes = c.pending[:0], 0
}

func (c *collector) addVector(v *batch.Vector) {
	if c.err == nil {
		c.err = cmp.Or(c.built.Append(v), c.poll())
	}
}

func (c *collector) addValue(v value.Value, textBytes int) {
	const most = longText / 8 // so that the Values of one-digit items still fit the cache
	c.pending = append(c.pending, v)
	if c.pendingBytes += textBytes + 1; c.pendingBytes >= most {
		c.flush()
	}
}

// add gives a NULL, and false, for a text that cannot be read.
func (c *collector) add(s []byte) (ok bool) {
	v := value.Null(c.t)
	switch {
	case len(s) < longText || !c.t.IsNested() || c.t.ID == types.MapID || c.t.Length > 0:
		var parsed value.Value
		if parsed, ok = parse(s, c.t, c.try); ok {
			v = parsed
		}
	case c.t.ID == types.ListID && c.addLongList(trimSpace(s)), c.t.ID == types.StructID && c.addLongStruct(trimSpace(s)):
		return true
	}
	c.addValue(v, len(s))
	return ok
}

// addItem is parseItem.
func (c *collector) addItem(s []byte) bool {
	if isAnyWord(s, "null") {
		c.addValue(value.Null(c.t), len(s))
		return c.err == nil
	}
	return (c.add(unquoteAs(s, c.t)) || c.try) && c.err == nil
}

func (c *collector) addLongList(s []byte) bool {
	items := c.collect(c.t.Element())
	defer items.built.Release()
	if !eachItem(s, "[]", items.addItem) {
		return false
	}
	c.addNested(items)
	return true
}

func (c *collector) addLongStruct(s []byte) bool {
	fields := make([]*collector, len(c.t.Fields))
	for i, field := range c.t.Fields {
		fields[i] = c.collect(field.Type)
		defer fields[i].built.Release()
		fields[i].addValue(value.Null(field.Type), 0) // unless a later value follows
	}
	if !eachField(s, c.t.Fields, func(position int, item []byte) bool { return fields[position].addItem(item) }) {
		return false
	}
	c.addNested(fields...)
	return true
}

// addNested adds a list of all that its one child has, or a struct of the last value of each.
func (c *collector) addNested(children ...*collector) {
	nested := &batch.Vector{Type: c.t, Storage: c.t.Physical(), Len: 1}
	for _, child := range children {
		if child.flush(); c.err != nil {
			return
		}
		values := child.built.View()
		if nested.Storage == types.Items {
			nested.Offsets = mem.Of([]int64{0, int64(values.Len)})
		} else {
			values = values.Slice(values.Len-1, values.Len)
		}
		nested.Children = append(nested.Children, values)
	}
	c.flush()
	c.addVector(nested)
}
