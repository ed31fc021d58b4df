package editor

import (
	"fmt"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"github.com/gsql/gsql/cmd/gsql/internal/colour"
	"github.com/gsql/gsql/cmd/gsql/internal/render"
)

// The size of a terminal that does not tell.
const defaultWidth, defaultHeight = 80, 24

// screen draws the entry where the cursor stood when it began.
type screen struct {
	terminal  *os.File
	config    *Config
	cursorRow int // from the first row drawn
	top       int // the first row in view, of an entry taller than the terminal
}

// write ignores failure: if the terminal is gone, the next read says so.
func (s *screen) write(text string) { _, _ = s.terminal.WriteString(text) }

func (s *screen) clear() {
	s.write("\x1b[H\x1b[2J")
	s.cursorRow = 0
}

// erasure starts at the second column, since tmux copies a screen erased from its corner into the scrollback.
func (s *screen) erasure() string { return moveUp(s.cursorRow) + "\r \x1b[J\r" }

func moveUp(rows int) string {
	if rows == 0 {
		return ""
	}
	return fmt.Sprintf("\x1b[%dA", rows)
}

func (s *screen) draw(entry buffer, footer func(width int) []string) {
	width, height, err := term.GetSize(int(s.terminal.Fd()))
	if err != nil || width == 0 || height == 0 {
		width, height = defaultWidth, defaultHeight
	}
	// Terminals differ in where the cursor goes after the last column, so that one stays empty.
	width = max(width-1, len(s.config.Prompt)+2)
	rows, row, column := s.layOut(entry, width)
	below := footer(width)
	below = below[:min(len(below), height-1)]
	room := height - len(below)
	s.top = max(0, min(s.top, row, len(rows)-room), row-room+1)
	rows = append(rows[s.top:min(s.top+room, len(rows))], below...)

	frame := s.erasure() + strings.Join(rows, "\r\n")
	if s.cursorRow = row - s.top; entry.cursor < len(entry.text) || len(below) > 0 {
		frame += moveUp(len(rows)-1-s.cursorRow) + fmt.Sprintf("\x1b[%dG", column+1)
	}
	s.write(frame)
}

// finish draws all of the entry, and leaves long lines for the terminal to wrap so that they copy whole.
func (s *screen) finish(text []rune, mark string) {
	rows, _, _ := s.layOut(buffer{text: text}, 1<<30)
	s.write(s.erasure() + strings.Join(rows, "\r\n") + mark + "\r\n")
	s.cursorRow, s.top = 0, 0
}

// layOut breaks the entry into coloured rows, and finds the cursor among them.
func (s *screen) layOut(entry buffer, width int) (rows []string, cursorRow, cursorColumn int) {
	colours, paint := colour.OfSQL(string(entry.text)), s.config.Painter.Paint
	var row, run strings.Builder
	runColour, column, offset := colour.Plain, len(s.config.Prompt), 0
	endRun := func() {
		row.WriteString(paint(runColour, run.String()))
		run.Reset()
	}
	endRow := func(prompt string) {
		endRun()
		rows, column = append(rows, row.String()), len(prompt)
		row.Reset()
		row.WriteString(paint(colour.Faint, prompt))
	}
	row.WriteString(paint(colour.Bold, s.config.Prompt))
	for i, char := range entry.text {
		shown, cells := glyph(char)
		if column+cells > width {
			endRow("")
		}
		if i == entry.cursor {
			cursorRow, cursorColumn = len(rows), column
		}
		if colours[offset] != runColour {
			endRun()
			runColour = colours[offset]
		}
		run.WriteString(shown)
		column, offset = column+cells, offset+utf8.RuneLen(char)
		if char == '\n' {
			endRow(s.config.Continuation)
		}
	}
	if entry.cursor == len(entry.text) {
		cursorRow, cursorColumn = len(rows), column
	}
	endRow("")
	return rows, cursorRow, cursorColumn
}

func glyph(char rune) (shown string, cells int) {
	switch {
	case char == '\n':
		return "", 0
	case char == '\t':
		return "    ", 4
	case unicode.IsControl(char):
		shown = render.Printable(string(char))
		return shown, len(shown)
	}
	return string(char), runewidth.RuneWidth(char)
}

func fit(text string, width int) string {
	return runewidth.Truncate(render.Printable(text), width, "…")
}
