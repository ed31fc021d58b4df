package eval

import (
	"bytes"
	"encoding/hex"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
)

func splitGraphemes(c *call) {
	operand := c.textArg(0)
	c.writeStringLists(func(add func([]byte), row int32) {
		for clusters := graphemes.FromBytes(operand.at(row)); clusters.Next(); {
			add(clusters.Value())
		}
	})
}

func normalize(dst, s []byte) []byte { return append(dst, norm.NFC.Bytes(s)...) }

func stripAccents(dst, s []byte) []byte {
	return normalize(dst, bytes.Map(func(char rune) rune {
		if char >= utf8.RuneSelf && unicode.IsMark(char) {
			return -1
		}
		return char
	}, norm.NFD.Bytes(s)))
}

// sortKey takes a language that is the same for all rows.
func sortKey() kernel {
	var collator *collate.Collator
	var keys collate.Buffer
	return func(c *call) {
		operand, languages := c.textArg(0), c.textArg(1)
		c.writeStrings(func(dst []byte, row int32) []byte {
			if collator == nil {
				collator = collate.New(language.Make(string(languages.at(row))))
			}
			keys.Reset()
			return hex.AppendEncode(dst, collator.Key(&keys, operand.at(row)))
		})
	}
}
