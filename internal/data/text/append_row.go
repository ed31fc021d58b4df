package text

import (
	"bytes"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
)

// longText is how many bytes are read or written before the caller is asked whether to go on.
const longText = 1 << 16

// AppendRow is Append for a row of a host vector, and makes no Value of a list, which would take many
// times its memory. During a long value it tells goOn the length of dst, and ends early on false.
func AppendRow(dst []byte, v *batch.Vector, row int, goOn func(length int) bool) []byte {
	w := rowWriter{goOn: goOn, askAt: len(dst) + longText}
	return w.append(dst, v, row)
}

type rowWriter struct {
	goOn  func(length int) bool
	askAt int
}

func (w *rowWriter) goesOn(dst []byte) bool {
	if len(dst) >= w.askAt && w.goOn(len(dst)) {
		w.askAt = len(dst) + longText
	}
	return len(dst) < w.askAt
}

func (w *rowWriter) append(dst []byte, v *batch.Vector, row int) []byte {
	switch {
	case v.IsNull(row):
		return append(dst, "NULL"...)
	case v.Type.IsText():
		return w.appendPieces(dst, v.Bytes(row), func(dst, piece []byte) []byte { return append(dst, piece...) })
	case v.Type.ID == types.BlobID:
		return w.appendPieces(dst, v.Bytes(row), AppendBlob)
	case v.Storage == types.Items:
		start, end := int(v.Positions()[row]), int(v.Positions()[row+1])
		return appendItems(dst, v.Type, end-start, func(dst []byte, i int) ([]byte, bool) {
			if entry := v.Children[0].Children; v.Type.ID == types.MapID {
				dst, _ = w.appendItem(dst, entry[0], start+i, v.Type)
				return w.appendItem(append(dst, '='), entry[1], start+i, v.Type)
			}
			return w.appendItem(dst, v.Children[0], start+i, v.Type)
		})
	case v.Storage == types.Record:
		return appendItems(dst, v.Type, len(v.Children), func(dst []byte, i int) ([]byte, bool) { return w.appendItem(dst, v.Children[i], row, v.Type) })
	case v.Type.IsInteger() && v.Storage != types.Int128:
		return AppendInt(dst, v.Int(row))
	}
	return Append(dst, v.Value(row))
}

func (w *rowWriter) appendItem(dst []byte, v *batch.Vector, row int, within types.Type) (_ []byte, more bool) {
	start := len(dst)
	if dst = w.append(dst, v, row); w.goesOn(dst) && !v.IsNull(row) && needsQuotes(dst[start:], v.Type, within) {
		plain := bytes.Clone(dst[start:])
		dst = append(w.appendPieces(append(dst[:start], '\''), plain, appendEscaped), '\'')
	}
	return dst, w.goesOn(dst)
}

func (w *rowWriter) appendPieces(dst, s []byte, appendPiece func(dst, piece []byte) []byte) []byte {
	for ; len(s) > 0 && w.goesOn(dst); s = s[min(len(s), longText):] {
		dst = appendPiece(dst, s[:min(len(s), longText)])
	}
	return dst
}
