// A timestamp as text, by a format.
#pragma once
#include "time_directives.cuh"
#include "word_writer.cuh"
#include "zone.cuh"

// A moment on a wall clock.
struct WallClock {
  i32 days;
  CivilDate date;
  u32 seconds, nanos;  // of the day, and of the second

  __device__ i32 number(u8 directive) const {
    switch (directive) {
      case 'Y': return date.year;
      case 'y': return (date.year < 0 ? -date.year : date.year) % 100;
      case 'm': return date.month;
      case 'd': return date.day;
      case 'H': return seconds / 3600;
      case 'I': return (seconds / 3600 + 11) % 12 + 1;
      case 'M': return seconds / 60 % 60;
      case 'S': return seconds % 60;
      case 'g': return nanos / 1000000;
      case 'f': return nanos / 1000;
      case 'n': return nanos;
      case 'w': return day_of_week(days);
      case 'u': return day_of_week(days - 1) + 1;
      case 'j': return day_of_year(days);
      case 'U': case 'W': return (day_of_year(days) + 6 - day_of_week(days - (directive == 'W'))) / 7;
      case 'G': return iso_year(days);
      default: return iso_week(days);
    }
  }
};

// A number of up to nine digits. Unless it is negative, zeros fill the width.
__device__ inline void put_padded(WordWriter& out, i32 number, i32 width) {
  if (number < 0) out.put('-'), number = -number, width = 1;
  u64 digits = 0;  // four bits each, the first lowest
  i32 count = 0;
  ROLLED for (u32 left = number; left > 0 || count < width; left /= 10, count++) digits = digits << 4 | left % 10;
  ROLLED for (; count > 0; count--, digits >>= 4) out.put('0' + (digits & 15));
}

__device__ inline void put_name(WordWriter& out, const char* name, bool whole) {
  ROLLED for (i32 at = 0; name[at] != ' ' && (whole || at < 3); at++) out.put(name[at]);
}

__device__ inline void put_zone_offset(WordWriter& out, i64 offset) {
  const i32 seconds = magnitude(offset) / micros_per_second;
  out.put(offset < 0 ? '-' : '+');
  put_padded(out, seconds / 3600, 2);
  if (seconds % 3600 != 0) out.put(':'), put_padded(out, seconds / 60 % 60, 2);
  if (seconds % 60 != 0) out.put(':'), put_padded(out, seconds % 60, 2);
}

// The most bytes that a format can give.
__device__ inline i64 formatted_limit(Str format, Str zone_name) {
  i64 limit = format.length;
  ROLLED for (i32 at = 1; at < format.length; at++) {
    const u8 byte = format.bytes[at];
    if (format.bytes[at - 1] == '%') limit += byte == 'Z' ? zone_name.length : byte == 'c' || byte == 'x' ? 20 : 7;
  }
  return limit;
}

// A timestamp that is no instant has the zone UTC, with no name.
__device__ __noinline__ Str format_by_directives(Scratch& scratch, i64 ticks, bool in_nanos, Str format, Zone zone, Str zone_name, bool& failed) {
  WordWriter out(scratch, formatted_limit(format, zone_name));
  if (!out.words) return {};
  const i64 micros = in_nanos ? floor_divide(ticks, (i64)1000) : ticks;
  const i64 offset = zone_offset(zone, micros, false), shifted = time_of_day(micros) + offset, clock = time_of_day(shifted);
  const i32 days = date_of(micros) + date_of(shifted);
  const WallClock wall = {days, split_date(days), (u32)(clock / micros_per_second),
                          (u32)(clock % micros_per_second * 1000 + (in_nanos ? nanos_of_day(ticks) % 1000 : 0))};
  FormatReader reader = {format};
  for (FormatStep step; reader.next(step);) {
    switch (step.is_directive ? step.byte : 0) {
      case 0: out.put(step.byte); break;
      case 'a': case 'A': put_name(out, weekday_name(day_of_week(days)), step.byte == 'A'); break;
      case 'b': case 'h': case 'B': put_name(out, month_name(wall.date.month), step.byte == 'B'); break;
      case 'p': out.put(wall.seconds < 12 * 3600 ? 'A' : 'P'), out.put('M'); break;
      case 'z': put_zone_offset(out, offset); break;
      case 'Z':
        ROLLED for (i32 at = 0; at < zone_name.length; at++) out.put(zone_name.bytes[at]);
        break;
      default: put_padded(out, wall.number(step.byte), step.unpadded ? 1 : directive_width(step.byte));
    }
  }
  failed = reader.invalid;
  return out.finish();
}
