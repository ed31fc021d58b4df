// Dates, times, timestamps and intervals as text.
#pragma once
#include "calendar.cuh"
#include "format.cuh"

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

__device__ inline Str format_timestamp(Scratch& scratch, i64 timestamp, bool zoned, u32 nanos = 0) {
  TextWriter out(scratch, 48);
  if (!out.bytes) return {};
  put_date(out, date_of(timestamp));
  out.put(' ');
  put_clock(out, time_of_day(timestamp), nanos);
  if (zoned) out.put_text("+00");
  return out.finish();
}

__device__ inline Str format_timestamp_ns(Scratch& scratch, i64 nanos, bool zoned) {
  return format_timestamp(scratch, floor_divide(nanos, (i64)1000), zoned, nanos_of_day(nanos) % 1000);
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
