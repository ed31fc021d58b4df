package text

import (
	"bytes"

	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/data/zone"
)

// AppendDate writes YYYY-MM-DD, with " (BC)" after a date before the year 1.
func AppendDate(dst []byte, days int32) []byte {
	year, month, day := civil.Split(int64(days))
	dst = AppendPadded(dst, max(year, 1-year), 4)
	dst = appendPair(appendPair(dst, '-', month), '-', day)
	if year < 1 {
		dst = append(dst, " (BC)"...)
	}
	return dst
}

func appendPair(dst []byte, separator byte, v int64) []byte {
	return append(dst, separator, byte('0'+v/10), byte('0'+v%10))
}

// AppendTime writes HH:MM:SS and any fraction, without trailing zeros.
func AppendTime(dst []byte, micros int64) []byte { return appendClock(dst, uint64(micros)) }

func appendClock(dst []byte, micros uint64) []byte {
	dst = AppendPadded(dst, int64(micros/civil.Hour), 2)
	dst = appendPair(dst, ':', int64(micros/civil.Minute%60))
	dst = appendPair(dst, ':', int64(micros/civil.Second%60))
	return appendFraction(dst, int64(micros%civil.Second), 6)
}

// appendFraction writes a point and that many places, without trailing zeros, or nothing for zero.
func appendFraction(dst []byte, fraction int64, places int) []byte {
	if fraction != 0 {
		dst = AppendPadded(append(dst, '.'), fraction, places)
		for dst[len(dst)-1] == '0' {
			dst = dst[:len(dst)-1]
		}
	}
	return dst
}

// AppendTimestamp writes a date, a space and a time.
func AppendTimestamp(dst []byte, timestamp int64) []byte {
	days, micros := civil.SplitTimestamp(timestamp)
	return AppendTime(append(AppendDate(dst, int32(days)), ' '), micros)
}

// AppendTimestampTZ writes the wall clock of a zone, and its offset.
func AppendTimestampTZ(dst []byte, instant int64, z *zone.Zone) []byte {
	return appendZoned(dst, instant, 0, z)
}

// appendZoned also takes the nanoseconds beyond the microseconds. The wall clock may lie past the range of TIMESTAMP.
func appendZoned(dst []byte, instant, nanos int64, z *zone.Zone) []byte {
	offset := z.Offset(instant)
	days, micros := civil.SplitTimestamp(instant)
	carried, micros := civil.SplitTimestamp(micros + offset)
	dst = AppendTime(append(AppendDate(dst, int32(days+carried)), ' '), micros-micros%civil.Second)
	return zone.AppendOffset(appendFraction(dst, micros%civil.Second*1000+nanos, 9), offset)
}

// ParseDate reads what ParseTimestamp does, and keeps the date as written.
func ParseDate(s []byte) (int32, bool) {
	days, _, zoneName, ok := parseMoment(s)
	return days, ok && canIgnore(zoneName)
}

// ParseTime reads H:M[:S[.fraction]] up to 24:00:00, or a whole timestamp. It ignores a zone.
func ParseTime(s []byte) (int64, bool) {
	if micros, zoneName, ok := parseZonedTime(trimSpace(s)); ok && canIgnore(zoneName) {
		return micros, true
	}
	timestamp, ok := ParseTimestamp(s)
	_, micros := civil.SplitTimestamp(timestamp)
	return micros, ok
}

// ParseTimestamp reads "epoch", or a date and then optionally spaces or a T, a time and a zone,
// which it ignores. A date is [-]Y-M-D[ (BC)], where both separators may instead be a slash, a
// backslash or a space.
func ParseTimestamp(s []byte) (int64, bool) {
	days, micros, zoneName, parsed := parseMoment(s)
	timestamp, ok := civil.Timestamp(int64(days), micros)
	return timestamp, parsed && ok && canIgnore(zoneName)
}

// ParseTimestampTZ is ParseTimestamp, but applies the zone, which is an offset or a name. Text with none is in z.
func ParseTimestampTZ(s []byte, z *zone.Zone) (int64, bool) {
	days, micros, name, parsed := parseMoment(s)
	offset, known := zone.ParseOffset(name)
	if !known {
		if known = len(name) == 0; !known {
			z, known = zone.Find(name)
		}
		wall, _ := civil.Timestamp(int64(days), micros)
		offset = z.WallOffset(wall)
	}
	timestamp, ok := civil.Timestamp(int64(days), micros-offset)
	return timestamp, parsed && known && ok
}

// canIgnore reports whether what follows a time is nothing or surely a zone: an offset, or a name such as Europe/Oslo.
func canIgnore(name []byte) bool {
	if len(name) == 0 {
		return true
	}
	_, isOffset := zone.ParseOffset(name)
	return isOffset || isLetter(name[0]) && bytes.IndexByte(name, '/') > 0 && bytes.IndexByte(name, ' ') < 0
}

var utc = []byte("Z")

// parseMoment leaves it to the caller to check the zone's name, which is whatever follows the time.
func parseMoment(s []byte) (days int32, micros int64, zoneName []byte, ok bool) {
	s = trimSpace(s)
	days, rest, ok := cutDate(s)
	switch {
	case !ok:
		return 0, 0, utc, isAnyWord(s, "epoch")
	case len(rest) == 0:
		return days, 0, nil, true
	case rest[0] != ' ' && rest[0] != 'T':
		return 0, 0, nil, false
	}
	micros, zoneName, ok = parseZonedTime(skipSpace(rest[1:]))
	return days, micros, zoneName, ok
}

func cutDate(s []byte) (days int32, rest []byte, ok bool) {
	negative := startsWith(s, '-')
	if negative {
		s = s[1:]
	}
	year, digits, s := cutNumber(s, 9)
	if digits == 0 || len(s) == 0 || s[0] != '-' && s[0] != '/' && s[0] != '\\' && s[0] != ' ' {
		return 0, nil, false
	}
	separator := s[0]
	month, _, s := cutNumber(s[1:], 2)
	if !startsWith(s, separator) {
		return 0, nil, false
	}
	day, _, s := cutNumber(s[1:], 2)
	if negative {
		year = -year
	} else if year > 0 && hasWord(s, " (bc)") {
		year, s = 1-year, s[len(" (bc)"):]
	}
	days, ok = civil.Date(year, month, day)
	return days, s, ok
}

func parseZonedTime(s []byte) (micros int64, zoneName []byte, ok bool) {
	micros, s, ok = cutClock(s)
	return micros, skipSpace(s), ok && micros <= civil.Day
}

// cutClock reads H:[M[:[S[.fraction]]]], with up to nine digits of hours. It truncates to microseconds.
func cutClock(s []byte) (micros int64, rest []byte, ok bool) {
	hours, digits, s := cutNumber(s, 9)
	if digits == 0 || !startsWith(s, ':') {
		return 0, nil, false
	}
	var seconds, fraction int64
	minutes, digits, s := cutNumber(s[1:], 2)
	if digits > 0 && startsWith(s, ':') {
		if seconds, digits, s = cutNumber(s[1:], 2); digits > 0 {
			fraction, s = cutFraction(s, 6)
		}
	}
	micros = hours*civil.Hour + minutes*civil.Minute + seconds*civil.Second + fraction
	return micros, s, minutes < 60 && seconds < 60 && (digits > 0 || len(s) == 0)
}
