package codegen

import (
	"strconv"
	"strings"

	"github.com/gsql/gsql/internal/ir/function"
)

// strftime reads its format on the device, so one kernel serves all formats.
func strftime(c *call) Value {
	in, name := utc, "Str{}"
	if len(c.args) > 2 {
		in, name = c.zone(2), c.arg(2)
	}
	inNanos := strconv.FormatBool(c.args[0].Type.IsNanos())
	return c.result(c.invoke("strftime.cuh", "format_by_directives", allocates|fails, c.arg(0), inNanos, c.arg(1), in, name))
}

// strptime gives NULL for text that does not match if it only tries. A wrong format fails either way.
func strptime(c *call) Value {
	zones := "nullptr"
	if format := c.args[1].constant; format == nil || strings.Contains(format.Str, "%Z") {
		zones = c.allZones()
	}
	mismatch := c.flag("mismatch")
	code := c.invoke("strptime.cuh", "parse_by_directives", costly|fails, c.arg(0), c.arg(1), zones, strconv.FormatBool(c.e.Type.IsNanos()), mismatch)
	if c.e.Is(function.Strptime) {
		c.failIf(mismatch)
		return c.result(code)
	}
	return c.nullIf(c.result(code), mismatch)
}
