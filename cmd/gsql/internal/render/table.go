package render

import (
	"bufio"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/gsql/gsql"
)

// edgeRows is how many rows a terminal shows at each end of a long result.
const edgeRows = 20

// grid is a result's text, ready to align.
type grid struct {
	header  [][]string
	rows    [][]string
	total   int // rows, with those left out
	numeric []bool
	widths  []int
}

// readGrid keeps only the first and last rows if shorten is set. Escape makes a cell safe to show.
func readGrid(rows *gsql.Rows, shorten bool, escape func(string) string) (*grid, error) {
	g := &grid{header: make([][]string, 2)}
	for _, column := range rows.Columns() {
		g.header[0], g.header[1] = append(g.header[0], escape(column.Name)), append(g.header[1], escape(strings.ToLower(column.Type)))
		g.numeric = append(g.numeric, isNumeric(column))
	}
	err := eachRow(rows, func(cells []sql.RawBytes) error {
		row := make([]string, len(cells))
		for i, cell := range cells {
			if row[i] = "NULL"; cell != nil {
				row[i] = escape(string(cell))
			}
		}
		if g.total++; shorten && len(g.rows) == 2*edgeRows {
			g.rows = slices.Delete(g.rows, edgeRows, edgeRows+1)
		}
		g.rows = append(g.rows, row)
		return nil
	})
	if g.total > len(g.rows) {
		g.rows = slices.Insert(g.rows, edgeRows, slices.Repeat([]string{"⋮"}, len(g.numeric)))
	}
	return g, err
}

func (g *grid) measure(least int) {
	g.widths = slices.Repeat([]int{least}, len(g.numeric))
	for _, row := range slices.Concat(g.header, g.rows) {
		for i, cell := range row {
			g.widths[i] = max(g.widths[i], runewidth.StringWidth(cell))
		}
	}
}

func (g *grid) lines(bar string, rows [][]string) (lines []string) {
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if g.numeric[i] {
				cells[i] = runewidth.FillLeft(cell, g.widths[i])
			} else {
				cells[i] = runewidth.FillRight(cell, g.widths[i])
			}
		}
		lines = append(lines, bar+" "+strings.Join(cells, " "+bar+" ")+" "+bar)
	}
	return lines
}

func (g *grid) rule(left, middle, right string) []string {
	parts := make([]string, len(g.widths))
	for i, width := range g.widths {
		parts[i] = strings.Repeat("─", width+2)
	}
	return []string{left + strings.Join(parts, middle) + right}
}

func (s Style) writeTable(out *bufio.Writer, rows *gsql.Rows) error {
	g, err := readGrid(rows, s.Terminal, Printable)
	if err != nil {
		return err
	}
	g.measure(1)
	lines := slices.Concat(g.rule("┌", "┬", "┐"), g.lines("│", g.header), g.rule("├", "┼", "┤"), g.lines("│", g.rows), g.rule("└", "┴", "┘"))
	if s.Terminal {
		lines = append(lines, footer(rows.Stats()))
	}
	return writeLines(out, lines)
}

func footer(stats gsql.Stats) string {
	count := fmt.Sprintf("%d rows", stats.Rows)
	if stats.Rows == 1 {
		count = "1 row"
	}
	parts := []string{count, stats.Elapsed.Round(10 * time.Microsecond).String(), stats.Devices}
	if stats.Verified {
		parts = append(parts, "verified")
	}
	return strings.Join(parts, " · ")
}

func writeMarkdown(out *bufio.Writer, rows *gsql.Rows) error {
	g, err := readGrid(rows, false, func(text string) string { return strings.ReplaceAll(Printable(text), "|", `\|`) })
	if err != nil {
		return err
	}
	g.header = g.header[:1]
	g.measure(3)
	dashes := make([]string, len(g.widths))
	for i, width := range g.widths {
		if dashes[i] = strings.Repeat("-", width); g.numeric[i] {
			dashes[i] = dashes[i][1:] + ":"
		}
	}
	return writeLines(out, g.lines("|", slices.Concat(g.header, [][]string{dashes}, g.rows)))
}

func writeLines(out *bufio.Writer, lines []string) error {
	for _, line := range lines {
		if _, err := fmt.Fprintln(out, line); err != nil {
			return err
		}
	}
	return nil
}
