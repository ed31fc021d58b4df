package xlsx

import (
	"encoding/xml"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/gsql/gsql/internal/sys/mem"
)

// sharedStrings is the texts that cells refer to by number. They lie on the Go heap, and are charged to the pool.
type sharedStrings struct {
	all           []string
	pool          *mem.Pool
	size, charged int
}

func (s *sharedStrings) add(text string) error {
	const step, overhead = 64 << 10, 32
	s.all, s.size = append(s.all, text), s.size+len(text)+overhead
	for ; s.charged < s.size; s.charged += step {
		if err := s.pool.Charge(step); err != nil {
			return err
		}
	}
	return nil
}

func (s *sharedStrings) release() {
	s.pool.Refund(s.charged)
	*s = sharedStrings{pool: s.pool}
}

func (w *workbook) loadStrings(name string) error {
	if w.sizeOf(name) == 0 { // then any cell that needs one is an error
		return nil
	}
	p, err := w.open(name)
	if err != nil {
		return err
	}
	defer p.close()
	for err == nil {
		var token xml.Token
		token, err = p.RawToken()
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "sst" {
			return p.finish()
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "si" {
			var item content
			if item, err = p.content("si"); err == nil {
				p.used, err = 0, w.shared.add(unescape(item.text))
			}
		}
	}
	return p.failure(err)
}

// content is what a cell or a shared string holds.
type content struct {
	text, expression  string // the value, and any formula
	hasValue, formula bool
}

// content reads up to the end of the element just started. It joins runs of rich text, without their phonetic guides.
func (p *part) content(element string) (found content, _ error) {
	var joined strings.Builder
	for inText, inFormula, phonetic := false, false, false; ; {
		token, err := p.RawToken()
		switch token := token.(type) {
		case xml.StartElement:
			name := token.Name.Local
			inText, inFormula, phonetic = name == "v" || name == "t", name == "f", phonetic || name == "rPh"
			found.hasValue, found.formula = found.hasValue || inText, found.formula || inFormula
		case xml.CharData:
			if inText && !phonetic {
				joined.Write(token)
			} else if inFormula && found.expression == "" {
				found.expression = string(token)
			}
		case xml.EndElement:
			if inText, inFormula, phonetic = false, false, phonetic && token.Name.Local != "rPh"; token.Name.Local == element {
				found.text = joined.String()
				return found, nil
			}
		case nil:
			return found, err
		}
	}
}

const escapeLength = len("_x000D_")

// escapeAt reads the UTF-16 unit at the start of a text, if it is written as _x000D_ is.
func escapeAt(text string) (unit uint16, ok bool) {
	if len(text) < escapeLength || text[0] != '_' || text[1] != 'x' || text[escapeLength-1] != '_' {
		return 0, false
	}
	parsed, err := strconv.ParseUint(text[2:escapeLength-1], 16, 16)
	return uint16(parsed), err == nil
}

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	var plain []byte
	for text != "" {
		var units []uint16
		for unit, ok := escapeAt(text); ok; unit, ok = escapeAt(text) {
			units, text = append(units, unit), text[escapeLength:]
		}
		if plain = append(plain, string(utf16.Decode(units))...); units == nil {
			plain, text = append(plain, text[0]), text[1:]
		}
	}
	return string(plain)
}
