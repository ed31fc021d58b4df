// Dates, times and timestamps from text, by the grammar of internal/data/text.
#pragma once
#include "calendar.cuh"
#include "text_scan.cuh"

// [-]Y-M-D[ (BC)], where both separators may instead be a slash, a backslash or a space.
__device__ inline bool cut_date(Str& s, i32& days) {
  const bool negative = cut_byte(s, '-');
  i32 year, month, day;
  if (cut_number(s, 9, year) == 0) return false;
  const u8 separator = peek(s);
  if (separator != '-' && separator != '/' && separator != '\\' && separator != ' ') return false;
  s = s.after(1);
  cut_number(s, 2, month);
  if (!cut_byte(s, separator)) return false;
  cut_number(s, 2, day);
  if (negative) {
    year = -year;
  } else if (year > 0 && cut_word(s, " (bc)")) {
    year = 1 - year;
  }
  bool failed = false;
  days = make_date(year, month, day, failed);
  return !failed;
}

// H:[M[:[S[.fraction]]]], truncated to nanoseconds. Those beyond the microseconds are set apart.
__device__ inline bool cut_clock(Str& s, i64& micros, i32& nanos) {
  i32 hours, minutes, seconds = 0, fraction = 0;
  if (cut_number(s, 9, hours) == 0 || !cut_byte(s, ':')) return false;
  i32 digits = cut_number(s, 2, minutes);
  if (digits > 0 && cut_byte(s, ':')) {
    digits = cut_number(s, 2, seconds);
    if (digits > 0 && cut_byte(s, '.')) {
      for (i32 places = cut_number(s, 9, fraction); places < 9; places++) fraction *= 10;
      while (is_digit(peek(s))) s = s.after(1);
    }
  }
  micros = hours * micros_per_hour + minutes * micros_per_minute + seconds * micros_per_second + fraction / 1000;
  nanos = fraction % 1000;
  return minutes < 60 && seconds < 60 && (digits > 0 || s.length == 0);
}

// Nothing, Z, UTC, GMT or ±HH[[:]MM[:SS]].
__device__ inline bool scan_zone(Str s, i64& offset) {
  offset = 0;
  if (s.length == 0 || (s.length == 1 && s.bytes[0] == 'Z') || is_word(s, "utc") || is_word(s, "gmt")) return true;
  if (s.bytes[0] != '+' && s.bytes[0] != '-') return false;
  const bool negative = cut_sign(s);
  i32 hours, minutes = 0, seconds = 0;
  if (cut_number(s, 2, hours) != 2) return false;
  if (s.length > 0) {
    cut_byte(s, ':');
    if (cut_number(s, 2, minutes) != 2) return false;
  }
  if (cut_byte(s, ':') && cut_number(s, 2, seconds) != 2) return false;
  offset = (negative ? -1 : 1) * (hours * micros_per_hour + minutes * micros_per_minute + seconds * micros_per_second);
  return s.length == 0;
}

struct Moment {
  bool valid;
  i32 days;
  i64 micros, offset;
  i32 nanos;
};

__device__ inline bool scan_zoned_time(Str s, Moment& moment) {
  return cut_clock(s, moment.micros, moment.nanos) && moment.micros <= micros_per_day && scan_zone(skip_spaces(s), moment.offset);
}

// "epoch", or a date and then optionally spaces or a T, a time and a zone.
__device__ __noinline__ Moment scan_moment(Str text) {
  Moment moment = {};
  Str s = text = trim_spaces(text);
  if (!cut_date(s, moment.days)) return {is_word(text, "epoch"), 0, 0, 0, 0};
  moment.valid = s.length == 0 || ((cut_byte(s, ' ') || cut_byte(s, 'T')) && scan_zoned_time(skip_spaces(s), moment));
  return moment;
}

__device__ inline i32 parse_date(Str s, bool& failed) {
  const Moment moment = scan_moment(s);
  failed = !moment.valid;
  return moment.days;
}

__device__ inline Moment scan_time(Str s, bool& failed) {
  Moment moment = {};
  if (scan_zoned_time(trim_spaces(s), moment)) return moment;
  moment = scan_moment(s);
  failed = !moment.valid;
  moment.micros = time_of_day(make_timestamp(moment.days, moment.micros, failed));
  return moment;
}

__device__ inline i64 parse_time(Str s, bool& failed) { return scan_time(s, failed).micros; }

__device__ inline i64 parse_time_ns(Str s, bool& failed) {
  const Moment moment = scan_time(s, failed);
  const i64 nanos = make_nanos(moment.micros, moment.nanos, failed);
  failed |= nanos > 1000 * micros_per_day;
  return nanos;
}

// Only a zoned timestamp heeds the zone in the text.
__device__ inline i64 timestamp_of(Moment moment, bool zoned, bool& failed) {
  failed = !moment.valid;
  return make_timestamp(moment.days, zoned ? moment.micros - moment.offset : moment.micros, failed);
}

__device__ inline i64 parse_timestamp(Str s, bool zoned, bool& failed) { return timestamp_of(scan_moment(s), zoned, failed); }

__device__ inline i64 parse_timestamp_ns(Str s, bool zoned, bool& failed) {
  const Moment moment = scan_moment(s);
  return make_nanos(timestamp_of(moment, zoned, failed), moment.nanos, failed);
}
