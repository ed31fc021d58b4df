// Arithmetic on instants, by a zone's calendar.
#pragma once
#include "interval.cuh"
#include "zone.cuh"

// Months and days move the wall clock, and the rest is elapsed time, which comes first if the interval goes back. Days
// that end on a repeated time keep the offset that they began with, if they can.
__device__ __noinline__ i64 add_in_zone(i64 instant, Interval by, Zone zone, bool& failed) {
  if (by.months < 0 || by.days < 0 || by.micros < 0) {
    instant = add_to_timestamp(instant, {0, 0, by.micros}, failed);
    by.micros = 0;
  }
  if (by.months != 0) {
    const i64 wall = add_to_timestamp(shift_zone(instant, zone, false, false, failed), {by.months, 0, 0}, failed);
    instant = shift_zone(wall, zone, true, false, failed);
  }
  if (by.days != 0) {
    const i64 offset = zone_offset(zone, instant, false);
    instant = add_to_timestamp(instant, {0, by.days, 0}, failed);
    if (zone_offset(zone, instant, false) != offset) {
      instant = shift_zone(add_to_timestamp(instant, {0, 0, offset}, failed), zone, true, false, failed);
    }
  }
  return add_to_timestamp(instant, {0, 0, by.micros}, failed);
}
