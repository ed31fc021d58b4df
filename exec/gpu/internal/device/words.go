package device

import "github.com/gsql/gsql/internal/mem"

// Words waits for a span of 64-bit words. After a failure they are zero. A scout gets the guesses,
// and zeros after them.
func Words(q *Queue, span mem.Span, guesses ...uint64) ([]uint64, error) {
	words := make([]uint64, span.Len()/8)
	err := q.Read(mem.Of(words).Bytes(), span)
	if q.Scouting() && err == nil {
		copy(words, guesses)
	}
	return words, err
}

// Guess turns an estimate into a count for a scout. It avoids none and all, which let work be skipped.
func Guess(estimate float64, most int) int {
	return min(max(int(min(estimate, float64(most-1))), 1), most)
}
