package csv

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/format/cells"
	"github.com/gsql/gsql/catalog/internal/format/textfile"
	"github.com/gsql/gsql/catalog/internal/parallel"
)

// A group of rows is small enough to stay in the CPU's cache while its columns are converted one by one.
const (
	groupCells = 1 << 15
	groupRows  = 4096
)

// group is some rows of a block, split into fields.
type group struct {
	tokenizer
	width  int
	starts []int32 // of each row
	ends   []int32 // of each field of each row; 0 in irregular rows (see regular.go)

	irregularRows   []int
	irregularCells  [][]byte // width cells for each irregular row
	quotes, doubled bool     // whether regular rows may have quotes, and doubled ones
	rejected        []int    // the rows that screening has found bad, which then read as NULLs

	cells      cells.Cells // the last column asked for
	characters *[5]byte
	stripes    int
	marks      [mostStripes]marks
	separators [mostStripes]uint64
}

var idleGroups = sync.Pool{New: func() any { return new(group) }}

// split cuts a block's rows into groups, and visits each. The rows before a malformed one are visited before its error
// is returned.
func (f *file) split(ctx context.Context, block *textfile.Block, visit func(*group) error) (err error) {
	g := idleGroups.Get().(*group)
	defer idleGroups.Put(g)
	data, doubt := f.withoutFooter(block)
	g.tokenizer, g.width, g.stripes = tokenizer{dialect: &f.dialect, data: data}, f.width, fewestStripes
	if g.characters = f.regularCharacters(); f.skipEmptyRows || f.width == 0 {
		g.characters = nil
	}
	limit := min(groupRows, max(groupCells/max(f.width, 1), 16))
	for err == nil && g.more() {
		g.starts, g.ends, g.irregularRows, g.irregularCells = g.starts[:0], g.ends[:0], g.irregularRows[:0], g.irregularCells[:0]
		g.unescaped, g.quotes, g.doubled, g.rejected = g.unescaped[:0], false, false, g.rejected[:0]
		for err == nil && len(g.starts) < limit && g.more() {
			if (g.characters == nil || !g.addRegular(limit)) && g.more() {
				err = f.addIrregular(block, g)
			}
		}
		if err := parallel.Canceled(ctx); err != nil {
			return err
		}
		if len(g.starts) > 0 {
			if err := visit(g); err != nil {
				return err
			}
		}
	}
	return cmp.Or(err, doubt)
}

// addIrregular reads one record with the general tokenizer. A record that is to be skipped adds no row.
func (f *file) addIrregular(block *textfile.Block, g *group) error {
	start, known := g.at, len(g.irregularCells)
	all, count, err := g.record(g.irregularCells, f.width+1)
	record := all[known:]
	switch {
	case err != nil:
		g.resumeAfter(start)
		return block.Reject(format.BadQuote, start, g.at, "", "%v", err)
	case f.skipEmptyRows && (row{cells: record}).filled() == 0 && count == len(record):
		return nil
	case count == f.width || count == f.width+1 && f.width > 0 && len(record[f.width]) == 0:
		// In a file of one column, an empty line is how NULL is written.
	case isBlank(block.Data[start:g.at], count):
		return nil
	case count < f.width && f.nullPadding:
		all = append(all, make([][]byte, f.width-count)...)
	case count < f.width:
		return block.Reject(format.MissingColumns, start, g.at, "", "expected %d fields but found %d; with null_padding = true, those missing are NULL, and the option skip passes over titles", f.width, count)
	default:
		return block.Reject(format.TooManyColumns, start, g.at, "", "expected %d fields but found %d; a field with %q in it needs quotes, and the options delim and skip set the layout", f.width, count, f.delimiter)
	}
	g.irregularRows, g.irregularCells = append(g.irregularRows, len(g.starts)), all[:known+f.width]
	g.starts, g.ends = append(g.starts, int32(start)), append(g.ends, make([]int32, f.width)...)
	return nil
}

// null is the Span.Start of a NULL cell. It refers to Cells.Others[0], which is nil.
const null = ^0

// column gives the cells at a position in each row. The next call overwrites them.
func (g *group) column(position int) *cells.Cells {
	c, rows := &g.cells, len(g.starts)
	c.Text, c.Spans, c.Others, c.Len = g.data, slices.Grow(c.Spans[:0], rows)[:rows], append(c.Others[:0], nil), rows
	if len(g.irregularRows) < rows {
		g.cutFields(position)
		g.finishCells()
	}
	for i, row := range g.irregularRows {
		c.Set(row, g.irregularCells[i*g.width+position])
	}
	for _, row := range g.rejected {
		c.Spans[row].Start = null
	}
	return c
}

// cutFields finds the fields of the regular rows, and takes those that are empty for NULL.
func (g *group) cutFields(position int) {
	spans, ends, width := g.cells.Spans, g.ends, g.width
	if position > 0 && position < width-1 {
		for row, field := 0, position; row < len(spans); row, field = row+1, field+width {
			spans[row] = spanOrNull(ends[field-1]+1, ends[field])
		}
		return
	}
	for row, start := range g.starts {
		if position > 0 {
			start = ends[row*width+position-1] + 1
		}
		end := ends[row*width+position]
		if end > start && g.data[end-1] == '\r' { // outside quotes, a CR can only be part of the line end
			end--
		}
		spans[row] = spanOrNull(start, end)
	}
}

func spanOrNull(start, end int32) cells.Span {
	if start >= end {
		start = null
	}
	return cells.Span{Start: start, End: end}
}

func (g *group) startsQuote() bool {
	data, quote := g.data, g.quote
	for _, span := range g.cells.Spans {
		if at := uint(span.Start); at < uint(len(data)) && data[at] == quote {
			return true
		}
	}
	return false
}

// finishCells does to regular fields what the tokenizer does: it takes off quotes and padding, and finds NULLs.
func (g *group) finishCells() {
	plain := !g.padded && len(g.nulls) == 0
	if plain && (!g.quotes || !g.startsQuote()) {
		return
	}
	for row, span := range g.cells.Spans {
		quoted := span.Start >= 0 && g.data[span.Start] == g.quote && g.quotes
		switch {
		case quoted:
			span = cells.Span{Start: span.Start + 1, End: span.End - 1}
		case plain:
			continue
		case span.Start < 0:
			span = cells.Span{}
		}
		for g.padded && !quoted && span.Start < span.End && g.data[span.Start] == ' ' {
			span.Start++
		}
		cell := g.data[span.Start:span.End]
		if g.cells.Spans[row] = span; quoted && g.doubled && bytes.IndexByte(cell, g.quote) >= 0 {
			cell = g.unescape(cell)
			g.cells.Set(row, cell)
		}
		if (len(cell) == 0 || len(g.nulls) > 0) && (!quoted || g.quotedNulls) && g.isNull(cell) {
			g.cells.Spans[row].Start = null
		}
	}
}
