package xlsx

import (
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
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

	sums bool // it has a formula that adds up its own column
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
	if to.sums = to.sums || sumsColumn(held.expression, column); found.kind != 0 {
		to.cells = append(to.cells, found)
	}
	return column, nil
}

func columnName(column int) string {
	name, _ := excelize.ColumnNumberToName(column) // columns are checked as they are read
	return name
}

func cellName(column, row int) string { return columnName(column) + strconv.Itoa(row) }
