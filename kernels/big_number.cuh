// Unsigned integers of many words, for exact conversion between floats and decimal text.
#pragma once
#include "scalar.cuh"

// The caller makes sure that a value fits capacity words.
template <int capacity> struct BigNumber {
  u32 words[capacity];  // least significant first
  i32 count;            // the last word in use is not zero

  __device__ explicit BigNumber(u64 x) : count(0) {
    for (; x != 0; x >>= 32) words[count++] = (u32)x;
  }

  __device__ u32 word(i32 i) const { return i < count ? words[i] : 0; }

  __device__ i32 bit_length() const { return count == 0 ? 0 : 32 * count - __clz((i32)words[count - 1]); }

  __device__ void multiply_add(u32 factor, u32 addend = 0) {
    u64 carry = addend;
    ROLLED for (i32 i = 0; i < count; i++, carry >>= 32) words[i] = (u32)(carry += (u64)words[i] * factor);
    if (carry != 0) words[count++] = (u32)carry;
  }

  __device__ void multiply_by_power(u32 base, i32 exponent) {
    while (exponent > 0) {
      u32 factor = 1;
      for (; exponent > 0 && factor < 1u << 28; exponent--) factor *= base;
      multiply_add(factor);
    }
  }

  // The other must be no greater.
  __device__ void subtract(const BigNumber& other) {
    i64 borrow = 0;
    ROLLED for (i32 i = 0; i < count; i++, borrow >>= 32) words[i] = (u32)(borrow += (i64)words[i] - other.word(i));
    while (count > 0 && words[count - 1] == 0) count--;
  }

  // Negative, zero or positive as this is below, at or above the other.
  __device__ i32 compare(const BigNumber& other) const {
    if (count != other.count) return count - other.count;
    ROLLED for (i32 i = count - 1; i >= 0; i--) {
      if (words[i] != other.words[i]) return words[i] < other.words[i] ? -1 : 1;
    }
    return 0;
  }

  // Likewise for this + times * addend.
  __device__ i32 compare_sum(u32 times, const BigNumber& addend, const BigNumber& other) const {
    i64 carry = 0;
    u32 any = 0;
    ROLLED for (i32 i = 0; i < count || i < addend.count || i < other.count; i++, carry >>= 32) {
      any |= (u32)(carry += word(i) + (i64)times * addend.word(i) - other.word(i));
    }
    return carry < 0 ? -1 : carry > 0 || any != 0;
  }
};

// The layout of an IEEE float: a value is an integer of precision bits times 2^exponent.
template <class Float> struct FloatFormat;

template <> struct FloatFormat<double> {
  static constexpr i32 precision = 53, min_exponent = -1074, exact_powers_of_ten = 22;
  static constexpr u64 infinity = 0x7ffULL << 52;
  __device__ static u64 bits_of(double x) { return __double_as_longlong(x); }
  __device__ static double from_bits(u64 bits) { return __longlong_as_double((i64)bits); }
};

template <> struct FloatFormat<float> {
  static constexpr i32 precision = 24, min_exponent = -149, exact_powers_of_ten = 10;
  static constexpr u64 infinity = 0xffULL << 23;
  __device__ static u64 bits_of(float x) { return (u32)__float_as_int(x); }
  __device__ static float from_bits(u64 bits) { return __int_as_float((i32)bits); }
};
