// Single-pass prefix sums across blocks, by Merrill and Garland's decoupled look-back.
#pragma once
#include "collective.cuh"

// The next tile, for the whole block, from a counter that starts at zero. Tiles are thus started in
// order, and a block only ever waits for one that is running.
__device__ __forceinline__ i64 take_tile(u64* ticket) {
  return block_broadcast(threadIdx.x == 0 ? (i64)atomicAdd(ticket, 1ull) : 0);
}

// A tile's state is a sum below 2^62 and these flags in one word, so that it needs no fence.
constexpr u64 sum_of_tile = 1ull << 62;
constexpr u64 sum_through_tile = 1ull << 63;

// There is one state a tile, which starts at zero.
__device__ __forceinline__ void publish_sum(u64* states, i64 tile, u64 sum) {
  if (threadIdx.x == 0) store_volatile(states + tile, sum | sum_of_tile);
}

// Gives the whole block the sum of all earlier tiles, once it has published its own.
__device__ __forceinline__ u64 look_back(u64* states, i64 tile, u64 sum) {
  u64 before = 0;
  if (warp_id() == 0) {
    u32 complete = 0;
    for (i64 earlier = tile - 1 - lane_id(); !complete; earlier -= warp_size) {
      u64 state;
      do {
        state = earlier >= 0 ? load_volatile(states + earlier) : sum_through_tile;
      } while (__any_sync(full_warp, state == 0));
      complete = __ballot_sync(full_warp, state >= sum_through_tile);
      bool counted = !(complete & lanes_below());
      before += warp_reduce(counted ? state % sum_of_tile : 0, Plus());
    }
    if (lane_id() == 0) store_volatile(states + tile, (before + sum) | sum_through_tile);
  }
  return block_broadcast(before);
}

__device__ __forceinline__ u64 sum_before_tile(u64* states, i64 tile, u64 sum) {
  publish_sum(states, tile, sum);
  return look_back(states, tile, sum);
}
