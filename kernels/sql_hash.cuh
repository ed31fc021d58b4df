// SQL's hash function. Users see its values, so unlike those of value_hash.cuh they may not change.
#pragma once
#include "value_hash.cuh"

__device__ inline i64 hash_bits(i64 x) { return scramble_bits(x); }

__device__ inline i64 hash_bits(double x) { return scramble_bits(x != x ? 0x7ff8000000000000LL : __double_as_longlong(x)); }

__device__ inline i64 hash_bits(Str s) {
  u64 hash = 0xe17a1465ULL ^ s.length * 0xc6a4a7935bd1e995ULL;
  ROLLED for (i32 at = 0; at < s.length; at += 8) hash = (hash ^ word_at(s, at)) * hash_multiplier;
  return scramble_bits(hash);
}

__device__ inline i64 hash_combine(i64 first, i64 second) { return ((u64)first ^ (u64)first >> 32) * hash_multiplier ^ second; }
