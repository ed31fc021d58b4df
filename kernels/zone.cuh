// Time zones, from the tables that internal/data/zone packs.
#pragma once
#include "calendar.cuh"
#include "text_scan.cuh"

struct Zone {
  const i64* table;  // the number of steps, and then each; or null
  i64 fixed;         // the offset, if there is no table
  bool unknown;      // no zone has the name
};

constexpr i64 zone_table_start = -62091 * micros_per_day, zone_table_end = 47482 * micros_per_day;

// A moment within the tables' years that has the same offset: a later year has a twin whose 1 March is the same weekday.
__device__ inline i64 within_zone_table(i64 moment) {
  if (moment < zone_table_end) return moment < zone_table_start ? zone_table_start : moment;
  const CivilDate date = split_date(date_of(moment));
  const i64 march = days_of_date(date.year - (date.month <= 2), 3, 1);
  i32 twin = 2088;
  while ((march - days_of_date(twin, 3, 1)) % 7 != 0) twin++;
  return moment - (march - days_of_date(twin, 3, 1)) * micros_per_day;
}

__device__ inline i64 step_offset(i64 step) { return (step & 0xfffff) - 0x80000; }

// How far the wall clock is ahead of UTC, at an instant or at a time on that clock.
__device__ __noinline__ i64 zone_offset(Zone zone, i64 moment, bool is_wall) {
  if (!zone.table) return zone.fixed;
  const i64 seconds = floor_divide(within_zone_table(moment), micros_per_second);
  const i64* steps = zone.table + 1;
  i32 low = 0;  // the last step that has begun; the first always has
  for (i32 high = (i32)zone.table[0]; high - low > 1;) {
    const i32 middle = (low + high) / 2;
    const i64 step = steps[middle];
    if ((step >> 20) + (is_wall ? step_offset(step) : 0) <= seconds) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return step_offset(steps[low]) * micros_per_second;
}

__device__ inline i64 shift_zone(i64 ticks, Zone zone, bool to_instant, bool in_nanos, bool& failed) {
  const i64 offset = zone_offset(zone, in_nanos ? floor_divide(ticks, (i64)1000) : ticks, to_instant);
  const i64 sum = checked_add(ticks, (to_instant ? -offset : offset) * (in_nanos ? 1000 : 1), failed);
  failed |= !in_nanos && (sum < min_timestamp || sum > max_timestamp);
  return sum;
}

// Z, UTC, GMT or ±HH[[:]MM[:SS]]. That may also follow UTC or GMT, and one digit of hours is then enough.
__device__ inline bool scan_offset(Str s, i64& offset) {
  offset = 0;
  const bool named = cut_word(s, "utc") || cut_word(s, "gmt");
  if (peek(s) != '+' && peek(s) != '-') return named ? s.length == 0 : s.length == 1 && s.bytes[0] == 'Z';
  const bool negative = cut_sign(s);
  i32 hours, minutes = 0, seconds = 0;
  if (cut_number(s, 2, hours) < (named ? 1 : 2)) return false;
  if (s.length > 0) {
    cut_byte(s, ':');
    if (cut_number(s, 2, minutes) != 2) return false;
  }
  if (cut_byte(s, ':') && cut_number(s, 2, seconds) != 2) return false;
  const i64 size = hours * micros_per_hour + minutes * micros_per_minute + seconds * micros_per_second;
  offset = negative ? -size : size;
  return s.length == 0 && size < 100 * micros_per_hour;
}

// Reads an offset, or looks a name up among all the zones.
__device__ __noinline__ Zone find_zone(Str name, const i64* all) {
  i64 fixed;
  if (scan_offset(name, fixed)) return {nullptr, fixed, false};
  for (i32 low = 0, high = (i32)all[0]; low < high;) {
    const i32 middle = (low + high) / 2;
    const u8* listed = (const u8*)(all + (all[1 + middle] >> 32));
    i32 order = 0;
    for (i32 i = 0; order == 0 && i < name.length && i < listed[0]; i++) order = folded(name.bytes[i]) - listed[1 + i];
    if (order == 0) order = name.length - listed[0];
    if (order == 0) return {all + (u32)all[1 + middle], 0, false};
    if (order < 0) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return {nullptr, 0, true};
}
