package codegen

import (
	"fmt"
	"math"
	"strconv"

	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/function"
)

// isExact reports the types whose values are scaled integers.
func isExact(t types.Type) bool { return t.IsExact() || t.ID == types.BooleanID }

func (c *call) cast() Value {
	v, to := c.args[0], c.e.Type
	switch from := v.Type; {
	case from.ID == types.NullID:
		return c.absent(to)
	case from.Equal(to):
		return c.finish(v)
	case to.ID == types.VarcharID:
		return c.format(v)
	case from.ID == types.VarcharID:
		return c.parse(to)
	case from.IsNumeric() && to.ID == types.BooleanID:
		return c.result(v.Code + " != 0")
	case isExact(from) && isExact(to):
		return c.rescale(v, int(to.Scale-from.Scale))
	case isExact(from) && to.IsFloat():
		return c.result(c.exactToFloat(v, to))
	case from.IsFloat() && isExact(to):
		return c.floatToExact(v, to)
	case from.ID == types.FloatID && to.ID == types.DoubleID:
		return c.result(v.Code)
	case from.ID == types.DoubleID && to.ID == types.FloatID:
		return direct("float_math.cuh", "narrow_to_float", fails)(c)
	case from.IsMoment() && to.IsMoment(), (from.IsTimestamp() || from.IsTime()) && to.IsTime():
		return c.castTemporal(v, to)
	}
	return c.unsupported(c.e)
}

// rescale converts between integers and decimals whose scales are that many places apart.
func (c *call) rescale(v Value, places int) Value {
	if places > 0 {
		return c.finish(c.checkedInteger(times, v, c.exactly(v.Type, int128.Pow10(places))))
	}
	return c.finish(c.fitted(c.scaledDown(v, int128.Pow10(-places), halvesAway)))
}

func (c *call) exactToFloat(v Value, to types.Type) string {
	c.Include("float_convert.cuh")
	scale := int(v.Type.Scale)
	if scale == 0 {
		return "to_" + CType(to.Physical()) + "(" + v.Code + ")"
	}
	power, small := c.double(powersOfTen()[scale]), function.DividesExactly(scale, to)
	if between(-small, small).covers(v.bounds()) {
		return "to_double(" + v.Code + ") / " + power
	}
	fives := c.literal(int128.Pow10(scale).Shr(uint(scale)), types.Int128)
	return fmt.Sprintf("decimal_to_float<%s>(%s, %s, %s, %s, %s)",
		CType(to.Physical()), v.Code, c.Param("u64", uint64(small)), power, fives, c.Param("i32", uint64(scale)))
}

func (c *call) floatToExact(v Value, to types.Type) Value {
	whole := "rint(" + c.As(v, types.Float64) + ")"
	if to.ID == types.DecimalID {
		whole = "round(" + c.As(v, types.Float64) + " * " + c.double(powersOfTen()[to.Scale]) + ")"
	}
	helper, converted := "whole_to_i64", between(math.MinInt64, math.MaxInt64)
	if to.Physical() == types.Int128 {
		helper, converted = "whole_to_i128", unbounded
	}
	return c.finish(c.fitted(c.integer(to, c.invoke("float_convert.cuh", helper, fails, whole), converted)))
}

// format is a cast to VARCHAR.
func (c *call) format(v Value) Value {
	switch t := v.Type; t.ID {
	case types.BooleanID:
		return c.result(choose(v.Null, "Str{}", choose(v.Code, c.text("true"), c.text("false"))))
	case types.FloatID, types.DoubleID:
		return direct("format_float.cuh", "format_float", allocates)(c)
	case types.BlobID:
		return direct("format.cuh", "format_blob", allocates)(c)
	case types.JSONID: // a new value, since a dictionary keeps its type
		return c.result("Str(" + c.arg(0) + ")")
	case types.UUIDID:
		return direct("uuid.cuh", "format_uuid", allocates)(c)
	case types.EnumID:
		return c.result(c.invoke("enum.cuh", "label_at", costly, c.arg(0), c.labels(t)))
	case types.DateID:
		return direct("format_time.cuh", "format_date", allocates)(c)
	case types.TimeID:
		return direct("format_time.cuh", "format_time", allocates)(c)
	case types.TimestampID, types.TimestampTZID, types.TimestampNSID, types.TimestampTZNSID:
		return c.formatTimestamp(utc)
	case types.TimeNSID:
		return direct("format_time.cuh", "format_time_ns", allocates)(c)
	case types.IntervalID:
		return direct("format_time.cuh", "format_interval", allocates)(c)
	default:
		hasWholeDigit := strconv.FormatBool(t.ID != types.DecimalID || t.Precision > t.Scale)
		return c.result(c.invoke("format.cuh", "format_decimal", allocates, c.As(v, types.Int128), c.Param("i32", uint64(t.Scale)), hasWholeDigit))
	}
}

// parse is a cast from VARCHAR.
func (c *call) parse(to types.Type) Value {
	const traits = costly | fails
	switch to.ID {
	case types.BooleanID:
		return direct("parse.cuh", "parse_boolean", traits)(c)
	case types.FloatID, types.DoubleID:
		return direct("parse_float.cuh", "parse_float<"+CType(to.Physical())+">", traits)(c)
	case types.BlobID:
		return direct("parse_blob.cuh", "parse_blob", allocates|fails)(c)
	case types.JSONID:
		return direct("json_validate.cuh", "parse_json", traits)(c)
	case types.UUIDID:
		return direct("uuid.cuh", "parse_uuid", traits)(c)
	case types.EnumID:
		return c.result(c.invoke("enum.cuh", "find_label", traits, c.arg(0), c.labels(to)))
	case types.DateID:
		return direct("parse_time.cuh", "parse_date", traits)(c)
	case types.TimeID:
		return directWithin("parse_time.cuh", "parse_time", traits, between(0, civil.Day))(c)
	case types.TimestampID, types.TimestampNSID:
		return c.result(c.invoke("parse_time.cuh", "parse_timestamp", traits, c.arg(0), strconv.FormatBool(to.IsNanos())))
	case types.TimestampTZID, types.TimestampTZNSID:
		return c.parseInstant(utc)
	case types.TimeNSID:
		return directWithin("parse_time.cuh", "parse_time_ns", traits, between(0, to.TicksPerDay()))(c)
	case types.DecimalID:
		code := c.invoke("parse.cuh", "parse_decimal", traits, c.arg(0), c.Param("i32", uint64(to.Scale)))
		return c.finish(c.fitted(c.integer(to, code, unbounded)))
	}
	return c.finish(c.fitted(c.integer(to, c.invoke("parse.cuh", "parse_integer", traits, c.arg(0)), unbounded)))
}
