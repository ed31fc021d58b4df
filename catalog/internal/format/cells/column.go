package cells

import (
	"bytes"
	"context"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/jsondoc"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Spelling is how a column's values are written: the order of a date's parts, and the separators in numbers. The zero
// value means the forms that CAST reads.
type Spelling struct {
	options      *Options
	order, style reading
	mixedOrders  bool // no single order of day, month and year fits all its dates
}

// Unsurveyed is the Spelling of a column whose type the user gave, and whose cells have not been inspected. Its dates
// may be in any unambiguous form.
func (o *Options) Unsurveyed() Spelling { return Spelling{options: o, order: asMoment} }

// BadCell says which cell could not be read, and why.
type BadCell struct {
	Row    int
	Reason string
}

func (b *BadCell) Error() string { return b.Reason }

// Column reads cells as a vector, which the caller owns. A blank cell is NULL unless it is a string.
func Column(ctx context.Context, pool *mem.Pool, t types.Type, spelling Spelling, cells *Cells) (*batch.Vector, error) {
	c := column{Spelling: spelling, pool: pool, cells: cells, shown: spelling.options.shown(t), result: &batch.Vector{Type: t, Storage: t.Physical(), Len: cells.Len}}
	defer c.result.Release()
	if t.IsNested() {
		return c.nested(ctx)
	}
	if err := c.fill(); err != nil {
		return nil, err
	}
	return c.result.Retain(), nil
}

type column struct {
	Spelling
	pool   *mem.Pool
	cells  *Cells
	result *batch.Vector
	shown  types.Type // the result's type, with the zone of text that has none
	buffer []byte
}

func (c *column) fill() error {
	switch t := c.result.Type; t.ID {
	case types.VarcharID, types.JSONID, types.BlobID:
		return c.strings()
	case types.BigIntID:
		return fill(c, commonBigInts, parseBigInt)
	case types.DoubleID:
		return fill(c, commonDoubles, text.ParseFloat64)
	case types.FloatID:
		return fill(c, nil, text.ParseFloat32)
	case types.IntervalID:
		return fill(c, nil, text.ParseInterval)
	case types.DateID:
		return fillStored(c, commonDates)
	case types.TimestampID:
		if t.DroppedDigits() == 0 {
			return fillStored(c, commonTimestamps)
		}
	}
	switch c.result.Storage {
	case types.Int8:
		return fillStored[int8](c, nil)
	case types.Int16:
		return fillStored[int16](c, nil)
	case types.Int32:
		return fillStored[int32](c, nil)
	case types.Int64:
		return fillStored[int64](c, nil)
	}
	return fill(c, nil, func(cell []byte) (int128.Int, bool) { return text.ParseStored(cell, c.result.Type) })
}

// lacksCentury reports a date such as 24-01-31, which CAST would put in the year 24.
func (c *column) lacksCentury(cell []byte) bool {
	return c.options != nil && countDigits(cell) == 2 && len(cell) > 2 && cell[2] != ':'
}

func fillStored[T int8 | int16 | int32 | int64](c *column, common func([]T, *Cells, int) int) error {
	if c.order != 0 && !c.result.Type.IsNumeric() && c.result.Type.ID != types.EnumID {
		if c.options.hasLayout() {
			common = nil
		}
		return fill(c, common, func(cell []byte) (T, bool) {
			stored, ok := c.localMoment(cell)
			return T(stored), ok
		})
	}
	dated := c.result.Type.IsMoment()
	return fill(c, common, func(cell []byte) (T, bool) {
		stored, ok := text.ParseStored(cell, c.shown)
		return T(stored.Lo), ok && (!dated || !c.lacksCentury(cell))
	})
}

// fill converts every cell. common, if not nil, is a fast path that converts cells until it meets an unusual one; parse
// converts those that it leaves.
func fill[T any](c *column, common func([]T, *Cells, int) int, parse func([]byte) (T, bool)) (err error) {
	if c.result.Values, err = c.pool.Zeroed(c.cells.Len * c.result.Storage.Width()); err != nil {
		return err
	}
	isEnum := c.result.Type.ID == types.EnumID
	values, local := batch.Values[T](c.result), c.style != 0 && c.result.Type.IsNumeric()
	for row := 0; row < c.cells.Len; row++ {
		if common != nil && !local {
			if row = common(values, c.cells, row); row == c.cells.Len {
				break
			}
		}
		cell := trim(c.cells.At(row))
		if isEnum { // a label may be empty, or end in a space
			if position, found := c.result.Type.Labels().Find(c.cells.At(row)); found && c.cells.At(row) != nil {
				batch.Values[int32](c.result)[row] = position
				continue
			}
		}
		if len(cell) == 0 {
			if err := c.setNull(row); err != nil {
				return err
			}
			continue
		}
		if local && c.style != asPoint|asComma && c.options.wellFormed(cell, c.style) {
			c.buffer = c.options.respell(c.buffer[:0], cell, c.style)
			cell = c.buffer
		} else if local && c.style != asPoint && bytes.IndexByte(cell, '.') >= 0 {
			return c.refuse(row) // other rows use the point between thousands, and CAST would read it as a decimal point
		}
		var ok bool
		if values[row], ok = parse(cell); !ok {
			return c.refuse(row)
		}
	}
	return nil
}

func (c *column) setNull(row int) (err error) {
	if !c.result.Nullable() {
		if c.result.Validity, err = c.pool.Zeroed(batch.BitmapBytes(c.cells.Len)); err != nil {
			return err
		}
		batch.FillBits(c.result.Validity.Bytes(), 0, c.cells.Len, true)
	}
	batch.ClearBit(c.result.Validity.Bytes(), row)
	return nil
}

// localMoment parses a date or a time in any supported form, including those that CAST does not read.
func (c *column) localMoment(cell []byte) (int64, bool) {
	t, m := c.shown, c.options.parseMoment(cell)
	if micros, _, _, ok := parseClock(cell); ok && t.IsTime() {
		nanos, _ := text.SubMicros(cell)
		return c.ticks(micros, nanos)
	}
	if m.fits == 0 && m.separator == 0 || t.ID == types.BooleanID {
		stored, ok := text.ParseStored(cell, t)
		return stored.Int64(), ok && !c.lacksCentury(cell)
	}
	day, ok := m.day(c.order)
	if !ok || c.mixedOrders && m.fits != asMoment {
		return 0, false
	}
	days := int64(day)
	switch {
	case t.ID == types.DateID:
		return days, true
	case t.IsTime():
		return c.ticks(m.micros, m.nanos)
	case t.IsZoned() && m.seen&hasZone == 0:
		m.micros -= t.Zone().WallOffset(days*civil.Day + m.micros)
	case t.IsZoned():
		m.micros -= m.offset
	}
	if micros, ok := civil.Timestamp(days, m.micros); ok {
		return c.ticks(micros, m.nanos)
	}
	return 0, false
}

// ticks is a time in the column's unit.
func (c *column) ticks(micros, nanos int64) (int64, bool) {
	if c.result.Type.IsNanos() {
		return civil.Nanos(micros, nanos)
	}
	return c.result.Type.Rounded(micros)
}

func (c *column) strings() (err error) {
	size := 0
	for row := range c.cells.Len {
		size += len(c.cells.At(row))
	}
	if c.result.Offsets, err = c.pool.Zeroed(8 * (c.cells.Len + 1)); err != nil {
		return err
	}
	if c.result.Values, err = c.pool.Alloc(size); err != nil {
		return err
	}
	data, offsets := c.result.Values.Bytes()[:0:size], c.result.Positions()
	const short = 16
	isText, isJSON, ok := c.result.Type.IsText(), c.result.Type.ID == types.JSONID, false
	for row := range c.cells.Len {
		cell := c.cells.At(row)
		if cell == nil || isJSON && len(cell) == 0 {
			if err := c.setNull(row); err != nil {
				return err
			}
		} else if isJSON && jsondoc.Validate(cell) != nil {
			return c.refuse(row)
		} else if end := len(data); isText && len(cell) <= short && cap(cell) >= short && cap(data)-end >= short {
			*(*[short]byte)(data[end : end+short]) = [short]byte(cell[:short]) // one move, where append would be a call
			data = data[:end+len(cell)]
		} else if isText {
			data = append(data, cell...)
		} else if data, ok = text.ParseBlob(data, cell); !ok { // a blob is never longer than its spelling
			return c.refuse(row)
		}
		offsets[row+1] = int64(len(data))
	}
	return nil
}

func (c *column) nested(ctx context.Context) (*batch.Vector, error) {
	texts := make([][]byte, c.cells.Len)
	for row := range c.cells.Len {
		cell := c.cells.At(row)
		if len(trim(cell)) > 0 {
			texts[row] = cell
		}
	}
	parsed, failed, err := text.ParseRows(c.pool, c.shown, texts, false, func() error { return parallel.Canceled(ctx) })
	if len(failed) > 0 {
		parsed.Release()
		return nil, c.refuse(failed[0])
	}
	if err != nil {
		return nil, err
	}
	return parsed.ShownIn(nil), nil
}
