// Package render writes results in the shell's output modes.
package render

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/cmd/gsql/internal/colour"
	"github.com/gsql/gsql/internal/data/types"
)

// Mode is an output mode.
type Mode string

// The modes. Trash writes nothing, so the shell asks for no rows at all.
const (
	Table     Mode = "table"
	Line      Mode = "line"
	CSV       Mode = "csv"
	TSV       Mode = "tsv"
	JSON      Mode = "json"
	JSONLines Mode = "jsonl"
	Markdown  Mode = "markdown"
	Arrow     Mode = "arrow"
	Trash     Mode = "trash"
)

// ModeNames lists the modes.
func ModeNames() (names []string) {
	for _, mode := range []Mode{Table, Line, CSV, TSV, JSON, JSONLines, Markdown, Arrow, Trash} {
		names = append(names, string(mode))
	}
	return names
}

// ParseMode reads a mode's name.
func ParseMode(name string) (Mode, error) {
	if !slices.Contains(ModeNames(), strings.ToLower(name)) {
		return "", fmt.Errorf("there is no mode %q: choose from %s", name, strings.Join(ModeNames(), ", "))
	}
	return Mode(strings.ToLower(name)), nil
}

// Automatic, as a limit, suits the terminal, and is no limit where there is none.
const Automatic = -1

const (
	terminalRows = 40
	defaultWidth = 80 // of a terminal that does not tell
)

// Style says how results look.
type Style struct {
	Mode      Mode
	Headers   bool   // in csv and tsv
	NullValue string // likewise

	MaxRows, MaxWidth int // of a table; 0 is no limit

	TempDirectory string // where a long table waits for its widths to be known

	Terminal bool // a person is reading
	Painter  colour.Painter
	screen   *os.File
}

// StyleFor is the default for what is written to a file, which may be a terminal.
func StyleFor(file *os.File) Style {
	s := Style{Mode: Table, Headers: true, MaxRows: Automatic, MaxWidth: Automatic, screen: file}
	if s.Terminal = term.IsTerminal(int(file.Fd())); s.Terminal {
		s.Painter = colour.Wanted()
	}
	return s
}

// ScreenWidth is the terminal's width at this moment, or 0 if there is no terminal.
func (s Style) ScreenWidth() int {
	if !s.Terminal {
		return 0
	}
	width, _, _ := term.GetSize(int(s.screen.Fd()))
	return cmp.Or(max(width, 0), defaultWidth)
}

func (s Style) width() int {
	if s.MaxWidth == Automatic {
		return s.ScreenWidth()
	}
	return s.MaxWidth
}

func (s Style) rowLimit() int {
	if s.MaxRows == Automatic && s.Terminal {
		return terminalRows
	}
	return max(s.MaxRows, 0)
}

// Write reads rows to their end. It leaves flushing to the caller.
func (s Style) Write(ctx context.Context, out *bufio.Writer, rows *gsql.Rows) error {
	switch {
	case s.Mode == CSV || s.Mode == TSV:
		return s.writeDelimited(out, rows)
	case s.Mode == JSON || s.Mode == JSONLines:
		return s.writeJSON(out, rows)
	case s.Mode == Markdown:
		return s.writeMarkdown(ctx, out, rows)
	case rows.Stats().Statement == "EXPLAIN":
		return s.writePlan(out, rows)
	case s.Mode == Line:
		return s.writeRecords(ctx, out, rows)
	}
	return s.writeTable(ctx, out, rows)
}

// eachRow lends visit each row, scanned as one T a column. A sql.RawBytes is text, and nil for NULL.
func eachRow[T any](rows *gsql.Rows, visit func(cells []T) error) error {
	cells := make([]T, len(rows.Columns()))
	destinations := make([]any, len(cells))
	for i := range cells {
		destinations[i] = &cells[i]
	}
	for rows.Next() {
		if err := rows.Scan(destinations...); err != nil {
			return err
		}
		if err := visit(cells); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Printable escapes control characters, so that data can neither break a table nor drive the terminal.
func Printable(text string) string {
	if !strings.ContainsFunc(text, isControl) {
		return text
	}
	var escaped strings.Builder
	for _, char := range text {
		if isControl(char) {
			escaped.WriteString(strings.Trim(strconv.QuoteRune(char), "'"))
		} else {
			escaped.WriteRune(char)
		}
	}
	return escaped.String()
}

// isControl counts the marks that reverse the direction of text, and the separators of lines.
func isControl(char rune) bool {
	return unicode.IsControl(char) || char >= '\u2028' && char <= '\u202e' || char >= '\u2066' && char <= '\u2069'
}

func isNumeric(column gsql.Column) bool {
	name, _, _ := strings.Cut(column.Type, "(")
	t, _ := types.Named(strings.ToLower(name))
	return t.IsNumeric() && !strings.HasSuffix(column.Type, "]")
}
