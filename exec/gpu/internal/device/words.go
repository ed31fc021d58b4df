package device

import "github.com/gsql/gsql/internal/mem"

// Words waits for a span of 64-bit words. After a failure they are zero.
func Words(q *Queue, span mem.Span) ([]uint64, error) {
	words := make([]uint64, span.Len()/8)
	return words, q.Read(mem.Of(words).Bytes(), span)
}
