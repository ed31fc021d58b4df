package shell

import (
	"errors"
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/cmd/gsql/internal/render"
)

// place is where a statement's text starts.
type place struct {
	file  string // empty unless it is a script
	lines int    // before it
}

// excerptReach is how many characters of a long line are shown on each side of an error.
const excerptReach = 50

func describeError(err error, sql string, from place) string {
	failure, ok := errors.AsType[*gsql.Error](err)
	if !ok {
		return "Error: " + err.Error()
	}
	lines := []string{"Error: " + failure.Message}
	if failure.Line > 0 {
		label := fmt.Sprintf("LINE %d: ", from.lines+failure.Line)
		if from.file != "" {
			label = fmt.Sprintf("%s:%d: ", from.file, from.lines+failure.Line)
		}
		before, after := excerpt(strings.Split(sql, "\n")[failure.Line-1], failure.Column-1)
		lines = append(lines, label+before+after, strings.Repeat(" ", runewidth.StringWidth(label+before))+"^")
	}
	if failure.Hint != "" {
		lines = append(lines, failure.Hint)
	}
	return strings.Join(lines, "\n")
}

// excerpt cuts a line in two at a character.
func excerpt(line string, at int) (before, after string) {
	chars := []rune(strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", " "))
	at = min(at, len(chars))
	start, end := max(0, at-excerptReach), min(len(chars), at+excerptReach)
	before, after = render.Printable(string(chars[start:at])), render.Printable(string(chars[at:end]))
	if start > 0 {
		before = "..." + before
	}
	if end < len(chars) {
		after += "..."
	}
	return before, after
}
