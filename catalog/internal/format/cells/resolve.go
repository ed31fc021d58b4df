package cells

import (
	"cmp"
	"math/bits"

	"github.com/gsql/gsql/internal/data/types"
)

// Custom is a file's conventions for dates and numbers, as all its columns together show them. It decides how to read a
// column that is ambiguous by itself.
type Custom struct {
	semicolons  bool // the delimiter is ;, as in locales with decimal commas and points in dates
	wrongOrders reading
	styles      reading // the number styles (asPoint, asComma) that some column clearly uses
	groups      reading // the styles in which some column surely has separators between thousands
}

// CustomOf works out a file's conventions from the evidence of its columns.
func CustomOf(options *Options, columns []Evidence, semicolons bool) Custom {
	custom := Custom{semicolons: semicolons}
	for _, e := range columns {
		// Formats such as %Y-%m-%d are used everywhere, and say nothing of how other dates are written.
		if e.allows(asMoment) && (!options.hasLayout() || e.allows(asDayFirst|asMonthFirst)) {
			custom.wrongOrders |= e.wrongOrders
		}
		point, comma := e.allows(asPoint), e.allows(asComma)
		switch {
		case e.strayInDoubt(options, semicolons): // so it says nothing of the other columns
		case point && !comma && e.seen&(hasPoint|hasGroups) != 0:
			custom.styles |= asPoint
			if e.seen&hasGroups != 0 {
				custom.groups |= asPoint
			}
		case comma && !point && e.seen&hasComma != 0:
			custom.styles |= asComma
			if e.seen&hasPoint != 0 {
				custom.groups |= asComma
			}
		}
	}
	// 9,10 may as well be a list. So a decimal comma needs the option, a number such as 1.234,5, or semicolons between
	// fields in a file with no decimal point.
	if options.decimal == ',' {
		custom.styles = asComma
	} else if custom.groups&asComma == 0 && (!semicolons || custom.styles != asComma) {
		custom.styles &^= asComma
	}
	return custom
}

// strayInDoubt reports a column with both points and commas, in which one stray value may be all that makes the others'
// separators stand between thousands. Taking 1,5 at its word would turn 1.500 and 2.250 into 1500 and 2250.
func (e Evidence) strayInDoubt(options *Options, semicolons bool) bool {
	if options.decimal != 0 || options.thousands != 0 || e.seen&(hasPoint|hasComma) != hasPoint|hasComma {
		return false
	}
	switch {
	case e.allows(asPoint): // commas between thousands are usual, except between semicolons
		return semicolons && e.seen&hasOnlyPoint == 0
	case e.allows(asComma):
		return e.seen&hasOnlyComma == 0 && (!semicolons || e.seen&hasWhole == 0)
	}
	return semicolons || e.seen&hasOnlyComma != 0
}

// Resolve gives a column's type, which is Null if it had no values, and how its values are spelled.
func (e Evidence) Resolve(options *Options, custom Custom) (types.Type, Spelling) {
	spelling := Spelling{options: options, style: e.style(options, custom)}
	if e.seen&hasLocalForm != 0 || options.hasLayout() {
		spelling.order, spelling.mixedOrders = e.order(custom), e.wrongOrders == asMoment
	}
	numbers := ^e.ruledOut
	// Between semicolons a column in doubt stays numeric, so that reading it is an error that names the option.
	inDoubt := spelling.style == asPoint|asComma && custom.semicolons && !e.allows(asPoint)
	if inDoubt || spelling.style == asComma && custom.styles&asComma != 0 {
		numbers >>= commaShift
	} else if e.seen&(hasComma|hasGroups) == hasComma && options.thousands == 0 && custom.groups&asPoint == 0 && !custom.semicolons {
		numbers = 0
	}
	dated := e.allows(asMoment) && (e.seen&hasVersion == 0 || custom.semicolons)
	switch {
	case e.seen == 0:
		return types.Null, spelling
	case e.allows(asBoolean) && (e.seen&hasCode == 0 || e.seen&(hasTrue|hasFalse) == hasTrue|hasFalse):
		return types.Boolean, spelling
	case e.allows(asTime):
		return e.precise(types.Time), spelling
	case dated && e.seen&hasZone != 0:
		return e.precise(types.TimestampTZ), spelling
	case dated && e.seen&hasClock != 0:
		return e.precise(types.Timestamp), spelling
	case dated:
		return types.Date, spelling
	case numbers&asBigInt != 0:
		return types.BigInt, spelling
	case numbers&asHugeInt != 0:
		return types.HugeInt, spelling
	case numbers&asDouble != 0 && e.seen&hasLostCents == 0 && (e.seen&hasQuantity != 0 || !e.versions.clash()):
		return types.Double, spelling
	}
	return types.Varchar, spelling
}

// precise is t, or its counterpart in nanoseconds if some cell needs them.
func (e Evidence) precise(t types.Type) types.Type {
	if e.seen&hasNanos != 0 {
		return t.InNanos()
	}
	return t
}

// OrderInDoubt reports dates such as 01/02/2024, where nothing shows which part is the day.
func (e Evidence) OrderInDoubt(custom Custom) bool {
	return e.seen&hasOpenOrder != 0 && bits.OnesCount16(uint16(e.order(custom))) > 1
}

// order is the set of orders of day, month and year that the column's dates may have.
func (e Evidence) order(custom Custom) reading {
	own := asMoment &^ e.wrongOrders
	return cmp.Or(own&^custom.wrongOrders, own, asMoment)
}

// style is the column's number style: asPoint, asComma, both if it is ambiguous, or 0 if CAST reads the numbers as they
// are.
func (e Evidence) style(options *Options, custom Custom) reading {
	point, comma := e.allows(asPoint), e.allows(asComma)
	switch {
	case e.strayInDoubt(options, custom.semicolons) && !e.allows(custom.groups):
		return asPoint | asComma
	case options.decimal == ',' || comma && !point:
		return asComma
	case options.thousands != 0:
		return asPoint
	case e.seen&(hasPoint|hasComma) == hasPoint && comma && custom.styles == asComma:
		if point && e.seen&hasWhole == 0 && custom.groups&asComma == 0 {
			return asPoint | asComma // ambiguous: 1,234 in every row may also be a DECIMAL with three places
		}
		return asComma
	case e.seen&hasComma == 0 && point && e.seen&hasLocalForm != 0:
		return asPoint
	case e.seen&hasComma == 0:
		return 0
	case point && comma:
		return cmp.Or(custom.styles, asPoint|asComma)
	case point:
		return asPoint
	}
	return 0
}
