package cells

import (
	"bytes"
	"context"
	"fmt"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/civil"
	"github.com/gsql/gsql/internal/int128"
	"github.com/gsql/gsql/internal/mem"
	"github.com/gsql/gsql/internal/text"
	"github.com/gsql/gsql/internal/types"
)

// Spelling is how a column writes its values. The zero value is as CAST reads them.
type Spelling struct {
	options      *Options
	order, style reading
}

// BadCell says which cell could not be read, and why.
type BadCell struct {
	Row    int
	Reason string
}

func (b *BadCell) Error() string { return b.Reason }

// Column reads cells as a vector, which the caller owns. A blank cell is NULL unless it is a string.
func Column(ctx context.Context, pool *mem.Pool, t types.Type, spelling Spelling, cells [][]byte) (*batch.Vector, error) {
	c := column{Spelling: spelling, pool: pool, cells: cells, result: &batch.Vector{Type: t, Storage: t.Physical(), Len: len(cells)}}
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
	cells  [][]byte
	result *batch.Vector
	buffer []byte
}

func (c *column) fill() error {
	switch t := c.result.Type; t.ID {
	case types.VarcharID, types.BlobID:
		return c.strings()
	case types.BigIntID:
		return fill(c, parseBigInt)
	case types.DoubleID:
		return fill(c, text.ParseFloat64)
	case types.FloatID:
		return fill(c, text.ParseFloat32)
	case types.IntervalID:
		return fill(c, text.ParseInterval)
	case types.DateID:
		if c.order == 0 {
			return fill(c, parseDate)
		}
	}
	switch c.result.Storage {
	case types.Int8:
		return fillStored[int8](c)
	case types.Int16:
		return fillStored[int16](c)
	case types.Int32:
		return fillStored[int32](c)
	case types.Int64:
		return fillStored[int64](c)
	}
	return fill(c, func(cell []byte) (int128.Int, bool) { return text.ParseStored(cell, c.result.Type) })
}

func parseDate(cell []byte) (int32, bool) {
	if days, ok := isoDate(cell); ok {
		return days, true
	}
	stored, ok := text.ParseStored(cell, types.Date)
	return int32(stored.Lo), ok
}

func fillStored[T int8 | int16 | int32 | int64](c *column) error {
	if c.order != 0 && !c.result.Type.IsNumeric() {
		return fill(c, func(cell []byte) (T, bool) {
			stored, ok := c.localMoment(cell)
			return T(stored), ok
		})
	}
	return fill(c, func(cell []byte) (T, bool) {
		stored, ok := text.ParseStored(cell, c.result.Type)
		return T(stored.Lo), ok
	})
}

func fill[T any](c *column, parse func([]byte) (T, bool)) (err error) {
	if c.result.Values, err = c.pool.Zeroed(len(c.cells) * c.result.Storage.Width()); err != nil {
		return err
	}
	values, local := batch.Values[T](c.result), c.style != 0 && c.result.Type.IsNumeric()
	for row, cell := range c.cells {
		if cell = trim(cell); len(cell) == 0 {
			if err := c.setNull(row); err != nil {
				return err
			}
			continue
		}
		if local && c.style != asPoint|asComma && c.options.wellFormed(cell, c.style) {
			c.buffer = c.options.respell(c.buffer[:0], cell, c.style)
			cell = c.buffer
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
		if c.result.Validity, err = c.pool.Zeroed(batch.BitmapBytes(len(c.cells))); err != nil {
			return err
		}
		batch.FillBits(c.result.Validity.Bytes(), 0, len(c.cells), true)
	}
	batch.ClearBit(c.result.Validity.Bytes(), row)
	return nil
}

// localMoment reads a date or a time in any spelling.
func (c *column) localMoment(cell []byte) (int64, bool) {
	t, m := c.result.Type, c.options.parseMoment(cell)
	if micros, _, _, ok := parseClock(cell); ok && t.ID == types.TimeID {
		return micros, true
	}
	if m.fits == 0 || t.ID == types.BooleanID {
		stored, ok := text.ParseStored(cell, t)
		return stored.Int64(), ok
	}
	open := m.fits & c.order
	if open == 0 || open == asMoment && m.dayFirst != m.monthFirst {
		return 0, false
	}
	days := int64(m.dayFirst)
	if open == asMonthFirst {
		days = int64(m.monthFirst)
	}
	switch t.ID {
	case types.DateID:
		return days, true
	case types.TimeID:
		return m.micros, true
	case types.TimestampTZID:
		m.micros -= m.offset
	}
	return civil.Timestamp(days, m.micros)
}

func (c *column) refuse(row int) error {
	cell, t := trim(c.cells[row]), c.result.Type
	reason := "is not a valid " + t.String()
	switch {
	case t.IsNumeric() && c.style == asPoint|asComma && bytes.IndexByte(cell, ',') >= 0:
		reason = "is ambiguous, as the comma may be a decimal comma or stand between thousands; say which with decimal_separator = ',' or thousands = ','"
	case !t.IsNumeric() && c.order == asMoment && c.options.parseMoment(cell).fits == asMoment:
		option := "dateformat"
		if c.options.parseMoment(cell).seen&hasClock != 0 {
			option = "timestampformat"
		}
		reason = fmt.Sprintf("is ambiguous, as the day or the month may come first; say which with the option %s, such as '%s' or '%s'",
			option, suggest(cell, "%d", "%m"), suggest(cell, "%m", "%d"))
	}
	return &BadCell{Row: row, Reason: fmt.Sprintf("%.60q %s", cell, reason)}
}

// suggest writes the format of a date in numbers, and of any time after it.
func suggest(cell []byte, first, second string) (pattern []byte) {
	hour, year := "%H", "%Y"
	twelve := isWord(cell[len(cell)-2:], "am", "pm")
	if twelve {
		hour, cell = "%I", cell[:len(cell)-2]
	}
	if _, rest := cutDate(cell); !isDigit(cell[len(cell)-len(rest)-3]) {
		year = "%y"
	}
	for parts := []string{first, second, year, hour, "%M", "%S", "%f"}; len(cell) > 0 && len(parts) > 0; {
		if digits := countDigits(cell); digits > 0 {
			pattern, parts, cell = append(pattern, parts[0]...), parts[1:], cell[digits:]
		} else {
			pattern, cell = append(pattern, cell[0]), cell[1:]
		}
	}
	if twelve {
		return append(pattern, "%p"...)
	}
	return pattern
}

func (c *column) strings() (err error) {
	size := 0
	for _, cell := range c.cells {
		size += len(cell)
	}
	if c.result.Offsets, err = c.pool.Zeroed(8 * (len(c.cells) + 1)); err != nil {
		return err
	}
	if c.result.Values, err = c.pool.Alloc(size); err != nil {
		return err
	}
	data, offsets := c.result.Values.Bytes()[:0], c.result.Positions()
	var ok bool
	for row, cell := range c.cells {
		if cell == nil {
			if err := c.setNull(row); err != nil {
				return err
			}
		} else if c.result.Type.ID == types.VarcharID {
			data = append(data, cell...)
		} else if data, ok = text.ParseBlob(data, cell); !ok { // a blob is never longer than its spelling
			return c.refuse(row)
		}
		offsets[row+1] = int64(len(data))
	}
	return nil
}

func (c *column) nested(ctx context.Context) (*batch.Vector, error) {
	texts := make([][]byte, len(c.cells))
	for row, cell := range c.cells {
		if len(trim(cell)) > 0 {
			texts[row] = cell
		}
	}
	parsed, failed, err := text.ParseRows(c.pool, c.result.Type, texts, false, func() error { return parallel.Canceled(ctx) })
	if len(failed) > 0 {
		parsed.Release()
		return nil, c.refuse(failed[0])
	}
	return parsed, err
}
