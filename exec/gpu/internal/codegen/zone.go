package codegen

import (
	"strconv"

	"github.com/gsql/gsql/internal/data/zone"
	"github.com/gsql/gsql/internal/sys/mem"
)

// inZone passes a constant zone's own table. Names that come with the rows need the tables of all zones.
func inZone(c *call) Value {
	z, isKnown := constantZone(c.args[1])
	from, to := c.args[0].Type, c.e.Type
	switch {
	case !isKnown && from.IsTimestamp() != to.IsTimestamp(): // the binder gives text only a constant zone
		return c.unsupported(c.e)
	case !from.IsTimestamp():
		return c.parseInstant(z)
	case !to.IsTimestamp():
		return c.formatTimestamp(z)
	}
	toInstant, inNanos := strconv.FormatBool(to.IsZoned()), strconv.FormatBool(to.IsNanos())
	if isKnown {
		return c.result(c.invoke("zone.cuh", "shift_zone", costly|fails, c.arg(0), c.zone(z), toInstant, inNanos))
	}
	return c.result(c.invoke("zone.cuh", "shift_named_zone", costly|fails, c.arg(0), c.arg(1), c.allZones(), toInstant, inNanos))
}

func addInZone(c *call) Value {
	z, isKnown := constantZone(c.args[2])
	if isKnown {
		return c.result(c.invoke("zone_add.cuh", "add_in_zone", costly|fails, c.arg(0), c.arg(1), c.zone(z)))
	}
	return c.result(c.invoke("zone_add.cuh", "add_in_named_zone", costly|fails, c.arg(0), c.arg(1), c.arg(2), c.allZones()))
}

func constantZone(name Value) (_ *zone.Zone, isKnown bool) {
	if name.constant == nil {
		return nil, false
	}
	return zone.Find([]byte(name.constant.Str))
}

func (c *call) zone(z *zone.Zone) string {
	if z == nil {
		return "Zone{}"
	}
	return "Zone{" + c.pooled("i64", mem.Of(z.Pack()).Bytes()) + ", 0}"
}

func (c *call) allZones() string { return c.pooled("i64", mem.Of(zone.PackAll()).Bytes()) }

func (c *call) formatTimestamp(z *zone.Zone) Value {
	t := c.args[0].Type
	return c.result(c.invoke("format_time.cuh", "format_timestamp", allocates, c.arg(0), c.zone(z), strconv.FormatBool(t.IsZoned()), strconv.FormatBool(t.IsNanos())))
}

func (c *call) parseInstant(z *zone.Zone) Value {
	return c.result(c.invoke("parse_time.cuh", "parse_instant", costly|fails, c.arg(0), c.zone(z), c.allZones(), strconv.FormatBool(c.e.Type.IsNanos())))
}
