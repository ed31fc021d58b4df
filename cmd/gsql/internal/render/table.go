package render

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/cmd/gsql/internal/colour"
)

func (s Style) writeTable(out *bufio.Writer, rows *gsql.Rows) error {
	g, err := readGrid(rows, s.rowLimit(), Printable)
	if err != nil {
		return err
	}
	for _, c := range g.columns {
		c.alignPoints()
		c.width = max(1, c.widestCell(), runewidth.StringWidth(c.name), runewidth.StringWidth(c.kind))
	}
	var lines []string
	hidden, panels := 0, splitColumns(g.columns, s.width())
	if len(panels) > 1 && (g.gapAt >= 0 || len(panels)*(g.shown+frameLines) > panelLines) {
		panels = [][]*column{g.columns}
	}
	for _, panel := range panels {
		columns, left := fitColumns(panel, g.shown, s.width())
		lines, hidden = append(lines, s.box(g, columns)...), hidden+left
	}
	return writeLines(out, append(lines, s.resultFooter(rows.Stats(), g, hidden)...))
}

func (s Style) box(g *grid, columns []*column) []string {
	bar := s.Painter.Paint(colour.Faint, "│")
	line := func(pick func(*column) cell) string {
		var text strings.Builder
		for _, c := range columns {
			picked := pick(c)
			text.WriteString(bar + " " + s.Painter.Paint(picked.colour, c.pad(picked.text)) + " ")
		}
		return text.String() + bar
	}
	rule := func(left, middle, right string) string {
		parts := make([]string, len(columns))
		for i, c := range columns {
			parts[i] = strings.Repeat("─", c.width+2)
		}
		return s.Painter.Paint(colour.Faint, left+strings.Join(parts, middle)+right)
	}

	lines := []string{
		rule("┌", "┬", "┐"),
		line(func(c *column) cell { return cell{c.name, colour.Bold} }),
		line(func(c *column) cell { return cell{c.kind, colour.Faint} }),
		rule("├", "┼", "┤"),
	}
	for row := range g.shown {
		lines = append(lines, line(func(c *column) cell { return c.cells[row] }))
		if row+1 == g.gapAt {
			lines = append(lines, line(func(*column) cell { return cell{"⋮", colour.Faint} }))
		}
	}
	return append(lines, rule("└", "┴", "┘"))
}

// writeRecords gives each value a line, which suits wide rows and long text.
func (s Style) writeRecords(out *bufio.Writer, rows *gsql.Rows) error {
	g, err := readGrid(rows, s.rowLimit(), Printable)
	if err != nil {
		return err
	}
	width := 0
	for _, c := range g.columns {
		width = max(width, runewidth.StringWidth(c.name))
	}
	var lines []string
	for row := range g.shown {
		if row > 0 {
			lines = append(lines, "")
		}
		for _, c := range g.columns {
			name, value := runewidth.FillLeft(c.name, width), c.cells[row]
			lines = append(lines, s.Painter.Paint(colour.Bold, name)+" = "+s.Painter.Paint(value.colour, value.text))
		}
		if row+1 == g.gapAt {
			lines = append(lines, "", "⋮")
		}
	}
	return writeLines(out, append(lines, s.resultFooter(rows.Stats(), g, 0)...))
}

func writeMarkdown(out *bufio.Writer, rows *gsql.Rows) error {
	g, err := readGrid(rows, 0, func(text string) string { return strings.ReplaceAll(Printable(text), "|", `\|`) })
	if err != nil {
		return err
	}
	lines := slices.Repeat([]string{"|"}, g.shown+2)
	for _, c := range g.columns {
		c.width = max(3, c.widestCell(), runewidth.StringWidth(c.name))
		dashes := strings.Repeat("-", c.width)
		if c.numeric {
			dashes = dashes[1:] + ":"
		}
		for row, each := range slices.Concat([]cell{{text: c.name}, {text: dashes}}, c.cells) {
			lines[row] += " " + c.pad(each.text) + " |"
		}
	}
	return writeLines(out, lines)
}

func writeLines(out *bufio.Writer, lines []string) error {
	for _, line := range lines {
		if _, err := fmt.Fprintln(out, line); err != nil {
			return err
		}
	}
	return nil
}
