package editor

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"github.com/gsql/gsql/cmd/gsql/internal/colour"
)

const menuRows = 8

// menu is the completions on show. Each further Tab puts the next one in the buffer.
type menu struct {
	candidates []string
	start      int // of the text that they replace
	chosen     int // -1 before the first
}

func (e *Editor) complete(step int) {
	if m := e.menu; m != nil {
		m.chosen = (max(m.chosen, -step) + step + len(m.candidates)) % len(m.candidates)
		e.replace(m.start, e.cursor, m.candidates[m.chosen])
		return
	}
	if start := e.lineStart(e.cursor); start > 0 && strings.TrimSpace(string(e.text[start:e.cursor])) == "" {
		e.insert("    ")
		return
	}
	before := string(e.text[:e.cursor])
	length, candidates := e.Complete(before, string(e.text[e.cursor:]))
	if len(candidates) == 0 {
		return
	}
	start := e.cursor - utf8.RuneCountInString(before[len(before)-length:])
	if shared := commonPrefix(candidates); len(candidates) == 1 || len(shared) > length {
		e.replace(start, e.cursor, shared)
	}
	if len(candidates) > 1 {
		e.menu = &menu{candidates: candidates, start: start, chosen: -1}
	}
}

// commonPrefix ignores case, and is spelled as the first word is.
func commonPrefix(words []string) string {
	shared := []rune(words[0])
	for _, word := range words[1:] {
		length := 0
		for _, char := range word {
			if length == len(shared) || unicode.ToLower(char) != unicode.ToLower(shared[length]) {
				break
			}
			length++
		}
		shared = shared[:length]
	}
	return string(shared)
}

// rows lays out the page that holds the chosen candidate.
func (m *menu) rows(width int, painter colour.Painter) (rows []string) {
	const gap = 2
	cell := 0
	for _, candidate := range m.candidates {
		cell = max(cell, runewidth.StringWidth(fit(candidate, width-gap))+gap)
	}
	across := width / cell
	first := max(m.chosen, 0) / (across * menuRows) * across * menuRows
	end := min(first+across*menuRows, len(m.candidates))
	for i := first; i < end; i++ {
		if i%across == 0 {
			rows = append(rows, "")
		}
		text, shade := fit(m.candidates[i], width-gap), colour.Faint
		if i == m.chosen {
			shade = colour.Inverse
		}
		rows[len(rows)-1] += painter.Paint(shade, text) + strings.Repeat(" ", cell-runewidth.StringWidth(text))
	}
	if end < len(m.candidates) {
		rows = append(rows, fit(fmt.Sprintf("and %d more", len(m.candidates)-end), width))
	}
	return rows
}
