// Hashes of values. Every bit is well mixed, and an integer hashes alike at any width.
#pragma once
#include "words.cuh"

constexpr u64 hash_multiplier = 0xd6e8feb86659fd93ULL;

__device__ inline u64 scramble_bits(u64 x) {
  x = (x ^ x >> 32) * hash_multiplier;
  x = (x ^ x >> 32) * hash_multiplier;
  return x ^ x >> 32;
}

__device__ inline u64 hash_value(i64 x) { return scramble_bits(x); }
__device__ inline u64 hash_value(i32 x) { return scramble_bits((i64)x); }

__device__ inline u64 hash_value(i128 x) {
  const u64 beyond_sign = (u64)(x >> 64) ^ (u64)((i64)x >> 63);
  return scramble_bits((u64)x ^ scramble_bits(beyond_sign));  // zero scrambles to zero
}

__device__ inline u64 hash_value(Str s) {
  const u32 lanes = __activemask();
  u64 hash = s.length * hash_multiplier;
  ROLLED for (i32 at = 0, end = s.length < long_string ? s.length : 0; at < end; at += 8) {
    hash = (hash ^ word_at(s, at)) * hash_multiplier;
    hash ^= hash >> 29;
  }
  // A sum is the same for a team of any size.
  return scramble_bits(unless_long(lanes, s.length, hash, [=](Team team) {
    u64 sum = 0;
    each_word(team, s, [&](i32 at, u64 word) { sum += scramble_bits(word + (at + 1) * hash_multiplier); });
    return team.sum(sum) + s.length;
  }));
}
