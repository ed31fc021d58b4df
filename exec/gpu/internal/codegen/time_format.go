package codegen

import "strconv"

// strftime reads its format on the device, so one kernel serves all formats.
func strftime(c *call) Value {
	in, name := utc, "Str{}"
	if len(c.args) > 2 {
		in, name = c.zone(2), c.arg(2)
	}
	inNanos := strconv.FormatBool(c.args[0].Type.IsNanos())
	return c.result(c.invoke("strftime.cuh", "format_by_directives", allocates|fails, c.arg(0), inNanos, c.arg(1), in, name))
}
