package render

import (
	"database/sql"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/cmd/gsql/internal/colour"
)

type cell struct {
	text   string
	colour colour.Colour
}

// column is one column of a result as text, ready to align.
type column struct {
	name, kind string
	numeric    bool
	cells      []cell
	width      int
}

// grid is the rows of a result that are to be shown.
type grid struct {
	columns []*column
	shown   int
	gapAt   int // the row before which some were left out, or -1
}

// readGrid keeps at most limit rows, from the two ends, or all if limit is 0. Escape makes text safe to show.
func readGrid(rows *gsql.Rows, limit int, escape func(string) string) (*grid, error) {
	g := &grid{gapAt: -1}
	for _, each := range rows.Columns() {
		g.columns = append(g.columns, &column{name: escape(each.Name), kind: escape(strings.ToLower(each.Type)), numeric: isNumeric(each)})
	}
	// The last rows are a ring whose buffers are used again, so a long result allocates nothing.
	head, tail := limit-limit/2, make([][]sql.RawBytes, limit/2)
	passed := 0
	err := eachRow(rows, func(cells []sql.RawBytes) error {
		if limit == 0 || g.shown < head {
			g.add(cells, escape)
			return nil
		}
		if passed++; len(tail) > 0 {
			slot := &tail[(passed-1)%len(tail)]
			if *slot == nil {
				*slot = make([]sql.RawBytes, len(cells))
			}
			for i := range cells {
				(*slot)[i], cells[i] = cells[i], (*slot)[i]
			}
		}
		return nil
	})
	if passed > len(tail) {
		g.gapAt = head
	}
	for i := max(0, passed-len(tail)); i < passed; i++ {
		g.add(tail[i%len(tail)], escape)
	}
	return g, err
}

func (g *grid) add(cells []sql.RawBytes, escape func(string) string) {
	for i, text := range cells {
		added := cell{"NULL", colour.Faint}
		if text != nil {
			added = cell{text: escape(string(text))}
		}
		g.columns[i].cells = append(g.columns[i].cells, added)
	}
	g.shown++
}

func (c *column) widestCell() (width int) {
	for _, each := range c.cells {
		width = max(width, runewidth.StringWidth(each.text))
	}
	return width
}

// alignPoints pads floats on the right, so that their decimal points line up.
func (c *column) alignPoints() {
	if c.kind != "double" && c.kind != "float" || slices.ContainsFunc(c.cells, func(each cell) bool { return strings.Contains(each.text, "e") }) {
		return
	}
	fraction := func(text string) int {
		if point := strings.IndexByte(text, '.'); point >= 0 {
			return len(text) - point
		}
		return 0
	}
	longest := 0
	for _, each := range c.cells {
		longest = max(longest, fraction(each.text))
	}
	for i, each := range c.cells {
		if digits := fraction(each.text); digits > 0 {
			c.cells[i].text += strings.Repeat(" ", longest-digits)
		}
	}
}

// pad cuts or fills text to the column's width.
func (c *column) pad(text string) string {
	if text = runewidth.Truncate(text, c.width, "…"); c.numeric {
		return runewidth.FillLeft(text, c.width)
	}
	return runewidth.FillRight(text, c.width)
}
