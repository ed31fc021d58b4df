package csv

import (
	"github.com/gsql/gsql/catalog/internal/format/cells"
	"github.com/gsql/gsql/internal/data/types"
)

// Grid is the first rows of a sheet, so that its titles and header are found by the rules for CSV.
type Grid struct {
	Spellings           *cells.Options
	Columns             []types.Field // all of them, if they are given
	Header, HeaderGiven bool

	rows []row
}

// GridRows is how many rows are worth adding.
const GridRows = 4 * titleRows

// Add appends a row that is not empty. Its number shows whether empty ones lie above it. All rows have the same length.
func (g *Grid) Add(number int, values [][]byte) {
	g.rows = append(g.rows, row{cells: values, start: number, end: number + 1})
}

func (g *Grid) settings() *settings {
	return &settings{spellings: g.Spellings, columns: g.Columns, header: g.Header, headerGiven: g.HeaderGiven}
}

// Titles counts the rows above the header. With doubt, some of them may be data.
func (g *Grid) Titles() (count int, doubt bool) {
	if g.HeaderGiven && !g.Header {
		return 0, false
	}
	return g.settings().countTitles(g.rows, len(g.rows[0].cells))
}

// IsHeader judges the row that follows that many titles.
func (g *Grid) IsHeader(titles int) (header, doubt bool) {
	found := g.settings().firstRow(g.rows[titles:])
	return found > inDoubt, found == inDoubt
}

// Positions finds each of the given columns in a header, or returns nil if one is missing.
func (g *Grid) Positions(header [][]byte) []int {
	return positionsIn(g.settings().givenNames(), header)
}
