// Hashing of group and join keys.
#pragma once
#include "base.cuh"

constexpr u64 NULL_KEY_HASH = 0x2545f4914f6cdd1dull;

// Folds one more key into a hash. Both halves of the result depend on every bit.
__device__ __forceinline__ u64 mix_key(u64 hash, u64 key) {
  hash = (hash * 0x9e3779b97f4a7c15ull) ^ key;
  hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93ull;
  return hash ^ hash >> 29;
}

// A slot below any count, from the hash's high half.
__device__ __forceinline__ u32 hashed_slot(u64 hash, u32 slots) { return __umulhi((u32)(hash >> 32), slots); }

// Sets a dense slot's bit. It looks first, since repeated keys would otherwise queue up on one word.
__device__ __forceinline__ void mark_present(u32* present, i32 slot) {
  const u32 mark = 1u << (slot & 31);
  if (!(present[slot >> 5] & mark)) atomicOr(present + (slot >> 5), mark);
}
