// Package xlsx reads and writes Excel workbooks.
//
// excelize writes them. Its streaming reader gives every cell as a string, so that the text 007, the number 7, a date and
// an error look alike, and it takes damage for the end of the sheet. So this package reads a sheet's XML itself: once to
// find the table and its types, and again for each scan.
package xlsx

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/format/csv"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// file is the table on one sheet. It implements format.Sequential and format.Explained.
type file struct {
	*settings
	source    *access.File
	sheetName string

	data   area // the cells below the header
	rows   int64
	fields []types.Field
	places []int    // each field's column
	whyNot []string // for each field, why it is text though it has other values
}

// NewReader reads the options of read_xlsx.
func NewReader(options *format.Options) format.Reader {
	s := readSettings(options)
	return func(ctx context.Context, resources parallel.Resources, source *access.File) (format.File, error) {
		if err := source.Keep(ctx, resources.Pool); err != nil {
			return nil, err
		}
		book, err := openWorkbook(ctx, resources.Pool, source, s)
		if err != nil {
			return nil, err
		}
		defer book.close()
		f := &file{settings: s, source: source, sheetName: book.sheetName, data: s.within}
		return f, f.inspect(book)
	}
}

func (f *file) inspect(book *workbook) error {
	header, err := f.findHeader(book)
	if err != nil {
		return err
	}
	found, err := f.survey(book)
	if err != nil {
		return err
	}
	left, right := found.left, found.right
	if len(header) > 0 {
		left, right = min(left, header[0].column), max(right, header[len(header)-1].column)
	}
	if len(book.larger) > 0 && (left > right || left == right && found.column(left).kinds&^isText == 0) {
		return sqlerr.New(sqlerr.File, "%s: its first sheet, %q, looks like notes, and %s may have the table; say which with the option sheet", f.source.Path, f.sheetName, strings.Join(book.larger, " or "))
	}
	if f.within.right != wholeSheet.right { // the range names its columns
		left, right = f.within.left, f.within.right
	}
	names := spread(header, left, right)
	if f.columns != nil {
		return f.matchColumns(names, left, len(header) > 0)
	}
	for i, name := range names {
		seen := found.column(left + i)
		field := types.Field{Name: cmp.Or(strings.TrimSpace(string(name)), columnName(left+i)), Type: seen.resolve()}
		if f.allVarchar {
			field.Type = types.Varchar
		}
		f.fields, f.places, f.whyNot = append(f.fields, field), append(f.places, left+i), append(f.whyNot, seen.whyText(f, field))
	}
	format.Unique(f.fields)
	for i, given := range f.types {
		if given.Name != "" {
			i = slices.IndexFunc(f.fields, func(field types.Field) bool { return strings.EqualFold(field.Name, given.Name) })
		}
		if i < 0 || i >= len(f.fields) {
			return sqlerr.New(sqlerr.Name, "the option types names a column that %s lacks: %s", f.source.Path, cmp.Or(given.Name, "it has too few"))
		}
		f.fields[i].Type, f.whyNot[i] = given.Type, ""
	}
	return nil
}

// spread gives the text in each of those columns, or nil.
func spread(cells []cell, left, right int) [][]byte {
	texts := make([][]byte, max(right-left+1, 0))
	for _, each := range cells {
		if each.kind != isUnknown {
			texts[each.column-left] = []byte(each.text)
		}
	}
	return texts
}

// matchColumns goes by name if the header has those of COPY FROM, and otherwise by position.
func (f *file) matchColumns(names [][]byte, left int, hasHeader bool) error {
	width := len(names)
	if !hasHeader && left+width-f.within.left <= len(f.columns) { // the columns at either end may have only NULLs
		left, width = f.within.left, len(f.columns)
	}
	if width != len(f.columns) && len(names) > 0 {
		return sqlerr.New(sqlerr.File, "%s, sheet %q: expected %d columns but found %d; choose them with the option range", f.source.Path, f.sheetName, len(f.columns), width)
	}
	f.fields, f.whyNot = format.Unique(slices.Clone(f.columns)), make([]string, len(f.columns))
	positions := (&csv.Grid{Columns: f.columns}).Positions(names)
	for i := range f.fields {
		if positions != nil {
			i = positions[i]
		}
		f.places = append(f.places, left+i)
	}
	return nil
}

// findHeader moves the top of the data below the titles and the header, and returns the header's cells.
func (f *file) findHeader(book *workbook) ([]cell, error) {
	rows, left, right, err := f.sample(book)
	if len(rows) == 0 {
		return nil, err
	}
	grid := csv.Grid{Spellings: f.spellings, Columns: f.columns, Header: f.header, HeaderGiven: f.headerGiven}
	for _, each := range rows {
		texts := spread(each.cells, left, right)
		for _, c := range each.cells {
			if c.kind == isText && f.columns == nil && strings.TrimSpace(c.text) != "" && standsFor(c.text) == 0 {
				texts[c.column-left] = []byte("the text " + c.text) // a word, whatever it looks like
			}
		}
		grid.Add(each.number, texts)
	}
	titles, doubt := 0, false
	if !f.rangeGiven {
		titles, doubt = grid.Titles()
	}
	first := rows[titles]
	if doubt {
		return nil, f.rowError(first.number, "this looks like the header, but the rows above it may be data; leave them out with range = '%d:', or keep them with range = '1:'", first.number)
	}
	switch isHeader, doubt := grid.IsHeader(titles); {
	case doubt:
		return nil, f.rowError(first.number, "this row may be a header or data; say which with header = true or header = false")
	case isHeader:
		f.data.top = first.number + 1
		return first.cells, nil
	case titles > 0:
		f.data.top = first.number
	}
	return nil, nil
}

// sample gives the first rows that have values, and the columns that those span.
func (f *file) sample(book *workbook) (rows []*row, left, right int, _ error) {
	const mostBytes = 16 << 20
	s, err := book.openSheet(f.within)
	if err != nil {
		return nil, 0, 0, err
	}
	defer s.close()
	for left = wholeSheet.right; len(rows) < csv.GridRows && (len(rows) < 2 || s.InputOffset() < mostBytes); {
		next, err := s.next()
		if err != nil {
			return nil, 0, 0, err
		}
		if next == nil {
			break
		}
		if len(next.cells) > 0 {
			rows, left, right = append(rows, next), min(left, next.cells[0].column), max(right, next.cells[len(next.cells)-1].column)
		}
	}
	return rows, left, right, nil
}

func (f *file) rowError(row int, format string, args ...any) error {
	return sqlerr.New(sqlerr.File, "%s, sheet %q, row %d: %s", f.source.Path, f.sheetName, row, fmt.Sprintf(format, args...))
}

func (f *file) place(column, row int) string {
	return fmt.Sprintf("%s, sheet %q, cell %s", f.source.Path, f.sheetName, cellName(column, row))
}

func (f *file) Schema() []types.Field { return f.fields }

func (f *file) Rows() (int64, bool) { return f.rows, true }

func (f *file) Stats(int) plan.Stats { return plan.Stats{} }

// WhyText implements format.Explained.
func (f *file) WhyText(_ context.Context, _ parallel.Resources, ordinal int) string {
	return f.whyNot[ordinal]
}
