// Package cells turns pieces of text into typed columns, and finds out which type they have.
//
// A cell is a byte slice; a nil one is NULL. Every cell of a column is evidence: it rules out the
// readings that it does not fit, so the outcome is the same in any order and on any number of threads.
package cells

import (
	"bytes"

	"github.com/gsql/gsql/internal/types"
)

// reading is a set of ways to read a column.
type reading uint16

const (
	asBoolean reading = 1 << iota
	asTime
	asDayFirst // a date or a timestamp; spellings that leave no doubt fit both orders
	asMonthFirst
	asBigInt // with a decimal point, and perhaps commas between thousands
	asHugeInt
	asDouble
	asCommaBigInt // with a decimal comma, and perhaps points between thousands
	asCommaHugeInt
	asCommaDouble

	commaShift = 3
	asMoment   = asDayFirst | asMonthFirst
	asPoint    = asBigInt | asHugeInt | asDouble
	asComma    = asPoint << commaShift
	anyReading = asBoolean | asTime | asMoment | asPoint | asComma
)

// feature is a set of things that some cell showed.
type feature uint16

const (
	hasValue feature = 1 << iota
	hasPoint
	hasComma
	hasClock
	hasZone
	hasLocalForm // a spelling that CAST does not read
)

// Evidence is what a column's cells show. The zero value has seen none.
type Evidence struct {
	ruledOut reading
	seen     feature
}

// Merge adds what other cells showed.
func (e *Evidence) Merge(other Evidence) {
	e.ruledOut |= other.ruledOut
	e.seen |= other.seen
}

func (e *Evidence) allows(some reading) bool { return some&^e.ruledOut != 0 }

// Add looks at cells. Blank ones show nothing.
func (e *Evidence) Add(options *Options, cells ...[]byte) {
	for len(cells) > 0 && e.ruledOut != anyReading {
		if cells = cells[e.familiar(options, cells):]; len(cells) > 0 {
			e.addOne(options, cells[0])
			cells = cells[1:]
		}
	}
}

func (e *Evidence) addOne(options *Options, cell []byte) {
	if cell = trim(cell); len(cell) > 0 && e.ruledOut != anyReading {
		fits, seen := options.classify(cell, ^e.ruledOut)
		e.ruledOut |= anyReading &^ fits
		e.seen |= seen | hasValue
	}
}

func (o *Options) classify(cell []byte, open reading) (fits reading, seen feature) {
	if open&(asPoint|asComma) != 0 {
		fits, seen = o.classifyNumber(cell)
	}
	if open&asMoment != 0 && (fits == 0 || o.hasLayout()) {
		moment := o.parseMoment(cell)
		fits, seen = fits|moment.fits, seen|moment.seen
	}
	if fits != 0 {
		return fits, seen
	}
	if open&asTime != 0 {
		if _, _, shown, ok := parseClock(cell); ok && shown&hasZone == 0 {
			return asTime, shown
		}
	}
	if isWord(cell, "true", "false", "t", "f", "yes", "no") {
		return asBoolean, 0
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

// Custom is the spellings that some column of a file can only be read with. It settles the columns
// that could be read in two ways.
type Custom struct{ needed reading }

// CustomOf collects it.
func CustomOf(options *Options, columns []Evidence) Custom {
	var custom Custom
	for _, e := range columns {
		if open := asMoment &^ e.ruledOut; open != asMoment {
			custom.needed |= open
		}
		if e.allows(asPoint) && !e.allows(asComma) && e.seen&hasPoint != 0 {
			custom.needed |= asPoint
		}
		if e.allows(asComma) && !e.allows(asPoint) && e.seen&hasComma != 0 {
			custom.needed |= asComma
		}
	}
	if options.decimal == ',' {
		custom.needed |= asComma
	}
	return custom
}

// Resolve gives a column's type, which is Null if it had no values, and how its values are spelled.
func (e Evidence) Resolve(options *Options, custom Custom) (types.Type, Spelling) {
	spelling := Spelling{options: options}
	if e.seen&hasLocalForm != 0 || options.hasLayout() {
		spelling.order = e.order(custom)
	}
	spelling.style = e.style(options, custom)
	numbers := ^e.ruledOut
	if spelling.style == asComma {
		numbers >>= commaShift
	}
	switch {
	case e.seen == 0:
		return types.Null, spelling
	case e.allows(asBoolean):
		return types.Boolean, spelling
	case e.allows(asTime):
		return types.Time, spelling
	case e.allows(asMoment) && e.seen&hasZone != 0:
		return types.TimestampTZ, spelling
	case e.allows(asMoment) && e.seen&hasClock != 0:
		return types.Timestamp, spelling
	case e.allows(asMoment):
		return types.Date, spelling
	case numbers&asBigInt != 0:
		return types.BigInt, spelling
	case numbers&asHugeInt != 0:
		return types.HugeInt, spelling
	case numbers&asDouble != 0:
		return types.Double, spelling
	}
	return types.Varchar, spelling
}

// order is asDayFirst or asMonthFirst, or both if nothing tells.
func (e Evidence) order(custom Custom) reading {
	if open := asMoment &^ e.ruledOut; open == asDayFirst || open == asMonthFirst {
		return open
	}
	if needed := custom.needed & asMoment; needed != 0 {
		return needed
	}
	return asMoment
}

// style is asPoint or asComma, both if nothing tells, or 0 if the numbers are as CAST reads them.
func (e Evidence) style(options *Options, custom Custom) reading {
	point, comma, needed := e.allows(asPoint), e.allows(asComma), custom.needed&(asPoint|asComma)
	switch {
	case options.decimal == ',':
		return asComma
	case options.thousands != 0:
		return asPoint
	case e.seen&hasComma == 0:
		if comma && e.seen&hasPoint != 0 && needed == asComma {
			return asComma
		}
		if point && e.seen&hasLocalForm != 0 {
			return asPoint
		}
		return 0
	case point && comma && needed != 0:
		return needed
	case point && comma:
		return asPoint | asComma
	case point:
		return asPoint
	case comma:
		return asComma
	}
	return 0
}

// Plain reports that the cells so far are all spelled as CAST reads them.
func (e Evidence) Plain() bool {
	return e.ruledOut == anyReading || e.seen&(hasComma|hasLocalForm) == 0
}
