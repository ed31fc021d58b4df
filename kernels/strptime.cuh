// Text as a timestamp, by a format.
#pragma once
#include "time_directives.cuh"
#include "zone.cuh"

// Reads the name of a weekday or a month in any case: all of it, or three letters.
__device__ inline bool cut_name(Str& s, const char* name, bool whole) {
  i32 at = 0;
  ROLLED for (; name[at] != ' ' && (whole || at < 3); at++) {
    if (folded(peek(s, at)) != folded(name[at])) return false;
  }
  s = s.after(at);
  return true;
}

// What the directives have found. What they leave out is that of 1900-01-01 00:00:00.
struct Reading {
  i32 year = 1900, month = 1, day = 1, hour = 0, minute = 0, second = 0, nanos = 0;
  i32 iso_year = 0, day_of_year = 0, week = 0, weekday = -1;  // Sunday is 0
  u8 meridiem = 0, week_kind = 0;                             // 'A' or 'P'; the directive that gave the week
  bool has_year = false, has_iso_year = false, has_month = false, has_day = false, has_offset = false, two_week_kinds = false;
  i64 offset = 0;
  Zone zone = {};  // unless there is an offset too

  __device__ bool read_number(Str& s, u8 directive) {
    i32 v, digits = cut_number(s, directive_width(directive), v);
    if (digits == 0) return false;
    switch (directive) {
      case 'Y': year = v, has_year = true; return true;
      case 'G': iso_year = v, has_iso_year = true; return true;
      case 'y': year = v + (v < 69 ? 2000 : 1900), has_year = true; return true;
      case 'm': month = v, has_month = true; return true;
      case 'd': day = v, has_day = true; return true;
      case 'H': hour = v; return v < 24;
      case 'I': hour = v; return v >= 1 && v <= 12;
      case 'M': minute = v; return v < 60;
      case 'S': second = v; return v < 60;
      case 'f': case 'g': case 'n':
        ROLLED for (nanos = v; digits < 9; digits++) nanos *= 10;
        return true;
      case 'j': day_of_year = v; return v >= 1 && v <= 366;
      case 'w': weekday = v; return v < 7;
      case 'u': weekday = v % 7; return v >= 1 && v <= 7;
      default:
        two_week_kinds |= week_kind != 0 && week_kind != directive;
        week_kind = directive, week = v;
        return v <= 53 && (v > 0 || directive != 'V');
    }
  }

  // Z or ±HH[[:]MM[[:]SS]].
  __device__ bool read_offset(Str& s) {
    has_offset = true;
    if (peek(s) != '+' && peek(s) != '-') return cut_byte(s, 'Z');
    const bool negative = cut_sign(s);
    i32 count;
    if (cut_number(s, 2, count) != 2) return false;
    offset = count * micros_per_hour;
    ROLLED for (i64 unit = micros_per_minute; unit >= micros_per_second; unit /= 60) {
      Str after = s;
      cut_byte(after, ':');
      if (cut_number(after, 2, count) == 2) offset += count * unit, s = after;
    }
    if (negative) offset = -offset;
    return true;
  }

  // Takes the longest name that there is, since a literal such as - may follow it.
  __device__ bool read_zone(Str& s, bool before_offset, const i64* all_zones) {
    constexpr i32 longest_name = 40;
    i32 length = 0, last_sign = -1;
    ROLLED for (; length < s.length && length < longest_name && !is_space(s.bytes[length]); length++) {
      if (s.bytes[length] == '+' || s.bytes[length] == '-') last_sign = length;
    }
    if (before_offset && last_sign >= 0) length = last_sign;
    while (length > 0 && (zone = find_zone(s.first(length), all_zones)).unknown) length--;
    s = s.after(length);
    return length > 0;
  }

  // The reader is a copy, which may look ahead.
  __device__ bool read(Str& s, u8 directive, FormatReader reader, const i64* all_zones) {
    switch (directive) {
      case 'a': case 'A':
        for (weekday = 0; weekday < 7 && !cut_name(s, weekday_name(weekday), directive == 'A');) weekday++;
        return weekday < 7;
      case 'b': case 'h': case 'B':
        for (month = 1, has_month = true; month <= 12 && !cut_name(s, month_name(month), directive == 'B');) month++;
        return month <= 12;
      case 'p': meridiem = cut_word(s, "am") ? 'A' : cut_word(s, "pm") ? 'P' : 0; return meridiem != 0;
      case 'z': return read_offset(s);
      case 'Z': {
        FormatStep next;
        return read_zone(s, reader.next(next) && next.is_directive && next.byte == 'z', all_zones);
      }
      default: return read_number(s, directive);
    }
  }

  // Whether there is a week beside another way to find the day, or beside a year that counts weeks differently.
  __device__ bool conflicts() const {
    if (has_day || week_kind == 0) return false;
    return two_week_kinds || day_of_year > 0 || (week_kind == 'V' ? has_year && !has_iso_year : has_iso_year && !has_year);
  }

  // In UTC, without the fraction of a second.
  __device__ i64 timestamp(bool& mismatch) {
    mismatch |= conflicts();
    if (has_iso_year && !has_year && !has_month && week_kind == 0) week_kind = 'V', week = 1;
    if (has_iso_year && (!has_year || (week_kind == 'V' && !has_day))) year = iso_year;
    i32 days = make_date(year, month, day, mismatch);
    if (!has_day) {
      const i32 new_year = (i32)days_of_date(year, 1, 1);
      if (day_of_year > 0) {
        days = new_year + day_of_year - 1;
      } else if (week_kind != 0) {
        // Week 1 starts on the year's first Sunday or Monday, or for ISO on the Monday up to 4 January.
        const i32 first_day = week_kind != 'U', latest = new_year + (week_kind == 'V' ? 3 : 6);
        days = latest - day_of_week(latest - first_day) + 7 * (week - 1) + (weekday >= 0 ? (weekday - first_day + 7) % 7 : 0);
      }
      mismatch |= has_month && month_of(days) != month;
    }
    if (meridiem != 0) mismatch |= hour > 12, hour = hour % 12 + 12 * (meridiem == 'P');
    const i64 wall = days * micros_per_day + hour * micros_per_hour + minute * micros_per_minute + second * micros_per_second;
    return mismatch ? 0 : wall - (has_offset ? offset : zone_offset(zone, wall, true));
  }
};

// A space in the format matches one or more, and there may be spaces at both ends. The zones are needed only for %Z.
// It fails if the format is wrong, so it reads all of that even after a mismatch.
__device__ __noinline__ i64 parse_by_directives(Str s, Str format, const i64* all_zones, bool in_nanos, bool& mismatch, bool& failed) {
  Reading reading;
  FormatReader reader = {format};
  bool matches = true, after_space = true;
  s = skip_spaces(s);
  for (FormatStep step; reader.next(step);) {
    if (!matches) continue;
    const bool space = !step.is_directive && is_space(step.byte);
    if (space) {
      matches = after_space || is_space(peek(s));
      s = skip_spaces(s);
    } else {
      matches = step.is_directive ? reading.read(s, step.byte, reader, all_zones) : s.length > 0 && cut_byte(s, step.byte);
    }
    after_space = space;
  }
  failed = reader.invalid;
  mismatch = !matches || skip_spaces(s).length > 0;
  if (mismatch) return 0;
  const i64 micros = reading.timestamp(mismatch);
  return in_nanos ? make_nanos(micros + reading.nanos / 1000, reading.nanos % 1000, mismatch) : micros + (reading.nanos + 500) / 1000;
}
