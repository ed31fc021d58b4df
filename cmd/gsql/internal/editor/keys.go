package editor

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chzyer/readline"
)

// Keys that readline lacks travel through it as Unicode noncharacters.
const (
	keyText    = '\ufdd0' + iota // insert the next of keyboard.texts
	keyDelete                    // unlike Ctrl-D, it never ends the input
	keyNewline                   // Alt-Enter
	keyBackTab
)

const (
	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"
	pasteOn, pasteOff    = "\x1b[?2004h", "\x1b[?2004l"
)

// sequences gives each escape sequence in a form that readline knows. Any other is dropped.
var sequences = map[string]string{
	"[A": "\x10", "[B": "\x0e", "[C": "\x06", "[D": "\x02", "OA": "\x10", "OB": "\x0e", "OC": "\x06", "OD": "\x02",
	"[H": "\x01", "OH": "\x01", "[1~": "\x01", "[7~": "\x01", "[F": "\x05", "OF": "\x05", "[4~": "\x05", "[8~": "\x05",
	"b": "\x1bb", "[1;5D": "\x1bb", "[1;3D": "\x1bb", "f": "\x1bf", "[1;5C": "\x1bf", "[1;3C": "\x1bf",
	"d": "\x1bd", "\x7f": "\x1b\x7f", "[3~": string(keyDelete), "\r": string(keyNewline), "[Z": string(keyBackTab),
}

// keyboard stands between the terminal and readline. It gives one key a read, so that readline takes
// nothing past an Enter, and gives a paste or a burst of text as one key, so that it costs one redraw.
type keyboard struct {
	input   *bufio.Reader
	texts   chan string
	afterCR bool
}

func newKeyboard(terminal io.Reader) *keyboard {
	return &keyboard{input: bufio.NewReaderSize(terminal, 1<<16), texts: make(chan string, 1)}
}

func (k *keyboard) Read(into []byte) (int, error) {
	for {
		if key, err := k.next(); key != "" || err != nil {
			return copy(into, key), err
		}
	}
}

// next is empty for input that means nothing.
func (k *keyboard) next() (string, error) {
	char, _, err := k.input.ReadRune()
	afterCR := k.afterCR
	k.afterCR = char == '\r'
	switch {
	case err != nil, char == 0, char == '\n' && afterCR:
		return "", err
	case char == readline.CharEsc:
		return k.escape()
	case k.isText(char):
		return k.burst(char), nil
	}
	return string(char), nil
}

// isText takes a tab for text if more came with it: a terminal without bracketed paste gives no other sign.
func (k *keyboard) isText(char rune) bool {
	return !unicode.IsControl(char) || char == '\t' && k.input.Buffered() > 0
}

func (k *keyboard) burst(first rune) string {
	text := utf8.AppendRune(nil, first)
	for k.input.Buffered() > 0 {
		waiting, _ := k.input.Peek(k.input.Buffered())
		char, size := utf8.DecodeRune(waiting)
		if !utf8.FullRune(waiting) || unicode.IsControl(char) && (char != '\t' || len(waiting) == 1) {
			break
		}
		text = append(text, waiting[:size]...)
		_, _ = k.input.Discard(size) // they are buffered
	}
	k.texts <- string(text)
	return string(keyText)
}

func (k *keyboard) escape() (string, error) {
	var sequence []byte
	for !isWhole(sequence) {
		next, err := k.input.ReadByte()
		if err != nil {
			return "", err
		}
		sequence = append(sequence, next)
	}
	if string(sequence) == pasteStart[1:] {
		return k.paste()
	}
	key, known := sequences[string(sequence)]
	if !known && len(sequence) == 1 {
		return "", k.input.UnreadByte() // Escape on its own, then another key
	}
	return key, nil
}

func isWhole(sequence []byte) bool {
	if len(sequence) <= 1 {
		return len(sequence) == 1 && sequence[0] != '[' && sequence[0] != 'O'
	}
	last := sequence[len(sequence)-1]
	return last < ' ' || last >= '@'
}

func (k *keyboard) paste() (string, error) {
	var text []byte
	for !bytes.HasSuffix(text, []byte(pasteEnd)) {
		piece, err := k.input.ReadBytes(pasteEnd[len(pasteEnd)-1])
		if err != nil {
			return "", err
		}
		text = append(text, piece...)
	}
	k.texts <- strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text[:len(text)-len(pasteEnd)]))
	return string(keyText), nil
}
