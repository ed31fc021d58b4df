package shell

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/cmd/gsql/internal/colour"
	"github.com/gsql/gsql/cmd/gsql/internal/render"
	"github.com/gsql/gsql/internal/sql/credential"
)

// place is where a statement's text starts.
type place struct {
	file  string // empty unless it is a script
	lines int    // before it
}

// excerptWidth is how much of a long line is shown where there is no terminal to fit.
const excerptWidth = 120

func describeError(err error, sql string, from place, style render.Style) string {
	paint := style.Painter.Paint
	printable := func(text string) string {
		if !style.Terminal {
			return text
		}
		lines := strings.Split(text, "\n")
		for i, line := range lines {
			lines[i] = render.Printable(line)
		}
		return strings.Join(lines, "\n")
	}
	failure, ok := errors.AsType[*gsql.Error](err)
	if !ok {
		failure = &gsql.Error{Message: err.Error()}
	}
	lines := []string{paint(colour.Red, "Error: "+printable(failure.Message))}
	if failure.Line > 0 {
		label := fmt.Sprintf("LINE %d: ", from.lines+failure.Line)
		if from.file != "" {
			label = fmt.Sprintf("%s:%d: ", from.file, from.lines+failure.Line)
		}
		room := cmp.Or(style.ScreenWidth(), excerptWidth) - runewidth.StringWidth(label) - 1
		before, after := excerpt(strings.Split(credential.Mask(sql), "\n")[failure.Line-1], failure.Column-1, max(room, 20))
		lines = append(lines, paint(colour.Faint, label)+before+after, strings.Repeat(" ", runewidth.StringWidth(label+before))+paint(colour.Red, "^"))
		if strings.HasPrefix(after, `"`) && strings.HasPrefix(failure.Message, "column ") && failure.Kind == gsql.KindName && failure.Hint == "" {
			lines = append(lines, "Double quotes enclose a name. For a string, use single quotes.")
		}
	}
	if failure.Hint != "" {
		lines = append(lines, printable(failure.Hint))
	}
	return strings.Join(lines, "\n")
}

// excerpt cuts a line in two at a character, and keeps of both parts what fits the width.
func excerpt(line string, at, width int) (before, after string) {
	const cut = "..."
	chars := []rune(strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", " "))
	at = min(at, len(chars))
	before = render.Printable(string(chars[max(0, at-2*width):at]))
	after = render.Printable(string(chars[at:min(len(chars), at+2*width)]))
	if excess := runewidth.StringWidth(before) - max(width/2, width-runewidth.StringWidth(after)); excess > 0 {
		before = runewidth.TruncateLeft(before, excess+len(cut), cut)
	}
	return before, runewidth.Truncate(after, width-runewidth.StringWidth(before), cut)
}
