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
	recordRows         = 4
	recordArrays       = 6
	recordBuffers      = 8
	recordBufferCounts = 12
	footerSchema       = 6
	footerDictionaries = 8
	footerRecords      = 10
	schemaEndianness   = 4
	schemaFields       = 6
	schemaMetadata     = 8
	fieldKind          = 8
	fieldDictionary    = 12
	fieldChildren      = 14
	fieldMetadata      = 16
)

// Some kinds of message and of field.
const (
	schemaMessage, dictionaryMessage, recordMessage = 1, 2, 3
	binaryViewField, stringViewField                = 23, 24
)

var errNotArrow = errors.New("it is cut short, corrupt, or not in one of Arrow's IPC formats")

// checkedStream passes a stream on, each message only once it has been checked. It never reads ahead.
type checkedStream struct {
	input      io.Reader
	schema     *outline   // nil before the first message
	projection projection // nil to pass records on whole

	// Of the present message.
	head        bytes.Buffer // what is unread of it, up to its body
	body        []run        // what is unread of that
	storedBytes int64        // of the body
	hiddenRows  int64        // of a record that claims none, since it has been projected
}

func (s *checkedStream) Read(into []byte) (count int, err error) {
	for s.head.Len() == 0 {
		if len(s.body) == 0 {
			err = s.nextMessage()
		} else if next := &s.body[0]; next.skip > 0 {
			err, next.skip = s.skip(next.skip), 0
		} else if next.keep > 0 {
			count, err = s.input.Read(into[:min(int64(len(into)), next.keep)])
			next.keep -= int64(count)
			return count, err
		} else {
			s.body = s.body[1:]
		}
		if err != nil {
			return 0, err
		}
	}
	return s.head.Read(into)
}

func (s *checkedStream) skip(count int64) (err error) {
	if file, ok := s.input.(io.Seeker); ok {
		_, err = file.Seek(count, io.SeekCurrent)
	} else if _, err = io.CopyN(io.Discard, s.input, count); err == io.EOF {
		err = errNotArrow
	}
	return err
}

// keptBytes is how much of the body is still to be passed on.
func (s *checkedStream) keptBytes() (size int64) {
	for _, each := range s.body {
		size += each.keep
	}
	return size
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
	s.storedBytes, s.hiddenRows = root.GetInt64Slot(messageBodyLength, 0), 0
	s.body = []run{{keep: s.storedBytes}}
	kind := root.GetByteSlot(messageKind, 0)
	switch {
	case !found || s.storedBytes < 0 || s.schema == nil && kind != schemaMessage:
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
	if err := checkRecord(header, s.schema.views); err != nil {
		return err
	}
	// The library swaps the bytes of every column, and cannot do so for an empty one.
	if kind == recordMessage && s.projection != nil && !s.schema.bigEndian && s.storedBytes >= smallestProjected {
		rewritten := bytes.Clone(data)
		if rows, runs := s.projection.apply(rewritten); runs != nil {
			copy(data, rewritten)
			s.hiddenRows, s.body = rows, runs
		}
	}
	return nil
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

// footer is that of a file.
type footer struct {
	offset  int64
	data    []byte
	schema  *outline
	records []byte // their blocks, within data
}

func (f *footer) record(position int) block { return f.records[position*blockBytes:] }

// checkFooter checks a file's schema and dictionaries.
func checkFooter(file *io.SectionReader) (_ *footer, err error) {
	var tail [10]byte
	if _, err := file.ReadAt(tail[:], file.Size()-10); err != nil || string(tail[4:]) != fileMagic[:6] {
		return nil, errNotArrow
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	if length > min(file.Size()-10, maxMessageBytes) {
		return nil, errNotArrow
	}
	f := &footer{offset: file.Size() - 10 - length, data: make([]byte, length)}
	if _, err := file.ReadAt(f.data, f.offset); err != nil {
		return nil, err
	}
	if f.schema, err = checkSchema(f.data, footerSchema); err != nil {
		return nil, err
	}
	for each := range slices.Chunk(entriesOf(rootOf(f.data), footerDictionaries, blockBytes), blockBytes) {
		if _, err := f.schema.checkBlock(file, each, nil); err != nil {
			return nil, err
		}
	}
	f.records = entriesOf(rootOf(f.data), footerRecords, blockBytes)
	return f, nil
}

// checkBlock returns a stream that starts with the block's message.
func (o *outline) checkBlock(file *io.SectionReader, at block, wanted projection) (_ *checkedStream, err error) {
	defer guard(&err)
	message := &checkedStream{schema: o, projection: wanted, input: io.NewSectionReader(file, at.offset(), file.Size())}
	if message.nextMessage() != nil {
		return nil, errNotArrow
	}
	return message, nil
}

// outline is what checking a message needs of the schema: how many columns are views. A record gives a
// count of buffers for each of those, which the library reads whether it is there or not.
type outline struct {
	views           int
	dictionaryViews map[int64]int // by the dictionary's ID
	bigEndian       bool
	room            int // for more entries of vectors
}

func checkSchema(data []byte, slot flatbuffers.VOffsetT) (*outline, error) {
	schema, found := childOf(rootOf(data), slot)
	o := &outline{dictionaryViews: map[int64]int{}, room: len(data) / 4} // every entry takes that much
	if !found || !o.fits(schema, schemaFields, schemaMetadata, 0, &o.views) {
		return nil, errNotArrow
	}
	o.bigEndian = schema.GetInt16Slot(schemaEndianness, 0) != 0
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
