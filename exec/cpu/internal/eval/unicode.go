package eval

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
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
