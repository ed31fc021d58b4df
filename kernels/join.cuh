// A join's table: slots that hold a first build row, chains of further rows, and a bitmap in front.
#pragma once
#include "keys.cuh"
#include "pipeline.cuh"

// Extends a dense slot by one more key. A key outside its range makes it -1 for good.
template <class T>
__device__ __forceinline__ i32 dense_slot(i32 slot, T key, i64 least, u32 size) {
  const bool inside = key >= (T)least && key <= (T)(least + (size - 1));
  return slot >= 0 && inside ? (i32)((u32)slot * size + ((u32)key - (u32)least)) : -1;
}

// The bitmap is null where every slot is taken.
__device__ __forceinline__ bool is_present(const u32* present, i32 slot) {
  return slot >= 0 && (!present || __ldg(present + (slot >> 5)) >> (slot & 31) & 1);
}

// The heads are null where each row's number is its slot.
__device__ __forceinline__ i32 head_of(const i32* heads, i32 slot) { return heads ? heads[slot] : slot; }

// A thread's share of putting rows in their slots, in the hope that no two share one.
struct Placer {
  u32 rows = 0;
  bool repeated = false;  // a slot was taken already
  bool moved = false;     // a row's number is not its slot

  __device__ __forceinline__ void place(u32* present, i32* heads, i32 slot, i32 row) {
    const u32 mark = 1u << (slot & 31);
    repeated |= (atomicOr(present + (slot >> 5), mark) & mark) != 0;
    heads[slot] = row;
    moved |= slot != row;
    rows++;
  }

  // All lanes call it together.
  __device__ __forceinline__ void report(u64* findings) const {
    add_across_warp(findings, rows);
    if (repeated) findings[1] = 1;
    if (moved && findings[2] == 0) findings[2] = 1;
  }
};

constexpr i32 NOT_CHAINED = -2;

// The row that the Placers left in a slot will be the last of its chain.
__device__ __forceinline__ void end_chain(const i32* heads, i32* chain, i32 slot, i32 row) {
  chain[row] = heads[slot] == row ? -1 : NOT_CHAINED;
}

__device__ __forceinline__ void join_chain(i32* heads, i32* chain, i32 slot, i32 row) {
  if (chain[row] == NOT_CHAINED) chain[row] = atomicExch(heads + slot, row);
}

// The Bloom filter sets three bits of one word, so that a test costs one load.
__device__ __forceinline__ u32 filter_bits(u64 hash) {
  return 1u << (hash & 31) | 1u << (hash >> 5 & 31) | 1u << (hash >> 10 & 31);
}

__device__ __forceinline__ void add_to_filter(u32* filter, u32 words, u64 hash) {
  atomicOr(filter + hashed_slot(hash, words), filter_bits(hash));
}

__device__ __forceinline__ bool filter_may_have(const u32* filter, u32 words, u64 hash) {
  return (~__ldg(filter + hashed_slot(hash, words)) & filter_bits(hash)) == 0;
}
