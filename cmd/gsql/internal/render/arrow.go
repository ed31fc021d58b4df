package render

import (
	"bufio"
	"bytes"
	"errors"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
)

// messageStart begins every message of an IPC stream, and its end mark too.
const messageStart = "\xff\xff\xff\xff"

// WriteArrow writes an Arrow IPC stream, and flushes each record.
//
// Arrow's readers take a stream that stops between two messages for a whole one. So each record goes
// out with the start of the next message, and the output is never at such a place, even if the process
// is killed.
func (s Style) WriteArrow(out *bufio.Writer, records array.RecordReader) error {
	if records.Schema().NumFields() == 0 {
		return nil
	}
	if s.Terminal {
		return errors.New("an Arrow stream is binary: send it to a file or a pipe")
	}
	var messages bytes.Buffer
	writer, sentAhead := ipc.NewWriter(&messages, ipc.WithSchema(records.Schema())), 0
	for records.Next() {
		if err := writer.Write(records.RecordBatch()); err != nil {
			return err
		}
		messages.WriteString(messageStart)
		messages.Next(sentAhead)
		// The last write spans the boundary, and is small enough for a pipe to take whole.
		if err := send(out, messages.Next(messages.Len()-2*len(messageStart)), messages.Next(2*len(messageStart))); err != nil {
			return err
		}
		sentAhead = len(messageStart)
	}
	if err := records.Err(); err != nil {
		return err
	}
	if err := writer.Close(); err != nil {
		return err
	}
	return send(out, messages.Bytes()[sentAhead:])
}

func send(out *bufio.Writer, pieces ...[]byte) error {
	for _, piece := range pieces {
		if _, err := out.Write(piece); err != nil {
			return err
		}
		if err := out.Flush(); err != nil {
			return err
		}
	}
	return nil
}
