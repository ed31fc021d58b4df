package eval

import (
	"bytes"

	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/zone"
	"github.com/gsql/gsql/internal/ir/expr"
)

// eachZone gives each run of rows that name one zone in an argument, and fails those that name none.
func (c *call) eachZone(argument int, visit func(z *zone.Zone, start, end int)) {
	names, valid := c.textArg(argument), c.args[argument].valid()
	for start, end := 0, 0; start < c.rows; start = end {
		if end++; !isValid(valid, start) {
			continue
		}
		name := names.at(int32(start))
		if c.args[argument].constant {
			end = c.rows
		}
		for end < c.rows && (!isValid(valid, end) || bytes.Equal(name, names.at(int32(end)))) {
			end++
		}
		if z, found := zone.Find(name); found {
			visit(z, start, end)
			continue
		}
		for row := start; row < end; row++ {
			c.fail(row, "unknown time zone")
		}
	}
}

// zones is the zone of each row, which is UTC where the row is NULL or has failed.
func (c *call) zones(argument int) []*zone.Zone {
	zones := make([]*zone.Zone, c.rows)
	c.eachZone(argument, func(z *zone.Zone, start, end int) {
		for row := start; row < end; row++ {
			zones[row] = z
		}
	})
	return zones
}

func inZone(c *call) {
	from, to := c.args[0].Type, c.out.Type
	switch {
	case to.ID == types.VarcharID:
		ticks, shown := c.intArg(0), c.shownByRow(from)
		c.writeStrings(func(dst []byte, row int32) []byte { return text.AppendStored(dst, int128.From(ticks[row]), shown(row)) })
	case from.ID == types.VarcharID:
		operand, shown, out := c.textArg(0), c.shownByRow(to), c.outInts()
		for _, row := range c.live() {
			parsed, ok := text.ParseStored(operand.at(row), shown(row))
			if out[row] = parsed.Int64(); !ok {
				c.fail(int(row), "could not convert the string")
			}
		}
	default:
		ticks, out := c.intArg(0), c.outInts()
		c.eachZone(1, func(z *zone.Zone, start, end int) { c.shift(out, ticks, z, start, end) })
	}
}

// shownByRow gives t in the zone that each row's second argument names.
func (c *call) shownByRow(t types.Type) func(row int32) types.Type {
	zones := c.zones(1)
	return func(row int32) types.Type {
		if t.Zone() != zones[row] {
			t = t.ShownIn(zones[row])
		}
		return t
	}
}

// nestedInZone runs as a cast, since only a TRY_CAST makes a NULL of an element that fails.
func nestedInZone(c *call) {
	var z *zone.Zone
	cast := expr.Expr{Op: expr.Cast, Type: c.out.Type, Pos: c.source.Pos}
	if c.rows > 0 {
		if z, _ = zone.Find(c.textArg(1).at(0)); c.intArg(2)[0] != 0 {
			cast.Op = expr.TryCast
		}
	}
	c.source = &cast
	zonedCast(c.args[0].Type, cast.Type, z)(c)
}

// zonedCast is castKernel, for the casts of function.NestedInZone and of any parts that need no zone.
func zonedCast(from, to types.Type, z *zone.Zone) kernel {
	switch {
	case from.IsTimestamp() && to.IsTimestamp() && from.IsZoned() != to.IsZoned():
		return func(c *call) { c.shift(c.outInts(), c.intArg(0), z, 0, c.rows) }
	case from.IsNested() && to.IsNested():
		return nestedCast(from, to, func(from, to types.Type) kernel { return zonedCast(from, to, z) })
	}
	return func(c *call) {
		shown := c.clone(c.args[0])
		shown.Vector = *shown.ShownIn(z)
		c.args, c.out.Type = []*column{shown}, to.ShownIn(z)
		castKernel(shown.Type, c.out.Type)(c)
		c.out.Vector = *c.out.ShownIn(nil)
	}
}

// shift converts some rows between instants and the wall clock, whichever way the result's type says.
func (c *call) shift(out, ticks []int64, z *zone.Zone, start, end int) {
	toInstant, inNanos := c.out.Type.IsZoned(), c.out.Type.IsNanos()
	for row := start; row < end; row++ {
		micros, more, fits := ticks[row], int64(0), false
		if inNanos {
			micros, more = civil.FloorDiv(micros, 1000)
		}
		if toInstant {
			out[row], fits = z.Instant(micros)
		} else {
			out[row], fits = z.Wall(micros)
		}
		if inNanos {
			out[row], fits = civil.Nanos(out[row], more)
		}
		if !fits {
			c.fail(row, outOfRange)
		}
	}
}

func addInZone(c *call) {
	instants, intervals, out := c.intArg(0), c.intervalArg(1), c.outInts()
	c.eachZone(2, func(z *zone.Zone, start, end int) {
		for row := start; row < end; row++ {
			var exists bool
			if out[row], exists = movedIn(z, instants[row], intervals[row]); !exists {
				c.fail(row, outOfRange)
			}
		}
	})
}

// movedIn adds an interval to an instant. Months and days move the zone's wall clock, and the rest is elapsed time, which
// comes first if the interval goes back. Days that end on a repeated time keep the offset that they began with, if they can.
func movedIn(z *zone.Zone, instant int64, v types.IntervalValue) (_ int64, exists bool) {
	exists = true
	checked := func(result int64, ok bool) int64 { exists = exists && ok; return result }
	if v.Months < 0 || v.Days < 0 || v.Micros < 0 {
		instant, v.Micros = checked(moved(instant, types.IntervalValue{Micros: v.Micros})), 0
	}
	if v.Months != 0 {
		wall := checked(moved(checked(z.Wall(instant)), types.IntervalValue{Months: v.Months}))
		instant = checked(z.Instant(wall))
	}
	if v.Days != 0 {
		offset := z.Offset(instant)
		if instant = checked(moved(instant, types.IntervalValue{Days: v.Days})); z.Offset(instant) != offset {
			instant = checked(z.Instant(checked(moved(instant, types.IntervalValue{Micros: offset}))))
		}
	}
	if v.Micros != 0 {
		instant = checked(moved(instant, types.IntervalValue{Micros: v.Micros}))
	}
	return instant, exists
}
