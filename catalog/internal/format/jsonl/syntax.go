package jsonl

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/gsql/gsql/catalog/internal/format"
)

// longText is how many bytes are read or written between checks for cancellation.
const longText = 1 << 20

// cursor walks JSON text and validates it. Beyond the standard it accepts NaN and Infinity, which Python and DuckDB
// write. After an error it stays at the error's position, and every loop ends.
type cursor struct {
	ctx      context.Context // cancellation counts as an error
	polledAt int
	data     []byte
	at       int
	depth    int
	mistake  string
}

func (c *cursor) fail(expected string) {
	if c.mistake != "" {
		return
	}
	if c.mistake = "the text ends where " + expected + " should follow"; c.at < len(c.data) {
		found, _, _ := bytes.Cut(c.data[c.at:], []byte{'\n'})
		c.mistake = fmt.Sprintf("expected %s but found %.20q", expected, found)
	}
}

func (c *cursor) poll() {
	if c.polledAt = c.at; c.mistake == "" && c.ctx.Err() != nil {
		c.mistake = c.ctx.Err().Error()
	}
}

// peek passes white space and returns the next byte, or 0.
func (c *cursor) peek() byte {
	for ; c.at < len(c.data) && c.mistake == ""; c.at++ {
		if next := c.data[c.at]; !isSpace(next) {
			return next
		}
	}
	return 0
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

func (c *cursor) accept(wanted byte) bool {
	found := c.peek() == wanted
	if found {
		c.at++
	}
	return found
}

func (c *cursor) expect(wanted byte) {
	if !c.accept(wanted) {
		c.fail(string([]byte{'\'', wanted, '\''}))
	}
}

// items calls read with the cursor before each item of an array or an object.
func (c *cursor) items(opening, closing byte, read func()) {
	if c.expect(opening); c.depth == format.MaxDepth && c.mistake == "" {
		c.mistake = fmt.Sprintf("values nest deeper than the limit of %d", format.MaxDepth)
	}
	if c.mistake != "" || c.accept(closing) {
		return
	}
	c.depth++
	for read(); c.accept(','); {
		if read(); c.at-c.polledAt > longText {
			c.poll()
		}
	}
	c.depth--
	c.expect(closing)
}

// members calls read with each key of an object, and the cursor before its value.
func (c *cursor) members(read func(key []byte)) {
	c.quotedMembers(func(key []byte) { read(unquote(key)) })
}

func (c *cursor) quotedMembers(read func(key []byte)) {
	c.items('{', '}', func() {
		if c.peek() != '"' {
			c.fail("a key in double quotes")
		}
		key := c.value()
		if c.expect(':'); c.mistake == "" {
			read(key)
		}
	})
}

// value passes one value and returns its text.
func (c *cursor) value() []byte {
	next := c.peek()
	start := c.at
	switch {
	case c.mistake != "":
	case next == '{':
		c.quotedMembers(func([]byte) { c.value() })
	case next == '[':
		c.items('[', ']', func() { c.value() })
	case next == '"':
		c.string()
	default:
		c.word()
	}
	return c.data[start:c.at]
}

func (c *cursor) string() {
	start, escaped := c.at, false
	for at := start + 1; at < len(c.data) && c.data[at] >= ' '; at++ {
		if c.data[at] == '\\' {
			at, escaped = at+1, true
		} else if c.data[at] == '"' {
			if escaped && !json.Valid(c.data[start:at+1]) {
				break
			}
			c.at = at + 1
			return
		}
	}
	c.fail("a string with a closing quote, valid escapes and no control characters")
}

func (c *cursor) word() {
	end := c.at
	for end < len(c.data) && c.data[end] > ' ' && c.data[end] != ',' && c.data[end] != ']' && c.data[end] != '}' {
		end++
	}
	switch word := c.data[c.at:end]; string(word) {
	case "null", "true", "false", "NaN", "Infinity", "-Infinity":
	default:
		if !isNumber(word) {
			c.fail("a value")
			return
		}
	}
	c.at = end
}

func isNumber(word []byte) bool {
	word = bytes.TrimPrefix(word, []byte{'-'})
	rest, ok := cutDigits(word)
	if !ok || word[0] == '0' && len(word)-len(rest) > 1 {
		return false
	}
	if len(rest) > 0 && rest[0] == '.' {
		rest, ok = cutDigits(rest[1:])
	}
	if ok && len(rest) > 1 && rest[0]|0x20 == 'e' {
		if rest = rest[1:]; rest[0] == '-' || rest[0] == '+' {
			rest = rest[1:]
		}
		rest, ok = cutDigits(rest)
	}
	return ok && len(rest) == 0
}

func cutDigits(word []byte) (rest []byte, found bool) {
	for rest = word; len(rest) > 0 && rest[0]-'0' <= 9; {
		rest = rest[1:]
	}
	return rest, len(rest) < len(word)
}

// unquote gives the text of a string that the cursor has checked.
func unquote(quoted []byte) []byte {
	var plain string
	if bytes.IndexByte(quoted, '\\') < 0 || json.Unmarshal(quoted, &plain) != nil {
		return quoted[1 : len(quoted)-1]
	}
	return []byte(plain)
}
