package codegen

import (
	"strconv"

	"github.com/gsql/gsql/internal/data/zone"
	"github.com/gsql/gsql/internal/sys/mem"
)

const utc = "Zone{}"

func inZone(c *call) Value {
	switch from, to := c.args[0].Type, c.e.Type; {
	case !from.IsTimestamp():
		return c.parseInstant(c.zone(1))
	case !to.IsTimestamp():
		return c.formatTimestamp(c.zone(1))
	default:
		return c.result(c.invoke("zone.cuh", "shift_zone", costly|fails, c.arg(0), c.zone(1), strconv.FormatBool(to.IsZoned()), strconv.FormatBool(to.IsNanos())))
	}
}

func addInZone(c *call) Value {
	return c.result(c.invoke("zone_add.cuh", "add_in_zone", costly|fails, c.arg(0), c.arg(1), c.zone(2)))
}

// zone is the Zone that an operand names. A constant brings only its own table, where other names need those of all zones.
func (c *call) zone(operand int) string {
	if name := c.args[operand].constant; name != nil {
		if z, known := zone.Find([]byte(name.Str)); known {
			return "Zone{" + c.pooled("i64", mem.Of(z.Pack()).Bytes()) + "}"
		}
	}
	c.Include("zone.cuh")
	found := c.Name("zone")
	c.Line("const Zone %s = %s;", found, choose(both(c.needed, not(either(c.null, c.failure.happened()))), "find_zone("+c.arg(operand)+", "+c.allZones()+")", utc))
	c.failIf(found + ".unknown")
	return found
}

func (c *call) allZones() string { return c.pooled("i64", mem.Of(zone.PackAll()).Bytes()) }

func (c *call) formatTimestamp(in string) Value {
	t := c.args[0].Type
	return c.result(c.invoke("format_time.cuh", "format_timestamp", allocates, c.arg(0), in, strconv.FormatBool(t.IsZoned()), strconv.FormatBool(t.IsNanos())))
}

func (c *call) parseInstant(in string) Value {
	return c.result(c.invoke("parse_time.cuh", "parse_instant", costly|fails, c.arg(0), in, c.allZones(), strconv.FormatBool(c.e.Type.IsNanos())))
}
