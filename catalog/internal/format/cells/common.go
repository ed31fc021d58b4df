package cells

import (
	"bytes"
	"math/bits"

	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/data/text"
)

// Fast paths. Nearly every cell of a large file has one of a few common forms, which are recognised here at a fraction
// of the cost of a full classification. Each function starts at a row, goes on while the cells have its form, and
// returns the row at which it stopped.

// skipFamiliar skips the cells that cannot change the evidence, and returns the next row that might.
func (e *Evidence) skipFamiliar(options *Options, cells *Cells, row int) int {
	open := anyReading &^ e.ruledOut
	switch {
	case e.seen&hasValue == 0 || options.hasLayout() || open&asComma != 0 && e.seen&hasWhole == 0:
	case open&^(asPoint|asComma) == 0:
		fractions := open == asDouble && e.seen&hasPoint != 0 && options.decimal != ','
		for ; fractions && e.seen&hasQuantity == 0 && row < cells.Len; row++ {
			cell := cells.At(row)
			if !isCommonNumber(cell, true, true) {
				return row
			}
			e.addVersion(cell)
		}
		for ; row < cells.Len; row++ {
			if row = skipShortNumbers(cells, row, fractions); row == cells.Len || !isCommonNumber(cells.At(row), fractions, open&(asDouble|asCommaDouble) != 0) {
				break
			}
		}
	case open&^asMoment == 0:
		for ; row < cells.Len; row++ {
			if row = skipDates(cells, row); row == cells.Len || !isCommonMoment(cells.At(row), e.seen&hasClock != 0) {
				break
			}
		}
	}
	return row
}

// isCommonNumber accepts NULL, or a BIGINT with no leading zero, which may be followed by a fraction if fractions is
// set. If the column may yet be DOUBLE, a number must be short enough for that too.
func isCommonNumber(cell []byte, fractions, mayBeDouble bool) bool {
	if len(cell) == 0 {
		return true
	}
	cell = bytes.TrimPrefix(cell, []byte{'-'})
	digits := countDigits(cell)
	if digits == 0 || digits > 1 && cell[0] == '0' || digits >= len(maxBigInt) && (digits > len(maxBigInt) || string(cell[:digits]) > maxBigInt) {
		return false
	}
	rest := cell[digits:]
	if len(rest) == 0 {
		return isBelow2To53(cell) || !mayBeDouble
	}
	return fractions && digits <= centDigits && len(rest) > 1 && rest[0] == '.' && countDigits(rest[1:]) == len(rest)-1
}

func isCommonMoment(cell []byte, clocks bool) bool {
	_, ok := isoTimestamp(cell)
	return len(cell) == 0 || ok && (clocks || len(cell) == dateBytes)
}

func skipShortNumbers(cells *Cells, row int, fractions bool) int {
	words := cells.words()
	var refused uint64 = 0x80 // flags the bytes that must be digits: the first, or all if there are no fractions
	if !fractions {
		refused = tops
	}
	for ; row < len(words.spans); row++ {
		span := words.spans[row]
		size := uint(span.End - span.Start)
		if !words.holds(span) || size-1 >= 8 {
			break
		}
		digits := (words.at(span.Start) ^ zeros) & lowBytes[size]
		others := notDigits(digits)
		if others&refused|notOnePoint(digits, others) != 0 || uint8(digits) == 0 && others != 0x8000 && size > 1 {
			break
		}
	}
	return row
}

func skipDates(cells *Cells, row int) int {
	words := cells.words()
	for ; row < len(words.spans); row++ {
		span := words.spans[row]
		if !words.holds(span) || span.End-span.Start != dateBytes {
			break
		}
		if pairs, wrong := datePairs(words.at(span.Start), words.at(span.Start+2)); wrong != 0 || !isUsualDate(pairs) {
			break
		}
	}
	return row
}

func commonBigInts(values []int64, cells *Cells, row int) int {
	words := cells.words()
	for ; row < len(words.spans); row++ {
		span := words.spans[row]
		if !words.holdsShort(span) {
			break
		}
		digits := words.digits(span)
		if notDigits(digits) != 0 {
			break
		}
		values[row] = joinDigits(digits)
	}
	return row
}

// The power of ten to divide by, indexed by the decimal point's position among eight bytes, or by 8 if there is none.
var shortDivisors = [...]float64{1e7, 1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1, 1}

func commonDoubles(values []float64, cells *Cells, row int) int {
	words := cells.words()
	for ; row < len(words.spans); row++ {
		span := words.spans[row]
		if !words.holdsShort(span) {
			break
		}
		digits := words.digits(span)
		others := notDigits(digits)
		if notOnePoint(digits, others)|others>>63 != 0 {
			break
		}
		if others != 0 { // remove the point, by shifting the digits before it up one byte
			digits = digits&(others>>7-1)<<8 | digits&-(others<<1)
		}
		values[row] = float64(joinDigits(digits)) / shortDivisors[bits.TrailingZeros64(others)/8] // both are exact, so it rounds once
	}
	return row
}

func commonDates(values []int32, cells *Cells, row int) int {
	words := cells.words()
	for ; row < len(words.spans); row++ {
		span := words.spans[row]
		if !words.holds(span) || span.End-span.Start != dateBytes {
			break
		}
		pairs, wrong := datePairs(words.at(span.Start), words.at(span.Start+2))
		if wrong != 0 || !isUsualDate(pairs) {
			break
		}
		values[row] = int32(civil.Days(dateParts(pairs)))
	}
	return row
}

func commonTimestamps(values []int64, cells *Cells, row int) int {
	for ; row < cells.Len; row++ {
		micros, ok := isoTimestamp(cells.At(row))
		if !ok {
			break
		}
		values[row] = micros
	}
	return row
}

// isoTimestamp reads YYYY-MM-DD, and then perhaps a space or a T, HH:MM:SS and a fraction.
func isoTimestamp(cell []byte) (micros int64, ok bool) {
	const whole, places = len("2000-01-01 00:00:00"), 6
	if len(cell) != dateBytes && (len(cell) < whole || cell[dateBytes] != ' ' && cell[dateBytes] != 'T') {
		return 0, false
	}
	date, wrong := datePairs(word(cell), word(cell[2:]))
	if wrong != 0 || !isUsualDate(date) {
		return 0, false
	}
	if micros = civil.Days(dateParts(date)) * civil.Day; len(cell) == dateBytes {
		return micros, true
	}
	if fraction := cell[whole:]; len(fraction) > 0 {
		digits := countDigits(fraction[1:])
		if fraction[0] != '.' || digits == 0 || digits > places || digits != len(fraction)-1 {
			return 0, false
		}
		part, _ := text.ParseInt(fraction[1:])
		micros += part * int64(shortDivisors[7-places+digits])
	}
	digits := word(cell[dateBytes+1:]) ^ word([]byte("00:00:00"))
	pairs := 10*digits + digits>>8
	hour, minute, second := int64(uint8(pairs)), int64(uint8(pairs>>24)), int64(uint8(pairs>>48))
	ok = notDigits(digits)|digits&0x0000ff0000ff0000 == 0 && hour < 24 && minute < 60 && second < 60
	return micros + hour*civil.Hour + minute*civil.Minute + second*civil.Second, ok
}
