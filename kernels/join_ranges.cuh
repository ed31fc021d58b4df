// A join's table for bounds such as a.x BETWEEN b.low AND b.high. Each bound is in the form stored <= limit.
//
// Build rows are sorted by the hash of their keys and then by the first bound, so those that meet it are a prefix of their
// group. A tree of the second bound's least values then leads from one row that meets both to the one before it.
#pragma once
#include "words.cuh"

constexpr i64 least_ordinal = -0x7fffffffffffffffLL - 1, greatest_ordinal = 0x7fffffffffffffffLL;

// These map values to integers that never reverse their order, though those of over 64 bits may tie.
__device__ inline i64 rough_ordinal(i32 x) { return x; }
__device__ inline i64 rough_ordinal(i64 x) { return x; }
__device__ inline i64 rough_ordinal(i128 x) { return x < least_ordinal ? least_ordinal : x > greatest_ordinal ? greatest_ordinal : (i64)x; }
__device__ inline i64 rough_ordinal(f32 x) { return order_key(x); }
__device__ inline i64 rough_ordinal(f64 x) { return order_key(x); }
__device__ inline i64 rough_ordinal(Interval x) { return rough_ordinal(order_key(x)); }

__device__ inline i64 rough_ordinal(Str s) {
  u64 prefix = 0;
  for (int i = 0; i < 8; i++) prefix = prefix << 8 | (i < s.length ? s.bytes[i] : 0);
  return (i64)(prefix ^ 1ULL << 63);
}

// A probe row's side of a bound. One whose evaluation failed lets every pair through, to the residual.
__device__ inline i64 limit_of(i64 ordinal, bool failed, bool lower, bool strict) {
  if (lower) ordinal = ~ordinal;
  return failed ? greatest_ordinal : strict && ordinal > least_ordinal ? ordinal - 1 : ordinal;
}

struct RangeIndex {
  const i64 *groups, *firsts;
  const i64* least;  // a binary heap, whose second half has a leaf for each row
  i64 rows, leaves;

  // The last row before a place that is in the group and meets the second bound, or -1.
  __device__ __forceinline__ i32 before(i32 place, u64 group, i64 second) const {
    if (place == 0 || groups[place - 1] != (i64)group) return -1;
    u32 node = (u32)leaves + place;
    while (node > 1 && (node % 2 == 0 || least[node - 1] > second)) node /= 2;
    if (node == 1) return -1;
    for (node--; node < leaves;) node = 2 * node + (least[2 * node + 1] <= second);
    return groups[node - leaves] == (i64)group ? (i32)(node - leaves) : -1;
  }

  __device__ __forceinline__ i32 last(u64 group, i64 first, i64 second) const {
    i32 place = 0;
    for (i32 size = (i32)rows; size > 0;) {
      const i32 middle = place + size / 2;
      const bool within = groups[middle] != (i64)group ? groups[middle] < (i64)group : firsts[middle] <= first;
      if (within) place = middle + 1;
      size = (size - within) / 2;
    }
    return before(place, group, second);
  }
};
