package text

import (
	"bytes"

	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/data/types"
)

// appendNanos writes a time or a timestamp that counts nanoseconds.
func appendNanos(dst []byte, nanos int64, t types.Type) []byte {
	if t.IsZoned() {
		micros, more := civil.FloorDiv(nanos, 1000)
		return appendZoned(dst, micros, more, t.Zone())
	}
	seconds, fraction := civil.FloorDiv(nanos, 1e9)
	if t.IsTime() {
		return appendFraction(AppendTime(dst, seconds*civil.Second), fraction, 9)
	}
	return appendFraction(AppendTimestamp(dst, seconds*civil.Second), fraction, 9)
}

// parseNanos reads what the like type of microseconds does, and three more digits.
func parseNanos(s []byte, t types.Type) (int64, bool) {
	micros, parsed := ParseStored(s, t.InMicros())
	more, _ := SubMicros(s)
	nanos, fits := civil.Nanos(micros.Int64(), more)
	return nanos, parsed && fits && (!t.IsTime() || nanos <= t.TicksPerDay())
}

// SubMicros is the nanoseconds that the seventh to ninth digits of a time's fraction spell. It also reports whether
// any later digit is not zero.
func SubMicros(time []byte) (nanos int64, finer bool) {
	colon := bytes.LastIndexByte(time[:max(bytes.LastIndexByte(time, '.'), 0)], ':')
	if colon < 0 {
		return 0, false
	}
	_, _, point := cutNumber(time[colon+1:], 2)
	nanos, rest := cutFraction(point, 9)
	digits := point[:len(point)-len(rest)]
	return nanos % 1000, len(bytes.TrimRight(digits, "0")) > len(".123456789")
}
