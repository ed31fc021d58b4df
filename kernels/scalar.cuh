// The forms in which generated code holds values, and the keys by which they compare.
#pragma once
#include "base.cuh"

// Before a short loop that is inlined in many places, where unrolling would cost more time to
// compile than it saves.
#define ROLLED _Pragma("unroll 1")

struct alignas(8) Interval {
  i32 months, days;
  i64 micros;
};

// A view of bytes. Every aligned 8-byte word that holds one of them may be read.
struct Str {
  const u8* bytes;
  i32 length;

  __device__ Str first(i32 count) const { return {bytes, count}; }
  __device__ Str after(i32 count) const { return {bytes + count, length - count}; }
};

constexpr i64 micros_per_second = 1000000;
constexpr i64 micros_per_minute = 60 * micros_per_second;
constexpr i64 micros_per_hour = 60 * micros_per_minute;
constexpr i64 micros_per_day = 24 * micros_per_hour;

__device__ inline Str string_at(const u8* bytes, const i64* offsets, i64 row) {
  const i64 start = offsets[row];
  return {bytes + start, (i32)(offsets[row + 1] - start)};
}

__device__ inline i128 join_halves(i64 high, u64 low) { return (i128)((u128)high << 64 | low); }

// Floats sort as these integers do: -inf < ... < -0.0 < 0.0 < ... < inf < NaN, with one NaN.
__device__ inline i64 order_key(double x) {
  const i64 bits = __double_as_longlong(x);
  return x != x ? 0x7fffffffffffffffLL : bits ^ (i64)((u64)(bits >> 63) >> 1);
}

__device__ inline i32 order_key(float x) {
  const i32 bits = __float_as_int(x);
  return x != x ? 0x7fffffff : bits ^ (i32)((u32)(bits >> 31) >> 1);
}

// An interval sorts by its length, with 30 days to a month.
__device__ inline i128 order_key(Interval x) { return (i128)((i64)x.months * 30 + x.days) * micros_per_day + x.micros; }
