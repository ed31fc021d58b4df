// Reading bytes and bits from any position with aligned loads.
#pragma once
#include "base.cuh"

// The 1 to 8 bytes at an address, in the low bytes of a word whose others are zero. It touches only
// aligned words that hold one of them.
__device__ __forceinline__ u64 load_up_to_8_bytes(const u8* address, int count) {
  int skipped = (u64)address % 8;
  const u64* aligned = (const u64*)(address - skipped);
  u64 word = aligned[0] >> 8 * skipped;
  if (skipped + count > 8) word |= aligned[1] << (64 - 8 * skipped);
  return word & ~0ull >> (64 - 8 * count);
}

// The 1 to 32 bits from a position in a bitmap, likewise.
__device__ __forceinline__ u32 load_up_to_32_bits(const u8* bitmap, i64 position, int count) {
  int skipped = position % 8;
  return load_up_to_8_bytes(bitmap + position / 8, (skipped + count + 7) / 8) >> skipped & ~0u >> (32 - count);
}

// A vector's validity, as it is passed to a kernel.
struct ValidityBits {
  const u8* bitmap;  // null if no row is NULL
  i64 offset;

  __device__ __forceinline__ bool holds(i64 row) const { return !bitmap || bit(bitmap, offset + row); }
};
