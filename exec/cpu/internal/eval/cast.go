package eval

import (
	"math"
	"slices"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
)

// castKernel is nil if there is no such cast.
func castKernel(from, to types.Type) kernel {
	exact := from.IsExact() || from.ID == types.BooleanID
	switch {
	case from.ID == types.NullID:
		return func(c *call) { c.share(c.nulls(to, c.rows)) }
	case from.Equal(to):
		return relabel
	case from.ID == types.JSONID || to.ID == types.JSONID:
		return jsonCastKernel(from, to)
	case from.ID == types.EnumID && to.ID == types.VarcharID && from.Labels().Len() > 0:
		return castEnumToText(from)
	case from.ID == types.UUIDID && to.ID == types.BlobID:
		return castUUIDToBlob
	case from.ID == types.BlobID && to.ID == types.UUIDID:
		return castBlobToUUID
	case to.ID == types.VarcharID && (from.IsInteger() || from.ID == types.DateID):
		return castNumberToText(from)
	case to.ID == types.VarcharID:
		return castToText
	case from.ID == types.VarcharID:
		return castFromText
	case from.IsNumeric() && to.ID == types.BooleanID:
		return castToBoolean
	case exact && to.IsExact():
		return rescale
	case exact && to.IsFloat():
		return castExactToFloat
	case from.IsFloat() && to.IsExact():
		return castFloatToExact
	case from.IsFloat() && to.IsFloat():
		return castFloatToFloat
	case from.IsMoment() && to.IsMoment(), (from.IsTimestamp() || from.IsTime()) && to.IsTime():
		return castTemporal
	case from.IsNested() && from.ID == to.ID && len(from.Fields) == len(to.Fields):
		return nestedCast(from, to, castKernel)
	}
	return nil
}

func relabel(c *call) {
	operand := c.args[0]
	if c.out.Type.ID == types.BooleanID {
		operand = c.convert(operand, types.Int8)
	}
	c.share(operand)
}

// castToBoolean is true for all but zero, and so for a NaN.
func castToBoolean(c *call) {
	if operand := c.args[0]; operand.Type.IsFloat() {
		each(c.outBools(), c.doubles(operand), func(v float64) byte { return flag(v != 0) })
	} else {
		each(c.outBools(), values[byte](c.signs(operand)), func(v byte) byte { return v & 1 })
	}
}

// rescale converts among integers and decimals, rounding halves away from zero.
func rescale(c *call) {
	operand := c.args[0]
	if gained := int(c.out.Type.Scale - operand.Type.Scale); gained > 0 {
		c.arithmetic(times, operand, c.repeated(int128.Pow10(gained)))
	} else {
		c.dropDigits(operand, -gained, halfAway)
		c.checkRange()
	}
}

// castExactToFloat gives the nearest float.
func castExactToFloat(c *call) {
	operand, scale := c.args[0], int(c.args[0].Type.Scale)
	nearest := func(v int128.Int) float64 { return v.ScaledFloat64(scale) }
	if c.out.Type.ID == types.FloatID {
		nearest = func(v int128.Int) float64 { return float64(v.ScaledFloat32(scale)) }
	}
	results, power, small := temporary[float64](c.workspace, c.rows), math.Pow10(scale), function.DividesExactly(scale, c.out.Type)
	switch {
	case !operand.isSmall():
		each(results, c.wides(operand), nearest)
	case scale == 0 && (c.out.Type.ID == types.DoubleID || operand.bits <= 53):
		each(results, c.ints(operand), func(v int64) float64 { return float64(v) })
	default:
		each(results, c.ints(operand), func(v int64) float64 {
			if uint64(v+small) > uint64(2*small) {
				return nearest(int128.From(v))
			}
			return float64(v) / power
		})
	}
	c.setFloats(results)
}

// castFloatToExact rounds to an integer with ties to even. For a decimal it multiplies by the power
// of ten, as doubles, and rounds halves away from zero.
func castFloatToExact(c *call) {
	rounded := temporary[float64](c.workspace, c.rows)
	if operand := c.doubles(c.args[0]); c.out.Type.ID == types.DecimalID {
		power := int128.Pow10(int(c.out.Type.Scale)).Float64()
		each(rounded, operand, func(v float64) float64 { return math.Round(v * power) })
	} else {
		each(rounded, operand, math.RoundToEven)
	}
	if !slices.ContainsFunc(rounded, func(v float64) bool { return !(math.Abs(v) < 1<<63) }) {
		each(c.outInts(), rounded, func(v float64) int64 { return int64(v) })
	} else {
		out := c.outWides()
		for row, v := range rounded {
			var fits bool
			if out[row], fits = int128.FromFloat64(v); !fits {
				c.fail(row, overflow)
			}
		}
	}
	c.checkRange()
}

// castFloatToFloat fails if a finite value would become infinite.
func castFloatToFloat(c *call) {
	operand := c.doubles(c.args[0])
	if c.setFloats(operand); c.out.Storage == types.Float32 {
		for row, v := range values[float32](c.out) {
			if math.IsInf(float64(v), 0) && isFinite(operand[row]) {
				c.fail(row, overflow)
			}
		}
	}
}

// castEnumToText copies nothing, since an ENUM's values are codes into its labels.
func castEnumToText(enum types.Type) kernel {
	labels := batch.LabelsOf(enum)
	return func(c *call) {
		c.share(c.convert(c.args[0], min(c.args[0].Storage, types.Int32)))
		c.out.Dict = labels
	}
}

// castNumberToText serves dates and integers, whose columns often have few values.
func castNumberToText(from types.Type) kernel {
	var known textTable
	write := func(dst []byte, stored int64) []byte { return text.AppendStored(dst, int128.From(stored), from) }
	return func(c *call) {
		if !c.args[0].isSmall() || !known.lookUp(c, c.intArg(0), 1, write) {
			castToText(c)
		}
	}
}

func castToText(c *call) {
	switch operand := c.args[0]; {
	case operand.Type.Physical().IsInteger() && operand.isSmall():
		stored := c.ints(operand)
		c.writeStrings(func(dst []byte, row int32) []byte {
			return text.AppendStored(dst, int128.From(stored[row]), operand.Type)
		})
	case operand.Type.ID == types.BlobID:
		transform(text.AppendBlob)(c)
	case operand.Type.IsNested():
		c.writeStrings(func(dst []byte, row int32) []byte { return c.appendRow(dst, operand, int(row)) })
	default:
		c.writeStrings(func(dst []byte, row int32) []byte { return text.Append(dst, operand.Value(int(row))) })
	}
}

func (w *workspace) appendRow(dst []byte, v *column, row int) []byte {
	return text.AppendRow(dst, &v.Vector, row, w.roomFor)
}

const badText = "bad text"

func castFromText(c *call) {
	switch to := c.out.Type; to.Physical() {
	case types.Float32:
		parseEach(c, output[float32](c, types.Float32), text.ParseFloat32)
	case types.Float64:
		parseEach(c, c.outDoubles(), text.ParseFloat64)
	case types.Months:
		parseEach(c, c.outIntervals(), text.ParseInterval)
	case types.Bytes:
		operand := c.textArg(0)
		c.writeStrings(func(dst []byte, row int32) []byte {
			dst, ok := text.ParseBlob(dst, operand.at(row))
			if !ok {
				c.fail(int(row), badText)
			}
			return dst
		})
	case types.Items, types.Record:
		castTextToNested(c)
	case types.Int128:
		parseEach(c, c.outWides(), func(s []byte) (int128.Int, bool) { return text.ParseStored(s, to) })
	default:
		parseEach(c, c.outInts(), func(s []byte) (int64, bool) {
			v, ok := text.ParseStored(s, to)
			return v.Int64(), ok
		})
		*c.out = *c.convert(c.out, to.Physical())
	}
}

func parseEach[T any](c *call, out []T, parse func([]byte) (T, bool)) {
	operand := c.textArg(0)
	for _, row := range c.live() {
		var ok bool
		if out[row], ok = parse(operand.at(row)); !ok {
			c.fail(int(row), badText)
		}
	}
}

func castTextToNested(c *call) {
	operand, texts := c.textArg(0), make([][]byte, c.rows)
	for _, row := range c.live() {
		if texts[row] = operand.at(row); texts[row] == nil {
			texts[row] = []byte{}
		}
	}
	parsed, failed, err := text.ParseRows(&batch.Scratch{Meter: c.meter}, c.out.Type, texts, c.source.Op == expr.TryCast, func() error {
		c.stopped()
		return c.err
	})
	if c.abandon(err); err != nil {
		return
	}
	for _, row := range failed {
		c.fail(row, badText)
	}
	c.share(c.adopt(parsed))
}
