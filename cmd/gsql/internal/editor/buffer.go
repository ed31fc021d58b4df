package editor

import "slices"

// buffer is the entry being edited.
type buffer struct {
	text     []rune
	cursor   int
	recalled bool // it has just come from the history, so Up goes further back and not to the line above
}

func (b *buffer) insert(text string) { b.replace(b.cursor, b.cursor, text) }

// replace leaves the cursor after the new text.
func (b *buffer) replace(start, end int, text string) {
	added := []rune(text)
	b.text, b.cursor = slices.Replace(b.text, start, end, added...), start+len(added)
}

func (b *buffer) lineStart(at int) int {
	for at > 0 && b.text[at-1] != '\n' {
		at--
	}
	return at
}

func (b *buffer) lineEnd(at int) int {
	for at < len(b.text) && b.text[at] != '\n' {
		at++
	}
	return at
}

// moveUp reports false on the first line.
func (b *buffer) moveUp() bool {
	start := b.lineStart(b.cursor)
	if start == 0 {
		return false
	}
	b.cursor = min(b.lineStart(start-1)+b.cursor-start, start-1)
	return true
}

// moveDown reports false on the last line.
func (b *buffer) moveDown() bool {
	end := b.lineEnd(b.cursor)
	if end == len(b.text) {
		return false
	}
	b.cursor = min(end+1+b.cursor-b.lineStart(b.cursor), b.lineEnd(end+1))
	return true
}
