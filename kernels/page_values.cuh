// Turns a stored value into a cell: 16 bytes that hold an integer, a float's bits, an interval, or a string's
// address and then its length.
#pragma once
#include "page_strings.cuh"

// As pages.Conversion.
enum Conversion { as_stored, from_unsigned, from_millis, from_int96, from_int96_nanos, from_big_endian, from_half, from_interval, from_uuid, as_text, as_blob };

__device__ __forceinline__ i128 make_cell(u64 low, u64 high) { return (u128)high << 64 | low; }

__device__ __forceinline__ i64 sign_extended(u64 word, int bytes) { return (i64)(word << (64 - 8 * bytes)) >> (64 - 8 * bytes); }

// It refuses overlong forms, surrogates, and what lies past U+10FFFF.
__device__ __forceinline__ bool is_utf8(Bytes s) {
  for (i32 at = 0; at < s.length;) {
    const int count = min(s.length - at, 8);
    const u64 word = load_up_to_8_bytes(s.at + at, count), high = word & 0x8080808080808080;
    if (!(high & 0x80)) {
      at += high ? (__ffsll(high) - 1) / 8 : count;
      continue;
    }
    const u32 lead = word & 0xff, second = word >> 8 & 0xff;
    const int length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    const u32 continuing = 0xc0c0c000u & ~0u >> (32 - 8 * length);
    if (lead < 0xc2 || lead > 0xf4 || (word & continuing) != (continuing & 0x80808080)) return false;
    if (second < (lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0) || second > (lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xff)) return false;
    at += length;
  }
  return true;
}

// A number that does not fit gives the greatest cell, which no decimal's range holds.
__device__ __forceinline__ i128 big_endian(Bytes digits) {
  i128 number = digits.length > 0 && (i8)digits.at[0] < 0 ? -1 : 0;
  for (i32 i = 0; i < digits.length; i++) {
    if (number >> 119 != number >> 127) return make_cell(~0ull, ~0ull >> 1);
    number = (u128)number << 8 | digits.at[i];
  }
  return number;
}

__device__ __forceinline__ u32 float_bits_of_half(u32 half) {
  const u32 sign = half >> 15 << 31, exponent = half >> 10 & 31, fraction = half & 1023;
  if (exponent == 0) return sign | __float_as_uint(fraction * 0x1p-24f);
  return sign | (exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13;
}

// The less common conversions.
__device__ __noinline__ i128 convert(int conversion, Bytes stored) {
  if (conversion == from_big_endian) return big_endian(stored);
  const u64 word = load_up_to_8_bytes(stored.at, min(stored.length, 8));
  switch (conversion) {
    case from_unsigned: return word;
    case from_millis: return (i128)sign_extended(word, stored.length) * 1000;
    case from_half: return float_bits_of_half(word);
    case from_interval: return make_cell(word, load_up_to_8_bytes(stored.at + 8, 4) * 1000);
    case from_int96:
    case from_int96_nanos: {
      constexpr i64 julian_day_of_epoch = 2440588;
      const i64 days = (i32)load_up_to_8_bytes(stored.at + 8, 4) - julian_day_of_epoch;
      if (conversion == from_int96_nanos) return (i128)days * 86400000000000ll + (i64)word;
      if ((i64)word % 1000 != 0) return make_cell(0, 1);  // out of range, so the CPU reads the chunk and refuses it
      return (i64)(days * 86400000000ull + (i64)word / 1000);  // wraps on purpose: Spark writes late dates with the same wrap
    }
  }
  return (u128)big_endian(stored) ^ (u128)1 << 127;  // a UUID
}
