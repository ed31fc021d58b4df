// Arithmetic on intervals, and with them on times and timestamps.
#pragma once
#include "calendar.cuh"

__device__ inline Interval make_interval(i32 months, i32 days, i64 micros) { return {months, days, micros}; }

__device__ inline i32 year_of(Interval x) { return x.months / 12; }
__device__ inline i32 month_of(Interval x) { return x.months % 12; }
__device__ inline i32 day_of(Interval x) { return x.days; }
__device__ inline i64 hour_of(Interval x) { return hour_of(x.micros); }
__device__ inline i32 minute_of(Interval x) { return minute_of(x.micros); }
__device__ inline i32 second_of(Interval x) { return second_of(x.micros); }
__device__ inline i32 microsecond_of(Interval x) { return microsecond_of(x.micros); }

__device__ inline double epoch_seconds(i64 timestamp) { return (double)timestamp / 1e6; }

// A year is 365.25 days and a month 30.
__device__ inline double epoch_seconds(Interval x) {
  const i64 years = year_of(x), days = years * 365 + month_of(x) * 30 + x.days;
  return (double)(days * 86400 + years * 21600) + (double)x.micros / 1e6;
}

__device__ inline Interval add_intervals(Interval a, Interval b, bool& failed) {
  return {checked_add(a.months, b.months, failed), checked_add(a.days, b.days, failed), checked_add(a.micros, b.micros, failed)};
}

__device__ inline Interval subtract_intervals(Interval a, Interval b, bool& failed) {
  return {checked_subtract(a.months, b.months, failed), checked_subtract(a.days, b.days, failed),
          checked_subtract(a.micros, b.micros, failed)};
}

__device__ inline Interval multiply_interval(Interval x, i64 factor, bool& failed) {
  return {checked_narrow<i32>((i128)x.months * factor, failed), checked_narrow<i32>((i128)x.days * factor, failed),
          checked_narrow<i64>((i128)x.micros * factor, failed)};
}

__device__ inline double round_to_millionths(double x) { return rint(x * 1e6) / 1e6; }

// What is left of the months spills into the days, and of the days into the time.
__device__ inline Interval divide_interval(Interval x, i64 divisor, bool& failed) {
  failed = divisor == 0;
  if (failed) return {};
  const double by = (double)divisor, months = x.months / by, days = x.days / by;
  const double spilled_days = round_to_millionths((months - trunc(months)) * 30);
  double seconds = round_to_millionths((days - trunc(days) + spilled_days - trunc(spilled_days)) * 86400);
  const double carried_days = trunc(seconds / 86400);
  seconds -= carried_days * 86400;
  const double micros = rint((double)x.micros / by + seconds * 1e6);
  failed = !(micros >= -0x1p63 && micros < 0x1p63);
  return {checked_narrow<i32>((i64)months, failed), checked_narrow<i32>((i64)days + (i64)carried_days + (i64)spilled_days, failed),
          failed ? 0 : (i64)micros};
}

__device__ inline i64 add_to_time(i64 time, Interval x) { return time_of_day(time % micros_per_day + x.micros % micros_per_day); }

// Adds the months, then the days, then the time.
__device__ inline i64 add_to_timestamp(i64 timestamp, Interval x, bool& failed) {
  i64 days = date_of(timestamp);
  if (x.months != 0) days = add_months((i32)days, x.months, failed);
  const i64 micros = time_of_day(timestamp) + x.micros % micros_per_day;
  return make_timestamp(days + x.days + x.micros / micros_per_day + date_of(micros), time_of_day(micros), failed);
}

__device__ inline Interval time_between(i64 later, i64 earlier, bool& failed) {
  const i64 micros = checked_subtract(later, earlier, failed);
  return {0, (i32)(micros / micros_per_day), micros % micros_per_day};
}
