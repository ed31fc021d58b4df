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
	dictionaryRecord   = 6
	recordBufferCounts = 12
	footerSchema       = 6
	footerDictionaries = 8
	footerRecords      = 10
	schemaFields       = 6
	schemaMetadata     = 8
	fieldChildren      = 14
	fieldMetadata      = 16

	blockBytes = 24 // an entry of the footer's lists, which starts with its message's position
)

// The kinds of message, other than a record.
const (
	schemaMessage = iota + 1
	dictionaryMessage
)

var errNotArrow = errors.New("it is cut short, corrupt, or not in one of Arrow's IPC formats")

// checkedStream passes a stream on, each message only once it has been checked. It never reads ahead.
type checkedStream struct {
	input io.Reader
	head  bytes.Buffer // what is unread of the message, up to its body
	body  int64        // what is unread of that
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
	s.body, err = checkMessage(s.head.Bytes()[prefix:])
	return err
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

func checkMessage(data []byte) (bodyBytes int64, err error) {
	root := rootOf(data)
	entriesOf(root, messageMetadata, 4) // they must lie within the message
	record, found := childOf(root, messageHeader)
	kind := root.GetByteSlot(messageKind, 0)
	if found && kind == dictionaryMessage {
		record, found = childOf(record, dictionaryRecord)
	}
	if kind == schemaMessage {
		err = checkSchema(data, messageHeader)
	} else if found {
		for count := range slices.Chunk(entriesOf(record, recordBufferCounts, 8), 8) {
			found = found && binary.LittleEndian.Uint64(count) < uint64(len(data))
		}
	}
	if bodyBytes = root.GetInt64Slot(messageBodyLength, 0); !found || bodyBytes < 0 {
		return 0, errNotArrow
	}
	return bodyBytes, err
}

// checkFooter checks a file's schema and dictionaries, and returns the blocks of its records.
func checkFooter(file *io.SectionReader) (records []byte, err error) {
	var tail [10]byte
	if _, err := file.ReadAt(tail[:], file.Size()-10); err != nil || string(tail[4:]) != fileMagic[:6] {
		return nil, errNotArrow
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	if length > min(file.Size()-10, maxMessageBytes) {
		return nil, errNotArrow
	}
	footer := make([]byte, length)
	if _, err := file.ReadAt(footer, file.Size()-10-length); err != nil {
		return nil, err
	}
	for block := range slices.Chunk(entriesOf(rootOf(footer), footerDictionaries, blockBytes), blockBytes) {
		if err := checkBlock(file, block); err != nil {
			return nil, err
		}
	}
	return entriesOf(rootOf(footer), footerRecords, blockBytes), checkSchema(footer, footerSchema)
}

func checkBlock(file *io.SectionReader, block []byte) error {
	message := checkedStream{input: io.NewSectionReader(file, int64(binary.LittleEndian.Uint64(block)), file.Size())}
	if message.nextMessage() != nil {
		return errNotArrow
	}
	return nil
}

func checkSchema(data []byte, slot flatbuffers.VOffsetT) error {
	schema, found := childOf(rootOf(data), slot)
	room := len(data) / 4 // every entry of a vector takes that much
	if !found || !fits(schema, schemaFields, schemaMetadata, 0, &room) {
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
