package xlsx

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"
	"github.com/xuri/excelize/v2"

	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/format/textfile"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// textFormat keeps a cell text even when it is edited.
const textFormat = "@"

// codeName marks a workbook as gsql's, in which a row with no cells is one of NULLs and not a gap in the layout.
const codeName = "gsql"

// NewWriter reads the options of COPY TO.
func NewWriter(options *format.Options, path string, fields []types.Field) format.Writer {
	header, sheet, temporary := options.Bool(true, "header"), options.String("Sheet1", "sheet"), options.TempDirectory()
	if strings.HasSuffix(strings.ToLower(path), ".xlsm") {
		options.Fail(sqlerr.Unsupported, "workbooks with macros can only be read; write an .xlsx file")
	}
	return func(ctx context.Context, _ parallel.Resources, to io.Writer, rows backend.Stream) (err error) {
		w := &writer{ctx: ctx, book: excelize.NewFile(excelize.Options{TmpDir: temporary}), fields: fields, styles: map[string]int{}}
		defer func() { err = cmp.Or(err, w.book.Close()) }()
		if err := w.book.SetSheetName(w.book.GetSheetName(0), sheet); err != nil {
			return sqlerr.New(sqlerr.Usage, "the option sheet cannot be %q: %v", sheet, err)
		}
		if err := w.book.SetWorkbookProps(&excelize.WorkbookPropsOptions{CodeName: new(codeName)}); err != nil {
			return err
		}
		if err := w.writeSheet(sheet, header, rows); err != nil {
			return err
		}
		w.book.SetZipWriter(func(io.Writer) excelize.ZipWriter { return &archive{ctx: ctx, zip: zip.NewWriter(to)} })
		return w.book.Write(io.Discard)
	}
}

type writer struct {
	ctx     context.Context
	book    *excelize.File
	sheet   *excelize.StreamWriter
	fields  []types.Field
	styles  map[string]int // by number format
	written int            // rows
	buffer  []byte
}

func (w *writer) writeSheet(name string, header bool, rows backend.Stream) (err error) {
	if err := w.book.SetSheetDimension(name, ""); err != nil { // it is not known yet, and some readers trust a wrong one
		return err
	}
	if w.sheet, err = w.book.NewStreamWriter(name); err != nil {
		return err
	}
	next, err := rows.Next()
	defer func() { next.Release() }()
	if err == nil {
		err = w.fitColumns(next)
	}
	if err == nil && header {
		err = w.writeHeader()
	}
	for next != nil && err == nil {
		if err = w.writeRows(next); err == nil {
			next.Release()
			next, err = rows.Next()
		}
	}
	if err != nil {
		return err
	}
	return w.sheet.Flush()
}

// fitColumns goes by the first rows, which may be nil. Excel shows a date or a number that does not fit as ####.
func (w *writer) fitColumns(first *batch.Batch) error {
	const sampled, least, most, margin = 200, 8, 60, 3
	for i, field := range w.fields {
		width := max(least, utf8.RuneCountInString(field.Name))
		if field.Type.IsTemporal() {
			width = max(width, len("2024-01-31"))
		}
		if field.Type.IsTimestamp() {
			width = max(width, len("2024-01-31 12:00:00.0"))
		}
		for row := 0; first != nil && row < min(first.Rows, sampled); row++ {
			if !first.Columns[i].IsNull(row) {
				width = max(width, utf8.RuneCountInString(w.spell(first.Columns[i], row)))
			}
		}
		if err := w.sheet.SetColWidth(i+1, i+1, float64(min(width, most)+margin)); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) writeHeader() error {
	bold, err := w.book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err := errors.Join(err, w.sheet.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"})); err != nil {
		return err
	}
	names := make([]any, len(w.fields))
	for i, field := range w.fields {
		name, err := w.text(i, field.Name)
		if err != nil {
			return err
		}
		names[i] = excelize.Cell{StyleID: bold, Value: name}
	}
	return w.setRow(names)
}

func (w *writer) setRow(cells []any) error {
	w.written++
	return cmp.Or(parallel.Canceled(w.ctx), w.sheet.SetRow("A"+strconv.Itoa(w.written), cells))
}

func (w *writer) writeRows(rows *batch.Batch) (err error) {
	if w.written+rows.Rows > excelize.TotalRows {
		return sqlerr.New(sqlerr.Resource, "a sheet holds at most %d rows, with its header; split the result with PARTITION_BY, or write CSV or Parquet", excelize.TotalRows)
	}
	cells := make([]any, len(rows.Columns))
	for row := range rows.Rows {
		for i, column := range rows.Columns {
			if cells[i], err = w.cell(i, column, row); err != nil {
				return err
			}
		}
		if err := w.setRow(cells); err != nil {
			return err
		}
	}
	return nil
}

// cell is text wherever no other kind of cell holds the value exactly.
func (w *writer) cell(position int, v *batch.Vector, row int) (_ any, err error) {
	if v.IsNull(row) {
		return nil, nil
	}
	content, code := w.native(v, row)
	if content == nil {
		code = textFormat
		if content, err = w.text(position, w.spell(v, row)); err != nil {
			return nil, err
		}
	}
	style, known := w.styles[code]
	if !known && code != "" {
		style, err = w.book.NewStyle(&excelize.Style{CustomNumFmt: new(code)})
		w.styles[code] = style
	}
	return excelize.Cell{StyleID: style, Value: content}, err
}

func (w *writer) spell(v *batch.Vector, row int) string {
	w.buffer = textfile.AppendCell(w.ctx, w.buffer[:0], v, row)
	return string(w.buffer)
}

// text refuses what excelize would cut short.
func (w *writer) text(position int, plain string) (string, error) {
	marked := exactText(plain)
	if len(marked) > excelize.TotalCellChars && (len(marked) > 3*excelize.TotalCellChars || len(utf16.Encode([]rune(marked))) > excelize.TotalCellChars) {
		return "", sqlerr.New(sqlerr.Resource, "a cell holds at most %d characters, and the column %s has more in row %d of the sheet", excelize.TotalCellChars, w.fields[position].Name, w.written+1)
	}
	return marked, nil
}
