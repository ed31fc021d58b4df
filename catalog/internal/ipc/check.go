package ipc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/gsql/gsql/catalog/internal/format"
)

// Arrow's library allocates as many fields, buffers and notes as a message claims and follows its
// offsets wherever they lead, and neither running out of memory nor out of stack can be recovered from.
// So each message is walked here first. An offset outside the buffer panics, which guard reports.

const maxMessageBytes = 64 << 20 // without its body

// Where things are in the tables of Arrow's Message.fbs, File.fbs and Schema.fbs.
const (
	messageKind        = 6
	messageHeader      = 8
	messageBodyLength  = 10
	messageMetadata    = 12
	dictionaryID       = 4 // in a dictionary, and in a field's encoding
	dictionaryRecord   = 6
	recordBufferCounts = 12
	footerSchema       = 6
	footerDictionaries = 8
	footerRecords      = 10
	schemaFields       = 6
	schemaMetadata     = 8
	fieldKind          = 8
	fieldDictionary    = 12
	fieldChildren      = 14
	fieldMetadata      = 16

	blockBytes = 24 // an entry of the footer's lists, which starts with its message's position
)

// Some kinds of message and of field.
const (
	schemaMessage, dictionaryMessage = 1, 2
	binaryViewField, stringViewField = 23, 24
)

var errNotArrow = errors.New("it is cut short, corrupt, or not in one of Arrow's IPC formats")

// checkedStream passes a stream on, each message only once it has been checked. It never reads ahead.
type checkedStream struct {
	input  io.Reader
	schema *outline     // nil before the first message
	head   bytes.Buffer // what is unread of the message, up to its body
	body   int64        // what is unread of that
}

func (s *checkedStream) Read(into []byte) (count int, err error) {
	if s.head.Len() == 0 && s.body == 0 {
		if err := s.nextMessage(); err != nil {
			return 0, err
		}
	}
	if s.head.Len() > 0 {
		return s.head.Read(into)
	}
	count, err = s.input.Read(into[:min(int64(len(into)), s.body)])
	s.body -= int64(count)
	return count, err
}

// nextMessage gives io.EOF at the end of the stream, whether that is marked or not.
func (s *checkedStream) nextMessage() error {
	var length int32
	err := binary.Read(io.TeeReader(s.input, &s.head), binary.LittleEndian, &length)
	if err == nil && length == -1 { // a mark that may come before it
		err = binary.Read(io.TeeReader(s.input, &s.head), binary.LittleEndian, &length)
	}
	prefix := s.head.Len()
	switch {
	case err == io.EOF && prefix == 0, err == nil && length == 0:
		return io.EOF
	case err != nil || length < 0 || length > maxMessageBytes:
		return errNotArrow
	}
	if _, err := io.CopyN(&s.head, s.input, int64(length)); err != nil {
		return errNotArrow
	}
	return s.check(s.head.Bytes()[prefix:])
}

func rootOf(data []byte) flatbuffers.Table {
	return flatbuffers.Table{Bytes: data, Pos: flatbuffers.GetUOffsetT(data)}
}

func childOf(table flatbuffers.Table, slot flatbuffers.VOffsetT) (_ flatbuffers.Table, found bool) {
	offset := flatbuffers.UOffsetT(table.Offset(slot))
	if offset == 0 {
		return table, false
	}
	return flatbuffers.Table{Bytes: table.Bytes, Pos: table.Indirect(table.Pos + offset)}, true
}

// entriesOf is the bytes of a vector whose entries have that size. A vector that is absent has none.
func entriesOf(table flatbuffers.Table, slot flatbuffers.VOffsetT, size int) []byte {
	offset := flatbuffers.UOffsetT(table.Offset(slot))
	if offset == 0 {
		return nil
	}
	return slices.Clip(table.Bytes)[table.Vector(offset):][:table.VectorLen(offset)*size]
}

func (s *checkedStream) check(data []byte) (err error) {
	root := rootOf(data)
	entriesOf(root, messageMetadata, 4) // they must lie within the message
	header, found := childOf(root, messageHeader)
	s.body = root.GetInt64Slot(messageBodyLength, 0)
	switch kind := root.GetByteSlot(messageKind, 0); {
	case !found || s.body < 0 || s.schema == nil && kind != schemaMessage:
		return errNotArrow
	case kind == schemaMessage:
		s.schema, err = checkSchema(data, messageHeader)
		return err
	case kind == dictionaryMessage:
		record, found := childOf(header, dictionaryRecord)
		if !found {
			return errNotArrow
		}
		return checkRecord(record, s.schema.dictionaryViews[header.GetInt64Slot(dictionaryID, 0)])
	}
	return checkRecord(header, s.schema.views)
}

func checkRecord(record flatbuffers.Table, views int) error {
	counts := entriesOf(record, recordBufferCounts, 8)
	for count := range slices.Chunk(counts, 8) {
		if binary.LittleEndian.Uint64(count) > uint64(len(record.Bytes)) {
			return errNotArrow
		}
	}
	if len(counts) < 8*views {
		return errNotArrow
	}
	return nil
}

// checkFooter checks a file's schema and dictionaries, and returns the blocks of its records.
func checkFooter(file *io.SectionReader) (schema *outline, records []byte, err error) {
	var tail [10]byte
	if _, err := file.ReadAt(tail[:], file.Size()-10); err != nil || string(tail[4:]) != fileMagic[:6] {
		return nil, nil, errNotArrow
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	if length > min(file.Size()-10, maxMessageBytes) {
		return nil, nil, errNotArrow
	}
	footer := make([]byte, length)
	if _, err := file.ReadAt(footer, file.Size()-10-length); err != nil {
		return nil, nil, err
	}
	if schema, err = checkSchema(footer, footerSchema); err != nil {
		return nil, nil, err
	}
	for block := range slices.Chunk(entriesOf(rootOf(footer), footerDictionaries, blockBytes), blockBytes) {
		if err := schema.checkBlock(file, block); err != nil {
			return nil, nil, err
		}
	}
	return schema, entriesOf(rootOf(footer), footerRecords, blockBytes), nil
}

func (o *outline) checkBlock(file *io.SectionReader, block []byte) error {
	message := checkedStream{schema: o, input: io.NewSectionReader(file, int64(binary.LittleEndian.Uint64(block)), file.Size())}
	if message.nextMessage() != nil {
		return errNotArrow
	}
	return nil
}

// outline is what checking a message needs of the schema: how many columns are views. A record gives a
// count of buffers for each of those, which the library reads whether it is there or not.
type outline struct {
	views           int
	dictionaryViews map[int64]int // by the dictionary's ID
	room            int           // for more entries of vectors
}

func checkSchema(data []byte, slot flatbuffers.VOffsetT) (*outline, error) {
	schema, found := childOf(rootOf(data), slot)
	o := &outline{dictionaryViews: map[int64]int{}, room: len(data) / 4} // every entry takes that much
	if !found || !o.fits(schema, schemaFields, schemaMetadata, 0, &o.views) {
		return nil, errNotArrow
	}
	return o, nil
}

// fits walks the fields under a table, and adds those that are views to a count.
func (o *outline) fits(table flatbuffers.Table, children, metadata flatbuffers.VOffsetT, depth int, views *int) bool {
	if offset := flatbuffers.UOffsetT(table.Offset(metadata)); offset != 0 {
		o.room -= table.VectorLen(offset)
	}
	offset := flatbuffers.UOffsetT(table.Offset(children))
	if offset == 0 {
		return o.room >= 0
	}
	count := table.VectorLen(offset)
	if o.room -= count; o.room < 0 || depth > format.MaxDepth {
		return false
	}
	for i := range flatbuffers.UOffsetT(count) {
		child, own := flatbuffers.Table{Bytes: table.Bytes, Pos: table.Indirect(table.Vector(offset) + 4*i)}, 0
		if kind := child.GetByteSlot(fieldKind, 0); kind == binaryViewField || kind == stringViewField {
			own++
		}
		if !o.fits(child, fieldChildren, fieldMetadata, depth+1, &own) {
			return false
		}
		if encoding, coded := childOf(child, fieldDictionary); coded {
			id := encoding.GetInt64Slot(dictionaryID, 0)
			o.dictionaryViews[id] = max(o.dictionaryViews[id], own)
		} else {
			*views += own
		}
	}
	return true
}
