package codegen

import (
	"math"

	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
)

var years = between(-6_000_000, 6_000_000)

// field is the form of a function that extracts a part, such as the month. For a date or a time, the result's
// range is the one that the function declares; for an interval, it is ofInterval.
func field(function string, ofInterval bounds) form {
	return func(c *call) Value {
		if c.args[0].Type.ID == types.IntervalID {
			return directWithin("interval.cuh", function, 0, ofInterval)(c)
		}
		return directWithin("calendar.cuh", function, 0, between(c.e.Func.Min, c.e.Func.Max))(c)
	}
}

func year(c *call) Value {
	if date := c.args[0]; date.isInteger() {
		first, _, _ := civil.Split(date.bounds().least.Int64())
		last, _, _ := civil.Split(date.bounds().greatest.Int64())
		return directWithin("calendar.cuh", "year_of", 0, between(first, last))(c)
	}
	return field("year_of", between(math.MinInt32/12, math.MaxInt32/12))(c)
}

func addDays(c *call) Value {
	c.Include("arithmetic.cuh")
	date, days := c.args[0], c.args[1]
	exact, _ := date.bounds().combine(days.bounds(), plus.exact)
	sum := c.integer(c.e.Type, "wrapping_add("+c.As(date, exact.storage())+", "+c.As(days, exact.storage())+")", exact)
	return c.finish(c.confined(sum, between(civil.MinDate, civil.MaxDate)))
}

func addInterval(c *call) Value {
	if c.e.Type.ID == types.TimeID {
		return directWithin("interval.cuh", "add_to_time", 0, between(0, civil.Day))(c)
	}
	return direct("interval.cuh", "add_to_timestamp", fails)(c)
}

// castTemporal converts among dates, times and timestamps. A coarser unit rounds down.
func (c *call) castTemporal(v Value, to types.Type) Value {
	perDay := v.Type.TicksPerDay()
	if to.IsTime() && v.Type.IsMoment() {
		helper := "time_of_day"
		if v.Type.IsNanos() {
			helper = "nanos_of_day"
		}
		v = c.integer(to, c.invoke("calendar.cuh", helper, 0, c.As(v, types.Int64)), between(0, perDay-1))
	}
	if to.TicksPerDay() <= perDay {
		return c.finish(c.scaledDown(v, int128.From(perDay/to.TicksPerDay()), downwards))
	}
	factor := to.TicksPerDay() / perDay
	least, greatest := to.ValidRange()
	v = c.confined(v, between(least.Int64()/factor, greatest.Int64()/factor))
	return c.finish(c.checkedInteger(times, v, c.exactly(to, int128.From(factor))))
}
