// Dates, times, timestamps and intervals as text.
#pragma once
#include "format.cuh"
#include "zone.cuh"

__device__ inline void put_pair(TextWriter& out, char separator, u32 x) {
  out.put(separator);
  out.put('0' + x / 10);
  out.put('0' + x % 10);
}

__device__ inline void put_date(TextWriter& out, i32 days) {
  const CivilDate date = split_date(days);
  out.put_number(date.year < 1 ? 1 - date.year : date.year, 4);
  put_pair(out, '-', date.month);
  put_pair(out, '-', date.day);
  if (date.year < 1) out.put_text(" (BC)");
}

// HH:MM:SS and any fraction, without trailing zeros. The nanoseconds are those beyond the microseconds.
__device__ inline void put_clock(TextWriter& out, u64 micros, u32 nanos = 0) {
  const u32 in_hour = micros % micros_per_hour, fraction = in_hour % 1000000 * 1000 + nanos;
  out.put_number(micros / micros_per_hour, 2);
  put_pair(out, ':', in_hour / 60000000);
  put_pair(out, ':', in_hour / 1000000 % 60);
  if (fraction == 0) return;
  out.put('.');
  out.put_number(fraction, 9);
  while (out.bytes[out.length - 1] == '0') out.length--;
}

__device__ inline Str format_date(Scratch& scratch, i32 days) {
  TextWriter out(scratch, 24);
  if (!out.bytes) return {};
  put_date(out, days);
  return out.finish();
}

__device__ inline Str format_time(Scratch& scratch, i64 micros, u32 nanos = 0) {
  TextWriter out(scratch, 24);
  if (!out.bytes) return {};
  put_clock(out, micros, nanos);
  return out.finish();
}

__device__ inline Str format_time_ns(Scratch& scratch, i64 nanos) { return format_time(scratch, nanos / 1000, nanos % 1000); }

// ±HH, and the minutes and seconds if it has any.
__device__ inline void put_offset(TextWriter& out, i64 offset) {
  const u32 seconds = magnitude(offset) / 1000000;
  put_pair(out, offset < 0 ? '-' : '+', seconds / 3600);
  if (seconds % 3600 != 0) put_pair(out, ':', seconds / 60 % 60);
  if (seconds % 60 != 0) put_pair(out, ':', seconds % 60);
}

// An instant is written on the zone's wall clock, with its offset. The zone of any other timestamp must be UTC.
__device__ inline Str format_timestamp(Scratch& scratch, i64 ticks, Zone zone, bool is_instant, bool in_nanos) {
  TextWriter out(scratch, 56);
  if (!out.bytes) return {};
  const i64 micros = in_nanos ? floor_divide(ticks, (i64)1000) : ticks;
  const i64 offset = zone_offset(zone, micros, false), clock = time_of_day(micros) + offset;
  put_date(out, date_of(micros) + date_of(clock));
  out.put(' ');
  put_clock(out, time_of_day(clock), in_nanos ? nanos_of_day(ticks) % 1000 : 0);
  if (is_instant) put_offset(out, offset);
  return out.finish();
}

// Ends with a space, unless the count is zero and nothing is put.
__device__ inline void put_count(TextWriter& out, i32 count, const char* unit) {
  if (count == 0) return;
  if (count < 0) out.put('-');
  out.put_number(magnitude(count));
  out.put_text(unit);
  if (magnitude(count) != 1) out.put('s');
  out.put(' ');
}

__device__ inline Str format_interval(Scratch& scratch, Interval x) {
  TextWriter out(scratch, 80);
  if (!out.bytes) return {};
  put_count(out, x.months / 12, " year");
  put_count(out, x.months % 12, " month");
  put_count(out, x.days, " day");
  if (x.micros == 0 && out.length > 0) {
    out.length--;
  } else {
    if (x.micros < 0) out.put('-');
    put_clock(out, magnitude(x.micros));
  }
  return out.finish();
}
