package xlsx

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog/internal/format/cells"
	"github.com/gsql/gsql/catalog/internal/format/csv"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
)

// eachRow visits the rows of data, with the empty ones that the options keep.
func (f *file) eachRow(book *workbook, visit func(*row) error) error {
	s, err := book.openSheet(f.data)
	if err != nil {
		return err
	}
	defer s.close()
	for latest := 0; ; {
		next, err := s.next()
		if next == nil {
			return err
		}
		if len(next.cells) == 0 && (!next.bare || f.skipEmptyRows || f.stopAtEmpty) {
			continue
		}
		if f.stopAtEmpty && latest > 0 && next.number > latest+1 {
			return s.finish()
		}
		for latest++; f.keepsEmptyRows && latest > 1 && latest < next.number && err == nil; latest++ {
			err = visit(&row{number: latest})
		}
		if latest = next.number; err == nil {
			err = visit(next)
		}
		if err != nil {
			return err
		}
	}
}

// findings is what all the rows show.
type findings struct {
	columns     []evidence // from A on
	left, right int        // of the cells that have values
}

func (found *findings) column(number int) *evidence {
	if missing := number - len(found.columns); missing > 0 {
		found.columns = append(found.columns, make([]evidence, missing)...)
	}
	return &found.columns[number-1]
}

func (found *findings) add(r *row) {
	for _, each := range r.cells {
		found.left, found.right = min(found.left, each.column), max(found.right, each.column)
		found.column(each.column).add(each, r.number)
	}
}

// survey reads every row. One that looks like a total is held back, with any notes below it, until a row of data shows that
// it is not the last.
func (f *file) survey(book *workbook) (*findings, error) {
	found, labels := &findings{left: wholeSheet.right + 1}, map[string]int{}
	var held []*row
	err := f.eachRow(book, func(r *row) error {
		if f.rows++; len(r.cells) == 0 {
			return nil
		}
		if isNote(held, r) {
			held = append(held, r)
			return nil
		}
		for _, each := range held {
			found.add(each)
		}
		held = nil
		if label, ok := totalLabel(r); ok && !f.keepsTotal {
			if labels[label]++; f.skipTotal || r.sums || labels[label] == 1 { // a label that repeats is a category
				held = []*row{r}
				return nil
			}
		}
		found.add(r)
		return nil
	})
	if err != nil || held == nil {
		return found, err
	}
	if !f.skipTotal {
		return nil, f.rowError(held[0].number, "the last row looks like a total, which a sum would count twice; leave it out with skip_total = true, or keep it with skip_total = false")
	}
	f.data.bottom, f.rows = held[0].number-1, 0
	return found, f.eachRow(book, func(*row) error { f.rows++; return nil })
}

// totalLabel reports a row that sums a column, or has a word such as Total and then only numbers.
func totalLabel(r *row) (label string, ok bool) {
	first := r.cells[0]
	return first.text, r.sums || len(r.cells) > 1 && first.kind == isText && csv.IsTotalLabel(first.text) &&
		!slices.ContainsFunc(r.cells[1:], func(c cell) bool { return c.kind&(isWhole|isFraction|isUnknown) == 0 })
}

var sumFormula = regexp.MustCompile(`^(?:SUM\(|SUBTOTAL\(\d+, ?)\$?([A-Z]+)\$?\d+:\$?([A-Z]+)\$?\d+\)$`)

// sumsColumn reports a formula such as SUM(B2:B9), in the column B.
func sumsColumn(formula string, column int) bool {
	ends := sumFormula.FindStringSubmatch(formula)
	return ends != nil && ends[1] == columnName(column) && ends[2] == ends[1]
}

// isNote reports one of a few lone texts that an empty row parts from a total. Held is that total, and the notes so far.
func isNote(held []*row, r *row) bool {
	const most = 20
	return len(held) > 0 && len(held) <= most && r.number > held[0].number+1 && len(r.cells) == 1 && r.cells[0].kind == isText
}

// evidence is what one column's cells show.
type evidence struct {
	kinds    kind
	standIns kind // of its texts that spell a value which only text can hold
	rounded  bool // it has a whole number that a DOUBLE may round

	odd    cell // its first text, or else the first cell of a second kind
	oddRow int
}

func (e *evidence) add(c cell, row int) {
	found := c.kind
	if found == isText && e.kinds&isText == 0 {
		if strings.TrimSpace(c.text) == "" {
			return
		}
		if found = standsFor(c.text); found != 0 {
			e.standIns, e.rounded = e.standIns|found, e.rounded || found == isWhole
			return
		}
		found, e.odd, e.oddRow = isText, c, row
	}
	if e.kinds |= found &^ (isError | isUnknown); e.oddRow == 0 && typeOf(e.kinds).ID == types.VarcharID {
		e.odd, e.oddRow = c, row
	}
	const safeDigits = "9007199254740992"
	if digits := strings.TrimPrefix(c.text, "-"); found == isWhole && (len(digits) > len(safeDigits) || len(digits) == len(safeDigits) && digits > safeDigits) {
		e.rounded = true
	}
}

// standsFor recognises the values that are written as text because no other cell holds them.
func standsFor(spelled string) kind {
	spells := func(t types.Type) bool { return text.Format(text.TryParse(spelled, t)) == spelled }
	switch {
	case spelled == "nan" || spelled == "inf" || spelled == "-inf":
		return isFraction
	case len(spelled) < len("1899-12-31") || spelled[1] < '0' || spelled[1] > '9':
	case len(strings.TrimPrefix(spelled, "-")) > excelDigits && spells(types.BigInt):
		return isWhole
	case spelled < "1900-03" && spells(types.Date):
		return isDate
	case spelled < "1900-03" && spells(types.Timestamp):
		return isTimestamp
	}
	return 0
}

func typeOf(kinds kind) types.Type {
	switch kinds {
	case 0:
		return types.Null
	case isWhole:
		return types.BigInt
	case isFraction, isWhole | isFraction:
		return types.Double
	case isBoolean:
		return types.Boolean
	case isDate:
		return types.Date
	case isTimestamp, isDate | isTimestamp:
		return types.Timestamp
	case isTime:
		return types.Time
	case isDuration, isTime | isDuration:
		return types.Interval
	}
	return types.Varchar
}

// resolve lets stand-ins count only beside true values, so that a column of long ids stays text.
func (e *evidence) resolve() types.Type {
	t := typeOf(e.kinds | e.standIns)
	if e.kinds == 0 && e.standIns != 0 || t.ID == types.DoubleID && e.rounded {
		return types.Varchar
	}
	return t
}

func (e *evidence) whyText(f *file, field types.Field) string {
	looksTyped := f.spellings.KindOf([]byte(e.odd.text))&^cells.Word != 0
	switch {
	case e.oddRow == 0 || e.kinds == isText && !looksTyped || f.allVarchar:
		return ""
	case e.odd.kind == isText && looksTyped:
		return fmt.Sprintf("%s: the column %s is VARCHAR because %.60q is stored as text; give its type with the option types", f.place(e.odd.column, e.oddRow), field.Name, e.odd.text)
	}
	return fmt.Sprintf("%s: the column %s is VARCHAR because of %.60q; give its type with the option types, or leave out notes with range or stop_at_empty", f.place(e.odd.column, e.oddRow), field.Name, e.odd.text)
}
