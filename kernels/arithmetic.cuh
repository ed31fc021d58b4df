// Integer arithmetic over i32, i64 and i128. Every function is defined for all operands, because
// the values under NULLs and failures are arbitrary.
#pragma once
#include "scalar.cuh"

__device__ inline u32 as_unsigned(i32 x) { return x; }
__device__ inline u64 as_unsigned(i64 x) { return x; }
__device__ inline u128 as_unsigned(i128 x) { return x; }

template <class T> __device__ inline T wrapping_add(T a, T b) { return (T)(as_unsigned(a) + as_unsigned(b)); }
template <class T> __device__ inline T wrapping_subtract(T a, T b) { return (T)(as_unsigned(a) - as_unsigned(b)); }
template <class T> __device__ inline T wrapping_multiply(T a, T b) { return (T)(as_unsigned(a) * as_unsigned(b)); }

// The absolute value, unsigned so that the least integer has one.
template <class T> __device__ inline auto magnitude(T x) { return x < 0 ? 0 - as_unsigned(x) : as_unsigned(x); }

template <class T> __device__ inline T checked_add(T a, T b, bool& failed) {
  const T sum = wrapping_add(a, b);
  failed |= ((a ^ sum) & (b ^ sum)) < 0;
  return sum;
}

template <class T> __device__ inline T checked_subtract(T a, T b, bool& failed) {
  const T difference = wrapping_subtract(a, b);
  failed |= ((a ^ b) & (a ^ difference)) < 0;
  return difference;
}

__device__ inline i128 checked_multiply(i128 a, i128 b, bool& failed) {
  const u128 x = magnitude(a), y = magnitude(b);
  const u128 wide = x >> 64 ? x : y, narrow = x >> 64 ? y : x;
  const u128 low = (u128)(u64)wide * (u64)narrow;
  const u128 high = (u128)(u64)(wide >> 64) * (u64)narrow + (u64)(low >> 64);
  const u128 product = high << 64 | (u64)low;
  const bool negative = (a ^ b) < 0;
  failed |= narrow >> 64 || high >> 64 || product > ((u128)1 << 127) - !negative;
  return (i128)(negative ? 0 - product : product);
}

// The value as a narrower integer, which must hold it.
template <class Narrow, class Wide> __device__ inline Narrow checked_narrow(Wide x, bool& failed) {
  failed |= (Narrow)x != x;
  return (Narrow)x;
}

__device__ inline u32 divide_magnitudes(u32 a, u32 b) { return a / b; }
__device__ inline u64 divide_magnitudes(u64 a, u64 b) { return a / b; }

// Out of line, because it is long and rare.
__device__ __noinline__ u128 divide_wide(u128 a, u128 b) { return a / b; }

__device__ inline u128 divide_magnitudes(u128 a, u128 b) { return (a | b) >> 64 ? divide_wide(a, b) : (u64)a / (u64)b; }

// Rounds towards zero. The result is arbitrary where b is zero or the quotient does not fit.
template <class T> __device__ inline T divide(T a, T b) {
  const auto quotient = divide_magnitudes(magnitude(a), magnitude(b) | (b == 0));
  return (T)((a ^ b) < 0 ? 0 - quotient : quotient);
}

// Division by a constant, whose multiplier and shift the host works out.
__device__ inline u32 divide_unsigned(u32 a, u32 multiplier, i32 shift) { return __umulhi(a, multiplier) >> shift; }
__device__ inline u64 divide_unsigned(u64 a, u64 multiplier, i32 shift) { return __umul64hi(a, multiplier) >> shift; }

template <class T, class Unsigned> __device__ inline T divide_signed(T a, T b, Unsigned multiplier, i32 shift) {
  const Unsigned quotient = divide_unsigned(magnitude(a), multiplier, shift);
  return (T)((a ^ b) < 0 ? 0 - quotient : quotient);
}

template <class T> __device__ inline T remainder_of(T a, T b, T quotient) {
  return wrapping_subtract(a, wrapping_multiply(quotient, b));
}

// These adjust a quotient by a positive b that was rounded towards zero.
template <class T> __device__ inline T round_down(T a, T b, T quotient) {
  return wrapping_subtract(quotient, (T)(remainder_of(a, b, quotient) < 0));
}

template <class T> __device__ inline T round_up(T a, T b, T quotient) {
  return wrapping_add(quotient, (T)(remainder_of(a, b, quotient) > 0));
}

template <class T> __device__ inline T round_half_away(T a, T b, T quotient) {
  const auto left = magnitude(remainder_of(a, b, quotient));
  return wrapping_add(quotient, (T)(left < as_unsigned(b) - left ? 0 : a < 0 ? -1 : 1));
}

// bits is the width of the SQL type with a sign, which may be less than that of T.
template <class T> __device__ inline T shift_left(T a, T count, i32 bits, bool& failed) {
  const bool inside = count >= 0 && count < bits;
  failed |= a < 0 || count < 0 || (a != 0 && (!inside || a >> (bits - 1 - (i32)count) != 0));
  return inside ? (T)(as_unsigned(a) << (i32)count) : 0;
}

template <class T, class Count> __device__ inline T shift_right(T a, Count count, i32 bits) {
  constexpr i32 last = 8 * sizeof(T) - 1;
  return count < 0 || count >= bits ? 0 : a >> (count < last ? (i32)count : last);
}
