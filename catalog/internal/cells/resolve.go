package cells

import (
	"cmp"

	"github.com/gsql/gsql/internal/types"
)

// Custom is what the columns of a file show together. It settles those that could be read in two ways.
type Custom struct {
	wrongOrders reading
	styles      reading // those that some column can only be read in
	pointGroups bool    // some column has points between thousands, and can be read in no other way

	// The commas between a file's fields make a point the decimal mark of any number that can have it so.
	pointIsDecimal bool
}

// CustomOf collects it.
func CustomOf(options *Options, columns []Evidence, commaDelimited bool) Custom {
	var custom Custom
	for _, e := range columns {
		// Formats such as %Y-%m-%d are used everywhere, and say nothing of how other dates are written.
		if e.allows(asMoment) && (!options.hasLayout() || e.allows(asDayFirst|asMonthFirst)) {
			custom.wrongOrders |= e.wrongOrders
		}
		point, comma := e.allows(asPoint), e.allows(asComma)
		if point && !comma && e.seen&hasPoint != 0 {
			custom.styles |= asPoint
		}
		if comma && !point && e.seen&hasComma != 0 {
			custom.styles |= asComma
			custom.pointGroups = custom.pointGroups || e.seen&hasPoint != 0
		}
		if commaDelimited && point && e.seen&(hasPoint|hasComma) == hasPoint && options.decimal == 0 {
			custom.pointIsDecimal = true
		}
	}
	if custom.pointIsDecimal {
		custom.styles &^= asComma
	}
	return custom
}

// Resolve gives a column's type, which is Null if it had no values, and how its values are spelled.
func (e Evidence) Resolve(options *Options, custom Custom) (types.Type, Spelling) {
	spelling := Spelling{options: options}
	if e.seen&hasLocalForm != 0 || options.hasLayout() {
		spelling.order, spelling.mixedOrders = e.order(custom), e.wrongOrders == asMoment
	}
	spelling.style = e.style(options, custom)
	numbers := ^e.ruledOut
	if spelling.style == asComma && !custom.pointIsDecimal {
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

// order is the orders that the column's dates may have.
func (e Evidence) order(custom Custom) reading {
	own := asMoment &^ e.wrongOrders
	return cmp.Or(own&^custom.wrongOrders, own, asMoment)
}

// style is asPoint or asComma, both if nothing tells, or 0 if the numbers are as CAST reads them.
func (e Evidence) style(options *Options, custom Custom) reading {
	point, comma := e.allows(asPoint), e.allows(asComma)
	switch {
	case options.decimal == ',':
		return asComma
	case options.thousands != 0:
		return asPoint
	case e.seen&(hasPoint|hasComma) == hasPoint && comma && custom.styles == asComma:
		if point && e.seen&hasWhole == 0 && !custom.pointGroups {
			return asPoint | asComma // three places in every row is also how a DECIMAL is written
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
	case comma:
		return asComma
	}
	return 0
}
