// Package cells infers the type of a column of text, and converts the text to that type.
//
// A cell is the text of one value, as a byte slice; a nil one is NULL. Inference starts with every type and format
// possible, and each cell rules out those that it does not fit. So the result is the same in any order of rows, and on
// any number of threads.
package cells

import (
	"bytes"

	"github.com/gsql/gsql/internal/data/text"
)

// reading is a bit set of ways to read a column. Each is a type, together with a date order or a number style.
type reading uint16

const (
	asBoolean reading = 1 << iota
	asTime
	asDayFirst // a date or a timestamp; an unambiguous one, such as 2024-01-31, fits all three orders
	asMonthFirst
	asYearFirst
	asBigInt // with a decimal point, and perhaps commas between thousands
	asHugeInt
	asDouble
	asCommaBigInt // with a decimal comma, and perhaps points between thousands
	asCommaHugeInt
	asCommaDouble

	commaShift = 3
	asMoment   = asDayFirst | asMonthFirst | asYearFirst
	asPoint    = asBigInt | asHugeInt | asDouble
	asComma    = asPoint << commaShift
	anyReading = asBoolean | asTime | asMoment | asPoint | asComma
)

// feature is a bit set of things that were seen in at least one cell.
type feature uint32

const (
	hasValue feature = 1 << iota
	hasPoint
	hasComma
	hasWhole // a number with no separator, while the column may still have a decimal comma
	hasClock
	hasZone
	hasNanos     // a time that is not a whole number of microseconds
	hasLocalForm // a form that CAST does not read, such as 31/01/2024
	hasGroups    // separators that are surely between thousands; 101,102 does not count, as it may be a list
	hasOnlyPoint // a number with a comma that has no other reading than with a decimal point, such as 1,234.5 or 1,234,567
	hasOnlyComma // the reverse, such as 1.234,5 or 1.234.567
	hasVersion   // a date that may be a version, such as 22.04.10
	hasOpenOrder // an ambiguous date, such as 01/02/2024
	hasQuantity  // a number that is no version, such as -1.5, 1.05 or 1.125
	hasLostCents // a number that is too large for its fraction
	hasTrue
	hasFalse
	hasCode // t, f, yes or no; if only one of them occurs, it may be a grade, a sex or a country
)

// Evidence is what type inference has learned from a column's cells so far. The zero value has seen none.
type Evidence struct {
	ruledOut    reading
	wrongOrders reading // the date orders ruled out by a date, rather than by a cell that is not a date
	seen        feature
	versions    versions
}

// Merge adds what other cells showed.
func (e *Evidence) Merge(other Evidence) {
	e.ruledOut |= other.ruledOut
	e.wrongOrders |= other.wrongOrders
	e.seen |= other.seen
	e.versions.merge(&other.versions)
}

func (e *Evidence) allows(some reading) bool { return some&^e.ruledOut != 0 }

// Add updates the evidence with more cells. It ignores blank ones.
func (e *Evidence) Add(options *Options, cells *Cells) {
	for row := 0; row < cells.Len && e.ruledOut != anyReading; row++ {
		if row = e.skipFamiliar(options, cells, row); row < cells.Len {
			e.addOne(options, cells.At(row))
		}
	}
}

// AddString is Add for one string of a format such as JSON, which has numbers and booleans of its own. So the string
// can only be a date, a timestamp, a time with seconds, or text.
func (e *Evidence) AddString(options *Options, cell []byte) {
	e.ruledOut |= asBoolean | asPoint | asComma
	if len(cell) < len("00:00:00") || cell[5] != ':' {
		e.ruledOut |= asTime
	}
	if len(cell) == 0 || len(trim(cell)) < len(cell) {
		e.ruledOut = anyReading
	}
	e.Add(options, &Cells{Others: [][]byte{cell}, Len: 1})
	e.seen |= hasValue
}

func (e *Evidence) addOne(options *Options, cell []byte) {
	if cell = trim(cell); len(cell) > 0 && e.ruledOut != anyReading {
		fits, seen := options.classify(cell, ^e.ruledOut)
		e.ruledOut |= anyReading &^ fits
		e.seen |= seen | hasValue
		if fits&asDouble != 0 && e.seen&hasQuantity == 0 {
			e.addVersion(cell)
		}
		if fits&asMoment != 0 {
			e.wrongOrders |= asMoment &^ fits
		}
	}
}

func (o *Options) classify(cell []byte, open reading) (fits reading, seen feature) {
	if open&(asPoint|asComma) != 0 {
		if fits, seen = o.classifyNumber(cell); fits&asCommaBigInt != 0 && open&asComma != 0 && seen&(hasPoint|hasComma) == 0 {
			seen |= hasWhole
		}
	}
	if open&asMoment != 0 && (fits == 0 || o.hasLayout()) {
		moment := o.parseMoment(cell)
		if moment.seen&hasNanos != 0 && !moment.fitsNanos(cell) {
			moment.fits = 0
		}
		fits, seen = fits|moment.fits, seen|moment.seen
		if _, agreed := moment.day(asMoment); !agreed && moment.fits != 0 {
			seen |= hasOpenOrder
		}
	}
	if fits != 0 {
		return fits, seen
	}
	if open&asTime != 0 {
		if _, _, shown, ok := parseClock(cell); ok && shown&hasZone == 0 {
			if _, finer := text.SubMicros(cell); !finer {
				return asTime, shown
			}
		}
	}
	switch {
	case isWord(cell, "true"):
		return asBoolean, hasTrue
	case isWord(cell, "false"):
		return asBoolean, hasFalse
	case isWord(cell, "t", "yes"):
		return asBoolean, hasTrue | hasCode
	case isWord(cell, "f", "no"):
		return asBoolean, hasFalse | hasCode
	}
	return 0, 0
}

func trim(cell []byte) []byte {
	for len(cell) > 0 && cell[0] == ' ' {
		cell = cell[1:]
	}
	for len(cell) > 0 && cell[len(cell)-1] == ' ' {
		cell = cell[:len(cell)-1]
	}
	return cell
}

func isWord(cell []byte, words ...string) bool {
	for _, word := range words {
		if len(cell) == len(word) && bytes.EqualFold(cell, []byte(word)) {
			return true
		}
	}
	return false
}

// IsText reports whether the column must be VARCHAR, whatever further cells hold.
func (e Evidence) IsText() bool { return e.ruledOut == anyReading }

// Plain reports whether all the cells so far are in forms that CAST reads.
func (e Evidence) Plain() bool {
	return e.ruledOut == anyReading || e.seen&(hasComma|hasLocalForm) == 0
}
