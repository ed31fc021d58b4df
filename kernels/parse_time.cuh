// Dates, times and timestamps from text, by the grammar of internal/data/text.
#pragma once
#include "zone.cuh"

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

// Whether what follows a time is nothing or surely a zone: an offset, or a name such as Europe/Oslo.
__device__ inline bool can_ignore(Str name) {
  i64 offset;
  if (name.length == 0 || scan_offset(name, offset)) return true;
  bool slash = false;
  for (i32 i = 0; i < name.length; i++) {
    if (name.bytes[i] == ' ') return false;
    slash |= name.bytes[i] == '/';
  }
  return slash && (u8)(folded(name.bytes[0]) - 'a') < 26;
}

struct Moment {
  bool valid;
  i32 days;
  i64 micros;
  i32 nanos;
  Str zone;  // whatever follows the time
};

__device__ inline bool scan_zoned_time(Str s, Moment& moment) {
  const bool read = cut_clock(s, moment.micros, moment.nanos);
  moment.zone = skip_spaces(s);
  return read && moment.micros <= micros_per_day;
}

// "epoch", or a date and then optionally spaces or a T, a time and a zone.
__device__ __noinline__ Moment scan_moment(Str text) {
  Moment moment = {};
  Str s = text = trim_spaces(text);
  if (!cut_date(s, moment.days)) return {is_word(text, "epoch"), 0, 0, 0, {(const u8*)"Z", 1}};
  moment.valid = s.length == 0 || ((cut_byte(s, ' ') || cut_byte(s, 'T')) && scan_zoned_time(skip_spaces(s), moment));
  return moment;
}

__device__ inline i32 parse_date(Str s, bool& failed) {
  const Moment moment = scan_moment(s);
  failed = !moment.valid || !can_ignore(moment.zone);
  return moment.days;
}

__device__ inline Moment scan_time(Str s, bool& failed) {
  Moment moment = {};
  if (scan_zoned_time(trim_spaces(s), moment) && can_ignore(moment.zone)) return moment;
  moment = scan_moment(s);
  failed = !moment.valid || !can_ignore(moment.zone);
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

__device__ inline i64 parse_timestamp(Str s, bool in_nanos, bool& failed) {
  const Moment moment = scan_moment(s);
  failed = !moment.valid || !can_ignore(moment.zone);
  const i64 micros = make_timestamp(moment.days, moment.micros, failed);
  return in_nanos ? make_nanos(micros, moment.nanos, failed) : micros;
}

// The zone applies to text that has none of its own.
__device__ inline i64 parse_instant(Str s, Zone zone, const i64* all_zones, bool in_nanos, bool& failed) {
  const Moment moment = scan_moment(s);
  if (moment.zone.length > 0) zone = find_zone(moment.zone, all_zones);
  failed = !moment.valid || zone.unknown;
  const i64 wall = wrapping_add(wrapping_multiply((i64)moment.days, micros_per_day), moment.micros);
  const i64 micros = make_timestamp(moment.days, wrapping_subtract(moment.micros, zone_offset(zone, wall, true)), failed);
  return in_nanos ? make_nanos(micros, moment.nanos, failed) : micros;
}
