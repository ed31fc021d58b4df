package cells

import (
	"bytes"
	"fmt"
	"strings"
)

// orders is the ways to arrange a date's parts, with the directives that spell each.
var orders = []struct {
	reading
	name  string
	parts [3]string
}{
	{asDayFirst, "the day", [3]string{"%d", "%m", "%Y"}},
	{asMonthFirst, "the month", [3]string{"%m", "%d", "%Y"}},
	{asYearFirst, "the year", [3]string{"%Y", "%m", "%d"}},
}

// refuse says why a cell cannot be read, and which option would help.
func (c *column) refuse(row int) error {
	cell, t := trim(c.cells.At(row)), c.result.Type
	reason := "is not a valid " + t.String()
	switch undecided := t.IsNumeric() && c.style == asPoint|asComma; {
	case undecided && bytes.IndexByte(cell, ',') >= 0:
		reason = "is ambiguous, as the comma may be a decimal comma or stand between thousands; say which with decimal_separator = ',' or thousands = ','"
	case undecided && bytes.IndexByte(cell, '.') >= 0:
		reason = "is ambiguous, as the point may be a decimal point or stand between thousands; say which with decimal_separator = '.' or thousands = '.'"
	case c.options != nil && t.IsMoment():
		reason = c.whyNoDate(cell, reason)
	}
	return &BadCell{Row: row, Reason: fmt.Sprintf("%.60q %s", cell, reason)}
}

func (c *column) whyNoDate(cell []byte, invalid string) string {
	m, option := c.options.parseMoment(cell), "dateformat"
	if bytes.IndexByte(cell, ':') >= 0 {
		option = "timestampformat"
	}
	var firsts, patterns []string
	for _, order := range orders {
		if m.fits&c.order&order.reading != 0 {
			firsts, patterns = append(firsts, order.name), append(patterns, "'"+string(suggest(cell, order.parts))+"'")
		}
	}
	switch {
	case c.mixedOrders && m.fits != 0:
		return "is one of dates that do not all have the day and the month in one order; say which is right with the option " + option + ", or read the column as VARCHAR with the option types"
	case len(firsts) > 1:
		return fmt.Sprintf("is ambiguous, as %s may come first; say which with the option %s, such as %s",
			strings.Join(firsts, " or "), option, strings.Join(patterns, " or "))
	case c.result.Type.IsNanos() && m.fits != 0:
		return "lies outside the years 1677 to 2262 of TIMESTAMP_NS; give the column the type TIMESTAMP or VARCHAR, with the option columns"
	case c.options.hasLayout():
		return invalid + " in the format that the option dateformat or timestampformat gives"
	case c.lacksCentury(cell):
		return invalid + "; say how it is written with the option " + option
	}
	return invalid
}

// suggest builds a strptime format that would read the cell's numeric date, and any time after it.
func suggest(cell []byte, date [3]string) (pattern []byte) {
	hour := "%H"
	twelve := isWord(cell[len(cell)-2:], "am", "pm")
	if twelve {
		hour, cell = "%I", cell[:len(cell)-2]
	}
	for parts := append(date[:], hour, "%M", "%S", "%f"); len(cell) > 0 && len(parts) > 0; {
		digits := countDigits(cell)
		if digits == 2 && parts[0] == "%Y" {
			parts[0] = "%y"
		}
		if digits > 0 {
			pattern, parts, cell = append(pattern, parts[0]...), parts[1:], cell[digits:]
		} else {
			pattern, cell = append(pattern, cell[0]), cell[1:]
		}
	}
	if twelve {
		return append(pattern, "%p"...)
	}
	return pattern
}
