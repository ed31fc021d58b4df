package csv

import (
	"bytes"
	"context"

	"github.com/gsql/gsql/catalog/internal/format/textfile"
	"github.com/gsql/gsql/internal/ir/schema"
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

// layout is the sample as it parses under one candidate dialect.
type layout struct {
	dialect
	rows     []row // from the header or the first data on
	start    int   // the offset of those rows in the sample
	titles   int   // how many title rows come before them
	quoted   int   // how many fields are quoted
	width    int
	common   int   // the width that most rows have
	matching int   // how many rows have the expected width
	err      error // why the rows stop early
	errAt    int
	rival    []byte // another delimiter that fits as well

	titlesInDoubt, joinsLines bool
}

// sniff detects the layout under which most of the sample's rows have the same number of fields. If the context is
// canceled, it may find none.
func (s *settings) sniff(ctx context.Context, sample textfile.Sample) layout {
	start, delimiters := s.preamble(sample.Data)
	var best, fallback layout
	for _, delimiter := range delimiters {
		d := s.given
		d.delimiter = delimiter
		tried := s.tryQuoting(ctx, d, sample, start)
		if len(delimiters) == 1 {
			return tried
		}
		if tried.common > 1 && (delimiter[0] == ',' || delimiter[0] == '\t' && s.columns == nil) && !tried.cutsText() {
			fallback = tried
		}
		if tried.width < 2 {
			continue
		}
		if best.width == 0 {
			best = tried
		} else if better := s.compareDelimiters(&tried, &best); better > 0 {
			best = tried
		} else if better == 0 {
			best.rival = delimiter
		}
	}
	if best.width > 1 {
		return best
	}
	// The first row has only one field. Bars, semicolons and punctuation in later rows are then taken as text. But a
	// writer would have quoted other commas and tabs, so they stay delimiters, and those rows give an error.
	if fallback.common > 1 {
		return fallback
	}
	return s.try(ctx, s.given, sample, start)
}

// tryQuoting falls back on other ways to write quotes where the usual one does not fit.
func (s *settings) tryQuoting(ctx context.Context, d dialect, sample textfile.Sample, start int) layout {
	usual := s.try(ctx, d, sample, start)
	if usual.err != nil && !s.escapeGiven {
		d.escape = '\\'
		if backslashed := s.try(ctx, d, sample, start); backslashed.err == nil {
			return backslashed
		}
	}
	// Files with tabs or bars often have no quoting at all, and then each line is a whole row.
	if !s.quoteGiven && (usual.err != nil || usual.joinsLines) && (d.delimiter[0] == '\t' || d.delimiter[0] == '|') {
		d.quote, d.escape = 0, 0
		if bare := s.try(ctx, d, sample, start); bare.width > 1 && bare.matching == len(bare.rows) {
			return bare
		}
	}
	return usual
}

// preamble skips the lines that the skip option names, and Excel's sep= line. It returns where the rest starts, and the
// delimiters to try.
func (s *settings) preamble(data []byte) (start int, delimiters [][]byte) {
	t := tokenizer{dialect: &s.given, data: data}
	delimiters = bytes.Split([]byte(usualDelimiters), nil)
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
	if l.tokenize(ctx, sample, s); len(l.rows) == 0 {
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
		if l.titles, l.titlesInDoubt = s.countTitles(l.rows, l.common); l.titles > 0 {
			l.rows, l.start = l.rows[l.titles:], l.rows[l.titles].start
		}
	}
	if l.width == 0 {
		if l.width = len(l.rows[0].cells); s.leniency != nil && l.width > 1 && s.firstRow(l.rows) == isData { // which may be a bad row
			l.width = l.common
		}
		for count := range widths {
			if s.nullPadding {
				l.width = max(l.width, count)
			}
		}
	}
	for _, each := range l.rows {
		if count := len(each.cells); count == l.width || count == l.width+1 && each.cells[l.width] == nil || s.nullPadding && count > 1 && count < l.width {
			l.matching++
		}
	}
	return l
}

func (l *layout) tokenize(ctx context.Context, sample textfile.Sample, s *settings) {
	t := tokenizer{dialect: &l.dialect, data: sample.Data, at: l.start}
	if !sample.Whole && ctx.Err() == nil {
		t.data = t.data[:l.start+l.wholeRecords(t.data[l.start:])]
	}
	for total := 0; t.more() && len(l.rows) < sampleRows && total < sampleCells && ctx.Err() == nil; {
		next, unquoted := row{start: t.at}, t.unquoted
		var err error
		if next.cells, _, err = t.record(nil, schema.MaxColumns+1); err != nil {
			// A broken first row may be the header, and then the next must not take its place.
			if l.err, l.errAt = err, next.start; s.leniency == nil || len(l.rows) == 0 && (s.header || !s.headerGiven) {
				return
			}
			t.resumeAfter(next.start)
			continue
		}
		if next.end = t.at; !isBlank(t.data[next.start:next.end], len(next.cells)) {
			l.rows, total = append(l.rows, next), total+len(next.cells)
			l.joinsLines = t.joinsLines
			l.quoted += len(next.cells) - (t.unquoted - unquoted)
		}
	}
}

func isBlank(line []byte, fields int) bool { return fields == 1 && len(bytes.TrimSpace(line)) == 0 }
