package eval

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

// texts reads the strings of a column, however it is encoded.
type texts struct {
	data    []byte
	offsets []int64
	codes   []int32 // or nil if the strings are plain
}

func (w *workspace) texts(v *column) *texts {
	if v.Dict != nil && !v.isView && v.Dict.IsBeyondCache() {
		v = w.adopt(w.decoded(&v.Vector))
	}
	if v.Dict == nil {
		return &texts{data: v.Values.Bytes(), offsets: v.Positions()}
	}
	return &texts{v.Dict.Values.Bytes(), v.Dict.Positions(), values[int32](w.convert(v, types.Int32))}
}

func (c *call) textArg(i int) *texts { return c.texts(c.args[i]) }

// at reads a row that is not NULL.
func (t *texts) at(row int32) []byte {
	if t.codes != nil {
		row = t.codes[row]
	}
	return t.data[t.offsets[row]:t.offsets[row+1]]
}

// writeStrings makes the result from what write appends for each row that is not NULL.
func (c *call) writeStrings(write func(dst []byte, row int32) []byte) {
	offsets, valid := temporary[int64](c.workspace, c.rows+1), c.out.valid()
	data := c.takeBuffer()
	offsets[0] = 0
	for row := range c.rows {
		if isValid(valid, row) && !c.stopsAt(row) {
			data = write(data, int32(row))
			c.roomFor(len(data))
		}
		offsets[row+1] = int64(len(data))
	}
	c.out.Storage, c.out.Offsets, c.out.Values = types.Bytes, mem.Of(offsets), c.keepBuffer(data)
}

// takeBuffer gives an empty buffer to append to. keepBuffer must follow before another is taken.
func (w *workspace) takeBuffer() []byte {
	if w.usedBuffers == len(w.buffers) {
		w.buffers = append(w.buffers, nil)
	}
	return w.buffers[w.usedBuffers][:0]
}

func (w *workspace) keepBuffer(data []byte) mem.Span {
	w.buffers[w.usedBuffers] = data
	w.usedBuffers++
	return mem.Of(data)
}

// A character is a code point: a byte that is not 10xxxxxx, with those that follow it.

const highBits = 0x8080808080808080

// all is the bytes of plain strings, end to end.
func (t *texts) all() []byte { return t.data[t.offsets[0]:t.offsets[len(t.offsets)-1]] }

func (t *texts) isPlainASCII() bool {
	if t.codes != nil {
		return false
	}
	s, seen := t.all(), uint64(0)
	for ; len(s) >= 32 && seen&highBits == 0; s = s[32:] {
		seen |= binary.LittleEndian.Uint64(s) | binary.LittleEndian.Uint64(s[8:]) | binary.LittleEndian.Uint64(s[16:]) | binary.LittleEndian.Uint64(s[24:])
	}
	return seen&highBits == 0 && !slices.ContainsFunc(s, func(b byte) bool { return b >= utf8.RuneSelf })
}

func countChars(s []byte) int64 {
	count := len(s)
	for ; len(s) >= 8; s = s[8:] {
		word := binary.LittleEndian.Uint64(s)
		count -= bits.OnesCount64(word &^ (word << 1) & highBits)
	}
	for _, b := range s {
		count -= int(flag(!utf8.RuneStart(b)))
	}
	return int64(count)
}

// skipChars is the size in bytes of the first count characters, or of s if it has fewer.
func skipChars(s []byte, count int64) (size int) {
	if count >= int64(len(s)) {
		return len(s)
	}
	for count >= 8 && len(s)-size >= 8 && binary.LittleEndian.Uint64(s[size:])&highBits == 0 {
		size, count = size+8, count-8
	}
	if uint64(count) < 8 && len(s)-size >= 8 && binary.LittleEndian.Uint64(s[size:])&highBits == 0 {
		return size + int(count)
	}
	for ; size < len(s); size++ {
		if utf8.RuneStart(s[size]) {
			if count <= 0 {
				break
			}
			count--
		}
	}
	return size
}

// lastChar is where the last character of a string that is not empty starts.
func lastChar(s []byte) int {
	at := len(s) - 1
	for at > 0 && !utf8.RuneStart(s[at]) {
		at--
	}
	return at
}

// writeStringLists makes the result from the strings that write adds for each row that is not NULL.
// Once err is set, write should end.
func (c *call) writeStringLists(write func(add func([]byte), row int32)) {
	lists, ends, data := zeroed[int64](c.workspace, c.rows+1), []int64{0}, c.takeBuffer()
	add := func(item []byte) {
		if c.roomFor(len(data) + len(item) + 8*len(ends)) {
			data = append(data, item...)
			ends = append(ends, int64(len(data)))
		}
	}
	for row := range int32(c.rows) {
		if !c.out.IsNull(int(row)) && !c.stopsAt(int(row)) {
			write(add, row)
		}
		lists[row+1] = int64(len(ends) - 1)
	}
	c.setList(lists, &batch.Vector{Type: c.out.Type.Element(), Storage: types.Bytes, Len: len(ends) - 1, Offsets: mem.Of(ends), Values: c.keepBuffer(data)})
}
