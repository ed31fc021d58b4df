// Conversions between floats and integers or decimals.
#pragma once
#include "arithmetic.cuh"

// The nearest float, with ties to even.
template <class Float> __device__ inline Float nearest_float(i128 x) {
  const u128 size = magnitude(x);
  const i32 shift = 64 - __clzll((i64)(size >> 64));
  // The lowest bit records whether anything was shifted out, so that top rounds as the whole would.
  const u64 top = (u64)(size >> shift) | (size >> shift << shift != size);
  const Float rounded = (Float)top * (Float)__longlong_as_double((i64)(1023 + shift) << 52);
  return x < 0 ? -rounded : rounded;
}

__device__ inline double to_double(i32 x) { return (double)x; }
__device__ inline double to_double(i64 x) { return (double)x; }
__device__ inline double to_double(i128 x) { return nearest_float<double>(x); }
__device__ inline float to_float(i32 x) { return (float)x; }
__device__ inline float to_float(i64 x) { return (float)x; }
__device__ inline float to_float(i128 x) { return nearest_float<float>(x); }

// unit and power are both 10^scale. Digits that a double cannot hold exactly convert as a whole
// part and a fraction.
__device__ inline double decimal_to_double(i128 digits, i128 unit, double power) {
  if (magnitude(digits) <= (u128)1 << 53) return (double)(i64)digits / power;
  const i128 whole = divide(digits, unit);
  return to_double(whole) + to_double(remainder_of(digits, unit, whole)) / power;
}

// These take a double that has been rounded to a whole number.
__device__ inline i64 whole_to_i64(double x, bool& failed) {
  const bool fits = x >= -0x1p63 && x < 0x1p63;
  failed |= !fits;
  return fits ? (i64)x : 0;
}

__device__ inline i128 whole_to_i128(double x, bool& failed) {
  if (fabs(x) < 0x1p63) return (i64)x;
  if (!(x >= -0x1p127 && x < 0x1p127)) {
    failed = true;
    return 0;
  }
  const u64 bits = __double_as_longlong(fabs(x)), implied = 1ULL << 52;
  const u128 size = (u128)(bits % implied + implied) << ((i32)(bits >> 52) - 1075);
  return (i128)(x < 0 ? 0 - size : size);
}
