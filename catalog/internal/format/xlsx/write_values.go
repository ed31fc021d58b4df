package xlsx

import (
	"math"
	"strconv"
	"strings"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/data/types"
)

// excelDigits is how many digits of a number Excel shows, and keeps when a cell is edited.
const excelDigits = 15

// native gives a value as a number or a boolean, with its number format, or else nil.
func (w *writer) native(v *batch.Vector, row int) (content any, code string) {
	switch t := v.Type; {
	case t.ID == types.BooleanID:
		return v.Int(row) != 0, ""
	case t.IsNumeric():
		return number(t, w.spell(v, row))
	case t.ID == types.DateID:
		return dated(v.Int(row), 0, "yyyy-mm-dd")
	case t.IsTemporal():
		return clocked(t, v.Int(row))
	case t.ID == types.IntervalID:
		span := v.Value(row).Interval
		if days, micros := civil.FloorDiv(span.Micros, civil.Day); span.Months == 0 && days+int64(span.Days) >= 0 {
			return timed(days+int64(span.Days), micros, "[h]:mm:ss")
		}
	}
	return nil, ""
}

func number(t types.Type, spelled string) (content any, code string) {
	parsed, err := strconv.ParseFloat(spelled, 64)
	if err != nil || math.IsNaN(parsed) || math.IsInf(parsed, 0) {
		return nil, ""
	}
	if t.IsFloat() {
		return exactNumber(parsed), ""
	}
	whole, fraction, _ := strings.Cut(spelled, ".")
	if len(strings.TrimLeft(whole+strings.TrimRight(fraction, "0"), "-0")) > excelDigits {
		return nil, ""
	}
	if fraction == "" {
		return int64(parsed), "0"
	}
	const mostPlaces = 30
	return exactNumber(parsed), "0." + strings.Repeat("0", min(len(fraction), mostPlaces))
}

// clocked converts a time or a timestamp. An instant becomes the time on the wall clock, if that tells it from all others.
func clocked(t types.Type, ticks int64) (content any, code string) {
	if t.IsNanos() {
		if ticks%1000 != 0 {
			return nil, ""
		}
		ticks /= 1000
	}
	if t.IsZoned() {
		wall, ok := t.Zone().Wall(ticks)
		if instant, _ := t.Zone().Instant(wall); !ok || instant != ticks {
			return nil, ""
		}
		ticks = wall
	}
	days, micros := civil.FloorDiv(ticks, civil.Day)
	if !t.IsTime() {
		return dated(days, micros, "yyyy-mm-dd hh:mm:ss")
	}
	if days > 0 { // 24:00:00
		return nil, ""
	}
	return timed(0, micros, "hh:mm:ss")
}

func dated(day, micros int64, code string) (any, string) {
	if day-epoch1900 < firstSureSerial || day > lastDay {
		return nil, ""
	}
	return timed(day-epoch1900, micros, code)
}

func timed(days, micros int64, code string) (any, string) {
	if micros%1000 != 0 {
		code = strings.TrimSuffix(code, "ss") + microsMark
	} else if micros%civil.Second != 0 {
		code += ".000"
	}
	serial := serialOf(days, micros)
	if sameDays, sameMicros := splitSerial(serial, micros%1000 != 0); sameDays != days || sameMicros != micros {
		return nil, ""
	}
	return exactNumber(serial), code
}
