package eval

import "github.com/gsql/gsql/internal/data/civil"

const nanosPerDay = 1000 * civil.Day

// castTemporal converts among dates, times and timestamps. A coarser unit rounds down.
func castTemporal(c *call) {
	from, to := c.args[0].Type, c.out.Type
	if from.TicksPerDay() == to.TicksPerDay() && from.IsTime() == to.IsTime() {
		relabel(c)
		return
	}
	ticks, out := c.intArg(0), c.outInts()
	if to.IsTime() && from.IsMoment() {
		if from.IsNanos() {
			each(out, ticks, func(v int64) int64 { _, rest := civil.FloorDiv(v, nanosPerDay); return rest })
		} else {
			each(out, ticks, func(v int64) int64 { _, rest := civil.FloorDiv(v, civil.Day); return rest })
		}
		ticks = out
	}
	// The divisors are spelled out, since the compiler divides by a constant many times faster.
	switch from.TicksPerDay() / to.TicksPerDay() {
	case 0:
		c.refine(out, ticks, to.TicksPerDay()/from.TicksPerDay())
	case 1000:
		each(out, ticks, func(v int64) int64 { micros, _ := civil.FloorDiv(v, 1000); return micros })
	case civil.Day:
		each(out, ticks, func(v int64) int64 { days, _ := civil.FloorDiv(v, civil.Day); return days })
	case nanosPerDay:
		each(out, ticks, func(v int64) int64 { days, _ := civil.FloorDiv(v, nanosPerDay); return days })
	}
}

// refine converts to a unit that is finer by a factor.
func (c *call) refine(out, ticks []int64, factor int64) {
	low, high := c.out.Type.ValidRange()
	least, greatest := low.Int64()/factor, high.Int64()/factor
	for row, v := range ticks {
		if out[row] = v * factor; v < least || v > greatest {
			c.fail(row, overflow)
		}
	}
}
