package csv

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog/internal/cells"
	"github.com/gsql/gsql/catalog/internal/textfile"
	"github.com/gsql/gsql/internal/schema"
	"github.com/gsql/gsql/internal/text"
	"github.com/gsql/gsql/internal/types"
)

const (
	sampleRows  = 1024
	sampleCells = 1 << 17
	titleRows   = 32
)

// row is a record of the sample that is not blank.
type row struct {
	cells      [][]byte
	start, end int
}

func (r row) filled() (count int) {
	for _, cell := range r.cells {
		if len(bytes.TrimSpace(cell)) > 0 {
			count++
		}
	}
	return count
}

// layout is one way to read the sample.
type layout struct {
	dialect
	rows     []row // from the header or the first data on
	start    int   // where they start
	width    int
	common   int   // the width that most rows have
	matching int   // how many rows have the width
	err      error // why the rows stop early
	errAt    int
}

// sniff finds the layout under which most of the sample's rows have one width. It may find none
// once the context has ended.
func (s *settings) sniff(ctx context.Context, sample textfile.Sample) layout {
	start, delimiters := s.preamble(sample.Data)
	var best, fallback layout
	for _, delimiter := range delimiters {
		d := s.given
		d.delimiter = delimiter
		tried := s.try(ctx, d, sample, start)
		if tried.err != nil && !s.escapeGiven {
			d.escape = '\\'
			if backslashed := s.try(ctx, d, sample, start); backslashed.err == nil {
				tried = backslashed
			}
		}
		if len(delimiters) == 1 {
			return tried
		}
		if tried.width > 1 && (tried.matching > best.matching || tried.matching == best.matching && (best.width == 0 || tried.matching > 0)) {
			best = tried // a tie goes to the rarer character
		}
		if tried.common > 1 {
			fallback = tried
		}
	}
	if best.width > 1 {
		return best
	}
	// Rows that agree on more fields than the first has are an error, unless they are decimal commas.
	single := s.try(ctx, s.given, sample, start)
	if fallback.common > 1 && len(single.rows) > 1 && !s.typeOf(single.rows[1:], 0).IsNumeric() {
		return fallback
	}
	return single
}

// preamble passes the lines to skip and the line with which Excel names the delimiter.
func (s *settings) preamble(data []byte) (start int, delimiters [][]byte) {
	t := tokenizer{dialect: &s.given, data: data}
	delimiters = [][]byte{{','}, {'|'}, {';'}, {'\t'}}
	if rest, ok := bytes.CutPrefix(data, []byte("sep=")); ok && s.skip < 0 && len(rest) > 1 && isLineEnd(rest[1]) && !isLineEnd(rest[0]) && rest[0] != t.quote {
		delimiters = [][]byte{{rest[0]}}
		t.skipLine()
	}
	for range s.skip {
		t.skipLine()
	}
	if len(s.given.delimiter) > 0 {
		delimiters = [][]byte{s.given.delimiter}
	}
	return t.at, delimiters
}

func (s *settings) try(ctx context.Context, d dialect, sample textfile.Sample, start int) layout {
	l := layout{dialect: d, start: start, width: len(s.columns)}
	if l.tokenize(ctx, sample); len(l.rows) == 0 {
		return l
	}
	widths := map[int]int{}
	for _, each := range l.rows {
		count := len(each.cells)
		if widths[count]++; widths[count] > widths[l.common] || widths[count] == widths[l.common] && count > l.common {
			l.common = count
		}
	}
	if s.skip < 0 && (s.header || !s.headerGiven) {
		if titles := s.countTitles(l.rows, l.common); titles > 0 {
			l.rows, l.start = l.rows[titles:], l.rows[titles].start
		}
	}
	if l.width == 0 {
		l.width = len(l.rows[0].cells)
		for count := range widths {
			if s.nullPadding {
				l.width = max(l.width, count)
			}
		}
	}
	for _, each := range l.rows {
		if count := len(each.cells); count == l.width || count == l.width+1 && each.cells[l.width] == nil {
			l.matching++
		}
	}
	return l
}

func (l *layout) tokenize(ctx context.Context, sample textfile.Sample) {
	t := tokenizer{dialect: &l.dialect, data: sample.Data, at: l.start}
	if !sample.Whole && ctx.Err() == nil {
		t.data = t.data[:l.start+l.wholeRecords(t.data[l.start:])]
	}
	for total := 0; t.more() && len(l.rows) < sampleRows && total < sampleCells && ctx.Err() == nil; {
		next := row{start: t.at}
		if next.cells, _, l.err = t.record(nil, schema.MaxColumns+1); l.err != nil {
			l.errAt = next.start
			return
		}
		if next.end = t.at; !isBlank(t.data[next.start:next.end], len(next.cells)) {
			l.rows, total = append(l.rows, next), total+len(next.cells)
		}
	}
}

func isBlank(line []byte, fields int) bool { return fields == 1 && len(bytes.TrimSpace(line)) == 0 }

// countTitles finds rows above a header. Passing over a row loses it, so the header must be plain
// to see: words in nearly every column, under rows with one cell, or with few if types confirm it.
func (s *settings) countTitles(rows []row, width int) int {
	most := 0
	for count := 1; count < min(len(rows), titleRows); count++ {
		title, header := rows[count-1], rows[count]
		filled := title.filled()
		if len(title.cells) >= width && filled > 0 && (filled > max(width/2, 1) || len(title.cells[0]) == 0) {
			return 0
		}
		if most = max(most, filled); len(header.cells) != width || header.filled() < max(width-1, most+1, 2) {
			continue
		}
		differs, agrees := s.compareTypes(rows[count:])
		if differs || !agrees && most <= 1 && !slices.ContainsFunc(header.cells, s.isValue) {
			return count
		}
		return 0
	}
	return 0
}

func (s *settings) evidenceOf(rows []row, column int) (e cells.Evidence) {
	for _, each := range rows {
		if column < len(each.cells) {
			e.Add(s.spellings, each.cells[column])
		}
	}
	return e
}

func (s *settings) typeOf(rows []row, column int) types.Type {
	t, _ := s.evidenceOf(rows, column).Resolve(s.spellings, cells.Custom{})
	return t
}

// isValue reports a cell that is unlikely to be a name.
func (s *settings) isValue(cell []byte) bool {
	t := s.typeOf([]row{{cells: [][]byte{cell}}}, 0)
	return t.ID != types.VarcharID && t.ID != types.NullID && (t.ID != types.BooleanID || len(cell) >= len("true"))
}

// compareTypes looks at the columns that have a type below the first row: whether that row has a
// word in one of them, and whether it has a value in one.
func (s *settings) compareTypes(rows []row) (differs, agrees bool) {
	for column, cell := range rows[0].cells {
		if t := s.typeOf(rows[1:], column); t.ID == types.VarcharID || t.ID == types.NullID && len(rows) > 1 {
			continue
		}
		if s.isValue(cell) {
			agrees = true
		} else if len(rows) > 1 && len(bytes.TrimSpace(cell)) > 0 && s.typeOf(rows, column).ID == types.VarcharID {
			differs = true
		}
	}
	return differs, agrees
}

func (s *settings) hasHeader(rows []row) bool {
	if s.headerGiven {
		return s.header
	}
	if s.columns == nil {
		differs, agrees := s.compareTypes(rows)
		return differs || !agrees
	}
	// Data must never be mistaken for a header: it names the columns, or no typed column can take it.
	named, refused, accepted := len(rows[0].cells) >= len(s.columns), false, false
	for i, cell := range rows[0].cells[:min(len(rows[0].cells), len(s.columns))] {
		name, column := string(bytes.TrimSpace(cell)), s.columns[i]
		named = named && strings.EqualFold(name, column.Name)
		if column.Type.ID != types.VarcharID && column.Type.ID != types.BlobID && name != "" {
			fits := s.isValue(cell) || column.Type.ID != types.BooleanID && !text.TryParse(name, column.Type).Null
			accepted, refused = accepted || fits, refused || !fits && text.TryParse(name, column.Type).Null
		}
	}
	return named || refused && !accepted
}
