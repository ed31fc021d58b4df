package csv

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/format/textfile"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// longText is how many bytes are rendered between checks for cancellation.
const longText = 1 << 20

type writer struct {
	dialect
	fields         []types.Field
	header, bom    bool
	null           []byte
	forceQuote     []bool // by column
	escapeFormulas bool
	special        [256]bool // bytes that make a cell need quotes
}

// NewWriter returns a function that reads the options of COPY TO and makes a Writer. Delimiter is the default.
func NewWriter(delimiter byte) func(*format.Options, string, []types.Field) format.Writer {
	return func(options *format.Options, path string, fields []types.Field) format.Writer {
		w := &writer{dialect: readDialect(options), fields: fields}
		w.header, w.escapeFormulas = options.Bool(true, "header"), options.Bool(false, "escape_formulas")
		w.bom = options.Bool(false, "bom")
		if len(w.delimiter) == 0 {
			w.delimiter = []byte{delimiter}
		}
		if len(w.nulls) > 0 {
			w.null = w.nulls[0]
		}
		if len(w.nulls) > 1 || w.quote == 0 {
			options.Fail(sqlerr.Usage, "writing CSV needs a quote, and one nullstr at most")
		}
		w.chooseSpecial()
		w.readForceQuote(options)
		return textfile.Compressed(options, path, w.write)
	}
}

// chooseSpecial picks the bytes that make a cell need quotes. They include #, which DuckDB may take for the start of a
// comment.
func (w *writer) chooseSpecial() {
	special := append([]byte{'\n', '\r', '#', w.quote}, w.delimiter...)
	// Without a header to show the delimiter, a reader may guess another one, so cells with those are quoted too. A
	// spreadsheet that split a cell at one of them might also find a formula in its middle.
	if len(w.fields) == 1 || !w.header && w.delimiter[0] != '\t' || w.escapeFormulas {
		special = append(special, usualDelimiters...)
	}
	for _, c := range special {
		w.special[c] = true
	}
}

func (w *writer) readForceQuote(options *format.Options) {
	w.forceQuote = make([]bool, len(w.fields))
	for _, name := range options.Strings("force_quote") {
		found := false
		for i, field := range w.fields {
			if name == "*" || bytes.EqualFold([]byte(name), []byte(field.Name)) {
				w.forceQuote[i], found = true, true
			}
		}
		if !found {
			options.Fail(sqlerr.Name, "the option force_quote names %q, which is not a column", name)
		}
	}
}

func (w *writer) write(ctx context.Context, resources parallel.Resources, to io.Writer, rows backend.Stream) error {
	var tail []byte // the last two rows, if they are all NULL
	send := func(text []byte) error {
		keep := 2*len(w.fields) + 1
		tail = append(tail, text[max(len(text)-keep, 0):]...)
		tail = tail[max(len(tail)-keep, 0):]
		_, err := to.Write(text)
		return err
	}
	if w.bom {
		if _, err := io.WriteString(to, "\ufeff"); err != nil {
			return err
		}
	}
	if w.header {
		if err := send(w.renderHeader(ctx)); err != nil {
			return err
		}
	}
	if err := textfile.WriteRows(ctx, resources.Threads, rows, w.render, send); err != nil {
		return err
	}
	if _, bare := bareRows(tail, w.delimiter[0]); bare >= 2 {
		return send([]byte{'\n'}) // so that they are not read as a spreadsheet's padding
	}
	return nil
}

func (w *writer) renderHeader(ctx context.Context) (line []byte) {
	for i, field := range w.fields {
		if i > 0 {
			line = append(line, w.delimiter...)
		}
		line = w.appendCell(ctx, line, []byte(field.Name), true, field.Name[0] == ' ' || strings.ContainsAny(field.Name, usualDelimiters))
	}
	return append(line, '\n')
}

func (w *writer) render(ctx context.Context, lines []byte, rows *batch.Batch) []byte {
	lines = slices.Grow(lines, 12*rows.Rows*len(rows.Columns))
	var cell []byte
	for row := range rows.Rows {
		for i, column := range rows.Columns {
			if i > 0 {
				lines = append(lines, w.delimiter...)
			}
			if column.IsNull(row) {
				lines = append(lines, w.null...)
				continue
			}
			cell = textfile.AppendCell(ctx, cell[:0], column, row)
			lines = w.appendCell(ctx, lines, cell, column.Type.Physical() == types.Bytes, w.forceQuote[i])
		}
		lines = append(lines, '\n')
	}
	return lines
}

func (w *writer) appendCell(ctx context.Context, line, cell []byte, isText, quoted bool) []byte {
	if w.escapeFormulas && isText && startsFormula(cell) {
		cell, quoted = append([]byte{'\''}, cell...), true
	}
	if !quoted && len(cell) > 0 && !startsLikeMarkup(cell) && !bytes.Equal(cell, w.null) && !slices.ContainsFunc(cell, func(c byte) bool { return w.special[c] }) {
		return append(line, cell...)
	}
	line = append(line, w.quote)
	for ; len(cell) > 0; cell = cell[min(len(cell), longText):] {
		if len(cell) > longText && ctx.Err() != nil {
			break
		}
		for _, c := range cell[:min(len(cell), longText)] {
			if c == w.quote || c == w.escape {
				line = append(line, w.escape)
			}
			line = append(line, c)
		}
	}
	return append(line, w.quote)
}

// startsLikeMarkup reports a start that a reader would drop: a byte-order mark, or an apostrophe,
// which DuckDB may take for a quote.
func startsLikeMarkup(cell []byte) bool {
	return cell[0] == '\'' || cell[0] == 0xef && bytes.HasPrefix(cell, []byte("\ufeff"))
}

// startsFormula reports text that a spreadsheet might run, as OWASP lists it.
func startsFormula(cell []byte) bool {
	cell = bytes.TrimLeft(cell, " ")
	for _, start := range [...]string{"=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠"} {
		if bytes.HasPrefix(cell, []byte(start)) {
			return true
		}
	}
	return false
}
