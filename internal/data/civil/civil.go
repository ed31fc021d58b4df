// Package civil is the proleptic Gregorian calendar over days since 1970-01-01. Years are
// astronomical: year 0 is 1 BC.
package civil

import "math"

// Lengths in microseconds.
const (
	Second = 1_000_000
	Minute = 60 * Second
	Hour   = 60 * Minute
	Day    = 24 * Hour
)

// The ranges of DATE and TIMESTAMP. DuckDB keeps the values just beyond for its infinities.
const (
	MinDate      = -math.MaxInt32 + 1
	MaxDate      = math.MaxInt32 - 1
	MinTimestamp = -106_751_991 * Day
	MaxTimestamp = math.MaxInt64 - 1
)

// The arithmetic counts from a 1 March so long ago that every date is after it and needs only
// unsigned division. The calendar repeats every era of 400 years.
const (
	daysPerEra = 146_097
	erasBefore = 15_000
	yearsShift = 400 * erasBefore
	daysShift  = 719_468 + daysPerEra*erasBefore
)

// Split gives the year, month and day of any 32-bit date.
func Split(days int64) (year, month, day int64) {
	quarters := 4*uint64(days+daysShift) + 3
	century := quarters / daysPerEra
	quarters = quarters%daysPerEra | 3
	sinceMarch := quarters % 1461 / 4
	packed := 2141*sinceMarch + 197_913
	year, month, day = int64(100*century+quarters/1461)-yearsShift, int64(packed>>16), int64(packed&0xffff/2141)+1
	wraps := (305 - int64(sinceMarch)) >> 63 // -1 in January and February
	return year - wraps, month + 12*wraps, day
}

// Days undoes Split, without checking that the date exists.
func Days(year, month, day int64) int64 {
	if month <= 2 {
		year, month = year-1, month+12
	}
	years := uint64(year + yearsShift)
	return int64(years*1461/4-years/100+years/400) + (979*month-2919)>>5 + day - 1 - daysShift
}

// Date is Days, and whether that date exists and is in range.
func Date(year, month, day int64) (int32, bool) {
	if year <= -yearsShift || year >= yearsShift || month < 1 || month > 12 || day < 1 || day > 28 && day > DaysInMonth(year, month) {
		return 0, false
	}
	days := Days(year, month, day)
	return int32(days), days >= MinDate && days <= MaxDate
}

// DaysInMonth is the length of a month.
func DaysInMonth(year, month int64) int64 {
	switch {
	case month != 2:
		return 30 + (month+month>>3)&1
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	}
	return 28
}

// DayOfWeek counts from Sunday as 0.
func DayOfWeek(days int64) int64 { return int64(uint64(days+daysShift+3) % 7) }

// DayOfYear counts from 1.
func DayOfYear(days int64) int64 {
	year, _, _ := Split(days)
	return days - Days(year, 1, 1) + 1
}

// ISOWeek is the ISO 8601 week, which belongs to the year of its Thursday.
func ISOWeek(days int64) (year, week int64) {
	thursday := days - DayOfWeek(days-1) + 3
	year, _, _ = Split(thursday)
	return year, (thursday-Days(year, 1, 1))/7 + 1
}

// AddMonths moves a date, stopping at the end of a shorter month, and reports whether it is in range.
func AddMonths(days, months int64) (int32, bool) {
	year, month, day := Split(days)
	years, month := FloorDiv(month-1+months, 12)
	year, month = year+years, month+1
	return Date(year, month, min(day, DaysInMonth(year, month)))
}

// SplitTimestamp gives a timestamp's date and its microseconds since midnight.
func SplitTimestamp(timestamp int64) (days, micros int64) { return FloorDiv(timestamp, Day) }

// Timestamp is that many microseconds, of either sign, after the start of a date. It reports whether
// both that start and the result are in range.
func Timestamp(days, micros int64) (int64, bool) {
	start := days * Day
	sum := start + micros
	return sum, days >= MinTimestamp/Day && days <= MaxTimestamp/Day && (start^sum)&(micros^sum) >= 0 &&
		sum >= MinTimestamp && sum <= MaxTimestamp
}

// Nanos is a count of microseconds and some nanoseconds more, below 1,000. It reports whether that fits 64 bits.
func Nanos(micros, more int64) (int64, bool) {
	nanos := 1000*micros + more
	back, _ := FloorDiv(nanos, 1000)
	return nanos, back == micros
}

// FloorDiv divides by a positive number and rounds down, as a coarser unit of time must before 1970.
func FloorDiv(a, b int64) (quotient, remainder int64) {
	quotient, remainder = a/b, a%b
	return quotient + remainder>>63, remainder + b&(remainder>>63)
}
