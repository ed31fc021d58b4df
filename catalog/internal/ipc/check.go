package ipc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/gsql/gsql/catalog/internal/format"
)

// Arrow's library allocates as many fields as a schema claims and follows its offsets wherever they
// lead, and neither running out of memory nor out of stack can be recovered from. So the schema is
// walked here first. An offset outside the buffer panics, which guard reports.

const maxSchemaBytes = 64 << 20

// Where things are in the tables of Arrow's Message.fbs, File.fbs and Schema.fbs.
const (
	messageHeader  = 8
	footerSchema   = 6
	schemaFields   = 6
	schemaMetadata = 8
	fieldChildren  = 14
	fieldMetadata  = 16
)

var errNotArrow = errors.New("it is cut short, corrupt, or not in one of Arrow's IPC formats")

// checkStream checks the first message, and returns the whole stream again.
func checkStream(input io.Reader) (io.Reader, error) {
	var read bytes.Buffer
	length := int32(-1) // which is also the mark that may come before it
	for range 2 {
		if length == -1 && binary.Read(io.TeeReader(input, &read), binary.LittleEndian, &length) != nil {
			return nil, errNotArrow
		}
	}
	prefix := read.Len()
	if length <= 0 || length > maxSchemaBytes {
		return nil, errNotArrow
	}
	if _, err := io.CopyN(&read, input, int64(length)); err != nil {
		return nil, errNotArrow
	}
	return io.MultiReader(&read, input), checkSchema(read.Bytes()[prefix:], messageHeader)
}

func checkFooter(file *io.SectionReader) error {
	var tail [10]byte
	if _, err := file.ReadAt(tail[:], file.Size()-10); err != nil || string(tail[4:]) != fileMagic[:6] {
		return errNotArrow
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	if length > min(file.Size()-10, maxSchemaBytes) {
		return errNotArrow
	}
	footer := make([]byte, length)
	if _, err := file.ReadAt(footer, file.Size()-10-length); err != nil {
		return err
	}
	return checkSchema(footer, footerSchema)
}

func checkSchema(data []byte, slot flatbuffers.VOffsetT) error {
	root := flatbuffers.Table{Bytes: data, Pos: flatbuffers.GetUOffsetT(data)}
	offset := flatbuffers.UOffsetT(root.Offset(slot))
	room := len(data) / 4 // every entry of a vector takes that much
	if offset == 0 || !fits(flatbuffers.Table{Bytes: data, Pos: root.Indirect(root.Pos + offset)}, schemaFields, schemaMetadata, 0, &room) {
		return errNotArrow
	}
	return nil
}

func fits(table flatbuffers.Table, children, metadata flatbuffers.VOffsetT, depth int, room *int) bool {
	if offset := flatbuffers.UOffsetT(table.Offset(metadata)); offset != 0 {
		*room -= table.VectorLen(offset)
	}
	offset := flatbuffers.UOffsetT(table.Offset(children))
	if offset == 0 {
		return *room >= 0
	}
	count := table.VectorLen(offset)
	if *room -= count; *room < 0 || depth > format.MaxDepth {
		return false
	}
	for i := range flatbuffers.UOffsetT(count) {
		child := flatbuffers.Table{Bytes: table.Bytes, Pos: table.Indirect(table.Vector(offset) + 4*i)}
		if !fits(child, fieldChildren, fieldMetadata, depth+1, room) {
			return false
		}
	}
	return true
}
