package xlsx

import (
	"encoding/xml"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
)

// kind is a bit set of the kinds of value that cells hold.
type kind uint16

const (
	isText kind = 1 << iota
	isWhole
	isFraction // or too great for a DOUBLE to tell from the next whole number
	isBoolean
	isDate
	isTimestamp
	isTime
	isDuration
	isError   // such as #DIV/0!
	isUnknown // a formula that was never computed, or a date that does not exist
)

// cell is one that is not empty.
type cell struct {
	column int // from 1
	kind   kind
	text   string // as CAST to VARCHAR gives its value; for isUnknown, why it has none
}

type row struct {
	number int    // from 1
	cells  []cell // from left to right

	// bare marks a row that the file lists with no cells and no formatting, as gsql writes NULLs.
	bare bool
}

// area is a rectangle of cells, with its edges.
type area struct{ left, top, right, bottom int }

var wholeSheet = area{1, 1, excelize.MaxColumns, excelize.TotalRows}

// sheet reads rows from the top down.
type sheet struct {
	*part
	book   *workbook
	within area
	last   int // the latest row's number
	ended  bool
}

func (w *workbook) openSheet(within area) (*sheet, error) {
	p, err := w.open(w.sheetPart)
	return &sheet{part: p, book: w, within: within}, err
}

// next returns the next row of the area that the file lists, or nil at the end.
func (s *sheet) next() (*row, error) {
	var current *row
	for column := 0; !s.ended; {
		token, err := s.RawToken()
		switch token := token.(type) {
		case xml.StartElement:
			if token.Name.Local == "row" {
				current, err = s.startRow(token)
				column = 0
			} else if token.Name.Local == "c" && current != nil {
				column, err = s.addCell(current, column, token)
			}
		case xml.EndElement:
			if token.Name.Local == "row" && current != nil && current.number >= s.within.top && current.number <= s.within.bottom {
				return current, nil
			}
			s.ended = token.Name.Local == "sheetData" || s.last > s.within.bottom
		}
		if err != nil {
			return nil, s.failure(err)
		}
	}
	return nil, s.finish()
}

func (s *sheet) startRow(element xml.StartElement) (_ *row, err error) {
	started, given := &row{number: s.last + 1}, attribute(element, "r")
	if started.bare = s.book.isOwn && len(element.Attr) == 1; given != "" {
		started.number, err = strconv.Atoi(given)
	}
	if err != nil || started.number <= s.last || started.number > excelize.TotalRows {
		return nil, fmt.Errorf("the row after %d has the number %.20q", s.last, given)
	}
	s.last, s.used = started.number, 0
	return started, nil
}

// addCell returns the cell's column, which must lie to the right of the one before.
func (s *sheet) addCell(to *row, before int, element xml.StartElement) (column int, err error) {
	if column, to.bare = before+1, false; attribute(element, "r") != "" {
		column, err = excelize.ColumnNameToNumber(strings.TrimRight(attribute(element, "r"), "0123456789"))
	}
	if err != nil || column <= before || column > excelize.MaxColumns {
		return 0, fmt.Errorf("a cell is out of place in row %d", to.number)
	}
	held, err := s.content("c")
	if err != nil || column < s.within.left || column > s.within.right || to.number < s.within.top {
		return column, err
	}
	found := cell{column: column}
	if found.kind, found.text, err = s.book.value(held, attribute(element, "t"), attribute(element, "s")); err != nil {
		return 0, fmt.Errorf("in the cell %s, %w", cellName(column, to.number), err)
	}
	if found.kind != 0 {
		to.cells = append(to.cells, found)
	}
	return column, nil
}

func columnName(column int) string {
	name, _ := excelize.ColumnNumberToName(column) // columns are checked as they are read
	return name
}

func cellName(column, row int) string { return columnName(column) + strconv.Itoa(row) }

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
