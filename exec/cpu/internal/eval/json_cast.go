package eval

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/jsondoc"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// jsonCastKernel is castKernel where either type is JSON.
func jsonCastKernel(from, to types.Type) kernel {
	switch {
	case to.ID == types.VarcharID:
		return retypeText
	case from.ID == types.VarcharID:
		validator := new(jsondoc.Validator)
		return func(c *call) { validateJSON(c, validator) }
	case to.ID == types.JSONID:
		return func(c *call) {
			operand := c.export(c.args[0])
			c.writeDocuments(func(dst []byte, row int32) []byte { return text.AppendJSON(dst, operand, int(row), c.roomFor) })
		}
	}
	return fromJSON(to, true)
}

// retypeText shares strings under another type. A dictionary has a type too, so it becomes a view.
func retypeText(c *call) {
	if c.share(c.args[0]); c.out.Dict != nil {
		c.out.Dict, c.out.isView = c.scratch.Vector(*c.out.Dict), true
		c.out.Dict.Type = c.out.Type
	}
}

func validateJSON(c *call, validator *jsondoc.Validator) {
	retypeText(c)
	documents := c.textArg(0)
	for i, row := range c.live() {
		if err := validator.Validate(documents.at(row)); err != nil {
			c.fail(int(row), err.Error())
		}
		if c.stopsAt(i) {
			return
		}
	}
}

func jsonTransform(op expr.Op) kernel {
	return func(c *call) {
		c.source = &expr.Expr{Op: op, Type: c.source.Type, Pos: c.source.Pos}
		fromJSON(c.out.Type, false)(c)
	}
}

// fromJSON converts values to a type, within which null is NULL and a string is what it says. A container is split
// into its children, which are then converted as those of a list or a struct are. With allKeys, an object fails if it
// has a key that the struct lacks.
func fromJSON(to types.Type, allKeys bool) kernel {
	if !to.IsNested() {
		return scalarFromJSON
	}
	parts := make([]kernel, len(to.Fields))
	for i, field := range to.Fields {
		parts[i] = fromJSON(field.Type, allKeys)
	}
	if to.ID == types.MapID {
		ofEntry := []kernel{castKernel(types.Varchar, to.Key()), fromJSON(to.Value(), allKeys)}
		parts[0] = func(c *call) { c.castChildren(ofEntry, nil, c.args[0].Children) }
	}
	return func(c *call) {
		split := c.splitItems
		if to.ID == types.StructID {
			split = func() ([]int64, []*batch.Vector) { return nil, c.splitFields(allKeys) }
		}
		if offsets, children := split(); c.err == nil {
			c.castChildren(parts, offsets, children)
		}
	}
}

func scalarFromJSON(c *call) {
	documents, to := c.textArg(0), c.out.Type
	c.writeStrings(func(dst []byte, row int32) []byte {
		v := jsondoc.Root(documents.at(row))
		if v.IsNull() {
			c.setNull(int(row))
		}
		return appendAs(dst, v, to)
	})
	if to.IsText() || c.err != nil {
		return
	}
	texts := c.out.Vector
	texts.Type = types.Varchar
	converted := c.castItems(castKernel(types.Varchar, to), c.source, &texts, c.raise)
	if converted != nil {
		c.share(c.adopt(converted))
	}
}

// appendAs writes the text that a cast to that type takes for the value.
func appendAs(dst []byte, v jsondoc.Value, to types.Type) []byte {
	switch {
	case to.ID == types.JSONID:
		return jsondoc.AppendCompact(dst, v)
	case v.IsString() || v.IsContainer() || !to.IsNumeric() && to.ID != types.BooleanID:
		return jsondoc.AppendText(dst, v)
	case v.IsBoolean():
		return append(dst, '0'+flag(v[0] == 't'))
	case to.ID == types.BooleanID:
		number, _ := text.ParseFloat64(v)
		return append(dst, '0'+flag(number != 0))
	case to.IsInteger() && bytes.IndexByte(v, '.') >= 0:
		number, _ := text.ParseFloat64(v)
		return strconv.AppendFloat(dst, math.RoundToEven(number), 'f', 0, 64)
	}
	return append(dst, v...)
}

// container gives a row's value if it is an object or an array, as wanted. Otherwise it gives nil.
func (c *call) container(documents *texts, row int, object bool) jsondoc.Value {
	if c.out.IsNull(row) {
		return nil
	}
	switch v := jsondoc.Root(documents.at(int32(row))); {
	case v.IsNull():
		c.setNull(row)
	case c.out.Type.ID == types.StructID && c.source.Op == expr.TryCast && object && !v.IsObject(): // each field is missing
	case object && !v.IsObject():
		c.fail(row, "it is not an object")
	case !object && !v.IsArray():
		c.fail(row, "it is not an array")
	default:
		return v
	}
	return nil
}

// splitItems gives the elements of arrays, or for a map the keys and values of objects.
func (c *call) splitItems() (offsets []int64, children []*batch.Vector) {
	documents, isMap := c.textArg(0), c.out.Type.ID == types.MapID
	offsets = zeroed[int64](c.workspace, c.rows+1)
	made := c.newTextColumns(types.Varchar, types.JSON)
	for row := 0; row < c.rows && !c.stopsAt(row); row++ {
		for key, child := range c.container(documents, row, isMap).Children() {
			if made[1].add(child); isMap {
				made[0].add(key.Text())
			}
		}
		offsets[row+1] = int64(made[1].len())
	}
	items := made[1].vector()
	if isMap {
		entry := types.Map(types.Varchar, types.JSON).Element()
		items = &batch.Vector{Type: entry, Storage: types.Record, Len: items.Len, Children: []*batch.Vector{made[0].vector(), items}}
	}
	return offsets, []*batch.Vector{items}
}

// splitFields gives, for each field of the result, the value of that key in each object; for a tuple, that element of each array.
func (c *call) splitFields(allKeys bool) (children []*batch.Vector) {
	documents, fields, strict := c.textArg(0), c.out.Type.Fields, c.source.Op == expr.Cast
	positions, isTuple := map[string]int{}, c.out.Type.IsTuple()
	for i, field := range fields {
		positions[field.Name] = i
	}
	made, found := c.newTextColumns(slices.Repeat([]types.Type{types.JSON}, len(fields))...), make([]jsondoc.Value, len(fields))
	for row := 0; row < c.rows && !c.stopsAt(row); row++ {
		clear(found)
		position := 0
		for key, child := range c.container(documents, row, !isTuple).Children() {
			i, known := positions[string(key.Text())]
			if isTuple {
				i, known, position = position, position < len(found), position+1
			}
			if known && found[i] == nil {
				found[i] = child
			} else if !known && strict && allKeys {
				c.fail(row, "it has a child that the type lacks, "+abbreviate(cmp.Or(string(key), string(child))))
			}
		}
		for i, child := range found {
			if made[i].add(child); child == nil && strict && !c.out.IsNull(row) {
				c.fail(row, "it lacks the child "+cmp.Or(fields[i].Name, strconv.Itoa(i)))
			}
		}
	}
	for i := range made {
		children = append(children, made[i].vector())
	}
	return children
}

// textColumn collects strings, for an operation that makes several columns of them at once.
type textColumn struct {
	*workspace
	t     types.Type
	total *int // the bytes of all those columns
	data  []byte
	ends  []int64
	valid []byte
}

func (w *workspace) newTextColumns(each ...types.Type) []textColumn {
	made, total := make([]textColumn, len(each)), new(int)
	for i, t := range each {
		made[i] = textColumn{workspace: w, t: t, total: total, ends: []int64{0}}
	}
	return made
}

func (t *textColumn) len() int { return len(t.ends) - 1 }

// add takes nil for NULL. It adds nothing if there is no room.
func (t *textColumn) add(s []byte) {
	if *t.total += len(s) + 16; !t.roomFor(*t.total) {
		return
	}
	if t.len()%64 == 0 {
		t.valid = append(t.valid, make([]byte, 8)...)
	}
	if s != nil {
		batch.SetBit(t.valid, t.len())
	}
	t.data = append(t.data, s...)
	t.ends = append(t.ends, int64(len(t.data)))
}

func (t *textColumn) vector() *batch.Vector {
	return &batch.Vector{Type: t.t, Storage: types.Bytes, Len: t.len(), Validity: mem.Of(t.valid), Offsets: mem.Of(t.ends), Values: mem.Of(t.data)}
}
