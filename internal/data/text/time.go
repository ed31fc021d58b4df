package text

import "github.com/gsql/gsql/internal/data/civil"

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

// AppendTimestampTZ writes a timestamp in UTC, and "+00".
func AppendTimestampTZ(dst []byte, timestamp int64) []byte {
	return append(AppendTimestamp(dst, timestamp), "+00"...)
}

// ParseDate reads what ParseTimestamp does, and keeps the date as written.
func ParseDate(s []byte) (int32, bool) {
	days, _, _, ok := parseMoment(s)
	return days, ok
}

// ParseTime reads H:M[:S[.fraction]] up to 24:00:00, or a whole timestamp. It ignores a zone.
func ParseTime(s []byte) (int64, bool) {
	if micros, _, ok := parseZonedTime(trimSpace(s)); ok {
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
	days, micros, _, parsed := parseMoment(s)
	timestamp, ok := civil.Timestamp(int64(days), micros)
	return timestamp, parsed && ok
}

// ParseTimestampTZ is ParseTimestamp, but applies the zone: Z, UTC, GMT or ±HH[[:]MM[:SS]].
func ParseTimestampTZ(s []byte) (int64, bool) {
	days, micros, offset, parsed := parseMoment(s)
	timestamp, ok := civil.Timestamp(int64(days), micros-offset)
	return timestamp, parsed && ok
}

func parseMoment(s []byte) (days int32, micros, offset int64, ok bool) {
	s = trimSpace(s)
	days, rest, ok := cutDate(s)
	switch {
	case !ok:
		return 0, 0, 0, isAnyWord(s, "epoch")
	case len(rest) == 0:
		return days, 0, 0, true
	case rest[0] != ' ' && rest[0] != 'T':
		return 0, 0, 0, false
	}
	micros, offset, ok = parseZonedTime(skipSpace(rest[1:]))
	return days, micros, offset, ok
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

func parseZonedTime(s []byte) (micros, offset int64, ok bool) {
	micros, s, ok = cutClock(s)
	if !ok || micros > civil.Day {
		return 0, 0, false
	}
	offset, ok = parseZone(skipSpace(s))
	return micros, offset, ok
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

func parseZone(s []byte) (offset int64, ok bool) {
	if len(s) == 0 || string(s) == "Z" || isAnyWord(s, "utc", "gmt") {
		return 0, true
	}
	negative, rest := cutSign(s)
	if len(rest) == len(s) {
		return 0, false
	}
	for _, unit := range [...]int64{civil.Hour, civil.Minute, civil.Second} {
		if unit != civil.Hour && startsWith(rest, ':') {
			rest = rest[1:]
		} else if unit == civil.Second {
			break
		}
		count, digits, after := cutNumber(rest, 2)
		if digits != 2 {
			return 0, false
		}
		if offset, rest = offset+count*unit, after; len(rest) == 0 {
			break
		}
	}
	if negative {
		offset = -offset
	}
	return offset, len(rest) == 0
}
