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

const (
	cellMargin = 3  // two spaces and a bar
	leastText  = 20 // a column of text is cut to this width before any column is left out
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
	columns, hidden := fitColumns(g, s.width())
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
	lines = append(lines, rule("└", "┴", "┘"))
	return writeLines(out, append(lines, s.resultFooter(rows.Stats(), g, hidden)...))
}

// fitColumns narrows long text, and then leaves out the middle columns, until the table fits a width
// other than 0. A number is cut only if its column alone is too wide.
func fitColumns(g *grid, width int) (shown []*column, hidden int) {
	if width == 0 {
		return g.columns, 0
	}
	least := func(c *column) int {
		if c.numeric {
			return min(c.width, max(c.widestCell(), leastText))
		}
		return min(c.width, leastText)
	}
	room, needed := width-1, 0
	for _, c := range g.columns {
		needed += least(c) + cellMargin
	}
	shown = g.columns
	if needed > room && len(g.columns) > 1 {
		gap := &column{name: "…", width: 1, cells: slices.Repeat([]cell{{"…", colour.Faint}}, g.shown)}
		left, right := 1, len(g.columns)
		needed = least(g.columns[0]) + cellMargin + gap.width + cellMargin
		fits := func(c *column) bool { return needed+least(c)+cellMargin <= room }
		for ; left < right; left++ {
			if left > 2*(len(g.columns)-right) && fits(g.columns[right-1]) {
				right--
				needed += least(g.columns[right]) + cellMargin
			}
			if left == right || !fits(g.columns[left]) {
				break
			}
			needed += least(g.columns[left]) + cellMargin
		}
		shown, hidden = slices.Concat(g.columns[:left], []*column{gap}, g.columns[right:]), right-left
	}

	wanted := make([]int, len(shown))
	for i, c := range shown {
		wanted[i], c.width = c.width, least(c)
	}
	shown[0].width = max(1, shown[0].width+min(0, room-needed))
	for grown := true; grown; {
		grown = false
		for i, c := range shown {
			if needed < room && c.width < wanted[i] {
				c.width, needed, grown = c.width+1, needed+1, true
			}
		}
	}
	return shown, hidden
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
