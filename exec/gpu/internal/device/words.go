package device

import "github.com/gsql/gsql/internal/sys/mem"

// Words waits for the device and reads a span of 64-bit words. They are zero if the queue has failed.
func Words(q *Queue, span mem.Span) ([]uint64, error) {
	words := make([]uint64, span.Len()/8)
	return words, q.Read(mem.Of(words).Bytes(), span)
}

// SetWord writes the first 64-bit word of a span.
func SetWord(q *Queue, span mem.Span, word int) {
	q.Write(span, mem.Of([]int64{int64(word)}).Bytes())
}
