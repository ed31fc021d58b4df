package csv

import (
	"bytes"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog/internal/cells"
	"github.com/gsql/gsql/internal/text"
	"github.com/gsql/gsql/internal/types"
)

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
		plain := differs || !agrees && most <= 1 && !slices.ContainsFunc(header.cells, s.isValue)
		if plain && s.believes(header, differs) {
			return count
		}
		return 0
	}
	return 0
}

// believes takes a row for the header below titles. A user who names the columns may well have a
// file with no header, so then a row of words is not enough.
func (s *settings) believes(header row, typesDiffer bool) bool {
	switch {
	case s.header:
		return true
	case s.columns != nil:
		return s.hasHeader([]row{header})
	}
	return typesDiffer || len(s.names) <= len(header.cells) && slices.EqualFunc(s.names, header.cells[:len(s.names)], isName)
}

func isName(name string, cell []byte) bool {
	return strings.EqualFold(name, string(bytes.TrimSpace(cell)))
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
		named = named && isName(column.Name, cell)
		if column.Type.ID != types.VarcharID && column.Type.ID != types.BlobID && name != "" {
			fits := s.isValue(cell) || column.Type.ID != types.BooleanID && !text.TryParse(name, column.Type).Null
			accepted, refused = accepted || fits, refused || !fits && text.TryParse(name, column.Type).Null
		}
	}
	return named || refused && !accepted
}
