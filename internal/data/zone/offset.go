package zone

import (
	"bytes"

	"github.com/gsql/gsql/internal/data/civil"
)

// ParseOffset reads Z, UTC, GMT or ±HH[[:]MM[:SS]], which is how far a clock is ahead of UTC. That may also follow UTC
// or GMT, and one digit of hours is then enough.
func ParseOffset(s []byte) (offset int64, ok bool) {
	named := len(s) >= 3 && (bytes.EqualFold(s[:3], []byte("utc")) || bytes.EqualFold(s[:3], []byte("gmt")))
	if named {
		s = s[3:]
	}
	if len(s) < 2 || s[0] != '+' && s[0] != '-' {
		return 0, named && len(s) == 0 || !named && string(s) == "Z"
	}
	hours, digits, rest := cutPair(s[1:])
	offset, ok = hours*civil.Hour, digits == 2 || named && digits == 1
	if len(rest) > 0 {
		minutes, digits, after := cutPair(bytes.TrimPrefix(rest, []byte(":")))
		offset, ok, rest = offset+minutes*civil.Minute, ok && digits == 2, after
	}
	if len(rest) > 0 {
		seconds, digits, after := cutPair(rest[1:])
		offset, ok = offset+seconds*civil.Second, ok && rest[0] == ':' && digits == 2 && len(after) == 0
	}
	if s[0] == '-' {
		return -offset, ok && offset < 100*civil.Hour
	}
	return offset, ok && offset < 100*civil.Hour
}

func cutPair(s []byte) (number int64, digits int, rest []byte) {
	for ; digits < min(2, len(s)) && s[digits]-'0' < 10; digits++ {
		number = 10*number + int64(s[digits]-'0')
	}
	return number, digits, s[digits:]
}

// AppendOffset writes ±HH, and the minutes and seconds if it has any.
func AppendOffset(dst []byte, offset int64) []byte {
	sign := byte('+')
	if offset < 0 {
		sign, offset = '-', -offset
	}
	for _, unit := range [...]int64{civil.Hour, civil.Minute, civil.Second} {
		count := offset / unit
		dst = append(dst, sign, byte('0'+count/10), byte('0'+count%10))
		if sign, offset = ':', offset%unit; offset == 0 {
			break
		}
	}
	return dst
}
