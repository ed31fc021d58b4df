package xlsx

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
)

// value gives no kind for an empty cell.
func (w *workbook) value(held content, typeName, styleNumber string) (kind, string, error) {
	isString := typeName == "str" || typeName == "inlineStr"
	if !isString {
		held.text = strings.TrimSpace(held.text)
	}
	switch {
	case held.formula && (!held.hasValue || !isString && (held.text == "" || held.text == "0" && typeName != "b" && w.uncomputed)):
		return isUnknown, "has a formula with no stored result; open the workbook in a spreadsheet and save it", nil
	case held.text == "" && (!isString || held.formula || !held.hasValue):
		return 0, "", nil
	case isString:
		return isText, unescape(held.text), nil
	}
	switch typeName {
	case "s":
		if position, err := strconv.Atoi(held.text); err == nil && position >= 0 && position < len(w.shared.all) {
			return isText, w.shared.all[position], nil
		}
	case "e":
		return isError, held.text, nil
	case "b":
		if truth, err := strconv.ParseBool(held.text); err == nil {
			return isBoolean, strconv.FormatBool(truth), nil
		}
	case "d":
		found, spelled := isoMoment(held.text)
		return found, spelled, nil
	case "", "n":
		if number, err := strconv.ParseFloat(held.text, 64); err == nil {
			found, spelled := w.number(held.text, number, styleNumber)
			return found, spelled, nil
		}
	}
	return 0, "", fmt.Errorf("%.40q is no value of the type %.10q", held.text, typeName)
}

func isoMoment(stored string) (kind, string) {
	moment, ok := text.ParseTimestamp([]byte(stored))
	if days, micros := civil.SplitTimestamp(moment); ok && micros == 0 {
		return isDate, string(text.AppendDate(nil, int32(days)))
	} else if ok {
		return isTimestamp, string(text.AppendTimestamp(nil, moment))
	}
	if micros, ok := text.ParseTime([]byte(stored)); ok {
		return isTime, string(text.AppendTime(nil, micros))
	}
	return isText, stored
}

func (w *workbook) number(stored string, number float64, styleNumber string) (kind, string) {
	if position, err := strconv.Atoi(styleNumber); err == nil && position >= 0 && position < len(w.styles) {
		if shown := w.styles[position]; shown.date || shown.clock {
			return w.moment(number, shown)
		}
	}
	if whole, err := strconv.ParseInt(stored, 10, 64); err == nil { // some programs store more digits than Excel would
		return isWhole, strconv.FormatInt(whole, 10)
	}
	if number == math.Trunc(number) && math.Abs(number) < 1<<53 {
		return isWhole, strconv.FormatInt(int64(number), 10)
	}
	return isFraction, string(text.AppendFloat64(nil, number))
}

func (w *workbook) moment(serial float64, shown style) (kind, string) {
	const mostDays = 3_000_000
	unknown := func() string { return fmt.Sprintf("is formatted as a date, but no date has the number %v", serial) }
	if !(math.Abs(serial) < mostDays) {
		return isUnknown, unknown()
	}
	days, micros := splitSerial(serial, shown.keepsMicros)
	switch {
	case shown.elapsed || !shown.date && days != 0 && days < 366: // a later one is a timestamp whose date is not shown
		return isDuration, string(text.AppendInterval(nil, types.IntervalValue{Micros: days*civil.Day + micros}))
	case days == 0 && (!shown.date || micros != 0 && !w.uses1904):
		return isTime, string(text.AppendTime(nil, micros))
	case w.uses1904:
		days += epoch1904
	case days >= firstSureSerial:
		days += epoch1900
	case days > 0 && days < firstSureSerial-1:
		days += epoch1900 + 1
	default:
		return isUnknown, unknown()
	}
	if micros == 0 && !shown.clock {
		return isDate, string(text.AppendDate(nil, int32(days)))
	}
	return isTimestamp, string(text.AppendTimestamp(nil, days*civil.Day+micros))
}
