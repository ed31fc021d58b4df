// Strings read 8 bytes at a time. A word holds its first byte lowest.
#pragma once
#include "scalar.cuh"

constexpr u64 low_bits = 0x0101010101010101ULL;
constexpr u64 high_bits = 0x8080808080808080ULL;

// A mask of the first count bytes, for a count from 1.
__device__ inline u64 first_bytes(i32 count) { return ~0ULL >> (count < 8 ? 64 - 8 * count : 0); }

// The 8 bytes from position at, which is inside s, padded with zeros past its end. It reads only
// aligned words that hold some of them.
__device__ inline u64 word_at(Str s, i32 at) {
  const u64 address = (u64)(s.bytes + at);
  const u64* aligned = (const u64*)(s.bytes + at - address % 8);
  const i32 skipped = address % 8, left = s.length - at;
  u64 word = aligned[0] >> 8 * skipped;
  if (skipped != 0 && left > 8 - skipped) word |= aligned[1] << (64 - 8 * skipped);
  return word & first_bytes(left);
}

// Copies s, in whole words where the destination is aligned, and returns the end of the copy.
__device__ inline u8* copy_string(u8* to, Str s) {
  i32 at = 0;
  ROLLED for (; at < s.length && (u64)(to + at) % 8 != 0; at++) to[at] = s.bytes[at];
  ROLLED for (; s.length - at >= 8; at += 8) *(u64*)(to + at) = word_at(s, at);
  ROLLED for (; at < s.length; at++) to[at] = s.bytes[at];
  return to + s.length;
}
