// The proleptic Gregorian calendar over days since 1970-01-01, and the clock. Year 0 is 1 BC.
#pragma once
#include "arithmetic.cuh"

constexpr i64 max_date = 0x7ffffffe, min_date = -max_date;
constexpr i64 max_timestamp_date = 106751991, min_timestamp_date = -max_timestamp_date;
constexpr i64 min_timestamp = min_timestamp_date * micros_per_day, max_timestamp = 0x7ffffffffffffffeLL;

// The calendar repeats every era of 400 years. Years here start in March, so a leap day is last.
constexpr i32 days_per_era = 146097;
constexpr i32 days_before_1970 = 719468;  // since 0000-03-01

template <class T> __device__ inline T floor_divide(T a, T positive) { return a / positive - (a % positive < 0); }

struct CivilDate {
  i32 year, month, day;
};

// In 32-bit arithmetic, for any date.
__device__ inline CivilDate split_date(i32 days) {
  const u32 shifted = days % days_per_era + days_before_1970;
  const i32 era = days / days_per_era;
  const u32 quarter_days = 4 * shifted + 3, century = quarter_days / days_per_era;
  const u32 in_century = quarter_days % days_per_era | 3, since_march = in_century % 1461 / 4;
  const u32 month = (5 * since_march + 2) / 153, next_year = month >= 10;
  return {400 * era + (i32)(100 * century + in_century / 1461 + next_year), (i32)(month + 3 - 12 * next_year),
          (i32)(since_march - (153 * month + 2) / 5 + 1)};
}

// Undoes split_date, for a year within ±6,000,000 and a month from 1 to 12.
__device__ inline i64 days_of_date(i32 year, i32 month, i32 day) {
  const i32 march_year = year - (month <= 2), era = floor_divide(march_year, 400);
  const u32 in_era = march_year - 400 * era, since_march = (153 * (u32)(month <= 2 ? month + 9 : month - 3) + 2) / 5;
  return (i64)era * days_per_era + (i32)(365 * in_era + in_era / 4 - in_era / 100 + since_march) + day - 1 - days_before_1970;
}

__device__ inline i32 days_in_month(i32 year, i32 month) {
  if (month != 2) return 30 + ((month + month / 8) & 1);
  return 28 + (year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

__device__ inline i32 make_date(i64 year, i64 month, i64 day, bool& failed) {
  if (year <= -6000000 || year >= 6000000 || month < 1 || month > 12 || day < 1 || day > days_in_month((i32)year, (i32)month)) {
    failed = true;
    return 0;
  }
  const i64 days = days_of_date((i32)year, (i32)month, (i32)day);
  failed |= days < min_date || days > max_date;
  return (i32)days;
}

// Stops at the end of a shorter month.
__device__ inline i32 add_months(i32 days, i32 months, bool& failed) {
  const CivilDate date = split_date(days);
  const i64 total = 12 * (i64)date.year + date.month - 1 + months;
  const i32 year = (i32)floor_divide(total, (i64)12), month = (i32)(total - 12 * (i64)year) + 1;
  const i32 last = days_in_month(year, month);
  return make_date(year, month, date.day < last ? date.day : last, failed);
}

__device__ inline i32 year_of(i32 days) { return split_date(days).year; }
__device__ inline i32 month_of(i32 days) { return split_date(days).month; }
__device__ inline i32 day_of(i32 days) { return split_date(days).day; }
__device__ inline i32 day_of_week(i32 days) { return (days % 7 + 11) % 7; }
__device__ inline i32 day_of_year(i32 days) { return (i32)(days - days_of_date(year_of(days), 1, 1)) + 1; }

// An ISO week belongs to the year of its Thursday. This is that day, moved by whole eras to be near
// 1970, where it cannot overflow. An era is a whole number of weeks.
__device__ inline i32 thursday_in_era(i32 days) { return days % days_per_era - (day_of_week(days) + 6) % 7 + 3; }
__device__ inline i32 iso_year(i32 days) { return year_of(thursday_in_era(days)) + 400 * (days / days_per_era); }
__device__ inline i32 iso_week(i32 days) { return (day_of_year(thursday_in_era(days)) - 1) / 7 + 1; }

__device__ inline i32 date_of(i64 timestamp) { return (i32)floor_divide(timestamp, micros_per_day); }

__device__ inline i64 time_of_day(i64 timestamp) {
  const i64 micros = timestamp % micros_per_day;
  return micros < 0 ? micros + micros_per_day : micros;
}

__device__ inline i64 nanos_of_day(i64 nanos) {
  const i64 rest = nanos % (1000 * micros_per_day);
  return rest < 0 ? rest + 1000 * micros_per_day : rest;
}

// A count of microseconds and some nanoseconds more, below 1,000.
__device__ inline i64 make_nanos(i64 micros, i64 more, bool& failed) {
  const i64 nanos = wrapping_add(wrapping_multiply(micros, (i64)1000), more);
  failed |= floor_divide(nanos, (i64)1000) != micros;
  return nanos;
}

// That many microseconds, of either sign, after the start of a date, which must be in range too.
__device__ inline i64 make_timestamp(i64 days, i64 micros, bool& failed) {
  const i64 sum = checked_add(wrapping_multiply(days, micros_per_day), micros, failed);
  failed |= days < min_timestamp_date || days > max_timestamp_date || sum < min_timestamp || sum > max_timestamp;
  return sum;
}

__device__ inline i64 hour_of(i64 micros) { return micros / micros_per_hour; }
__device__ inline i32 minute_of(i64 micros) { return (i32)(micros / micros_per_minute % 60); }
__device__ inline i32 microsecond_of(i64 micros) { return (i32)(micros % micros_per_minute); }
__device__ inline i32 second_of(i64 micros) { return microsecond_of(micros) / (i32)micros_per_second; }

__device__ inline i64 make_time(i64 hour, i64 minute, double second, bool& failed) {
  failed = hour < 0 || hour > 24 || minute < 0 || minute >= 60 || !(second >= 0 && second <= 60.5);
  if (failed) return 0;
  const double whole = trunc(second);
  const i64 micros = hour * micros_per_hour + minute * micros_per_minute + (i64)whole * micros_per_second + (i64)round((second - whole) * 1e6);
  failed = micros > micros_per_day;
  return micros;
}
