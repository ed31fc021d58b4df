// Writes a pipeline's surviving values densely and in order, in the same pass that selects them.
#pragma once
#include "lookback.cuh"
#include "pipeline.cuh"

// Tiles handed out by ticket, so that a block only ever waits for one that is running.
template <int ROWS_PER_THREAD>
struct TicketedTiles : Tiles<ROWS_PER_THREAD> {
  u64* ticket;
  i64 number;

  __device__ __forceinline__ explicit TicketedTiles(u64* ticket) : Tiles<ROWS_PER_THREAD>(0), ticket(ticket) { advance(); }

  __device__ __forceinline__ void advance() {
    number = take_tile(ticket);
    this->start = number * blockDim.x * ROWS_PER_THREAD;
  }
};

// Where a tile's survivors go. Every thread of the block calls every method.
template <int ROWS_PER_THREAD>
struct Compaction {
  u32 kept, before_thread, in_tile;
  u64 before_tile = 0;  // known after the first store
  u64* states;
  bool looked_back = false;
  i64 tile;

  __device__ __forceinline__ Compaction(u32 kept, u64* states, i64 tile) : kept(kept), states(states), tile(tile) {
    before_thread = block_exclusive_scan((u32)__popc(kept), Plus(), 0u, in_tile);
    publish_sum(states, tile, in_tile);
  }

  // The values go by way of shared memory, so that the stores coalesce. They are left zero, so that
  // no register holds them through the next tile's loads.
  template <class T>
  __device__ __forceinline__ void store(T* out, T (&values)[ROWS_PER_THREAD]) {
    T* staged = dynamic_shared<T>();
    u32 place = before_thread;
#pragma unroll
    for (int item = 0; item < ROWS_PER_THREAD; item++) {
      if (kept >> item & 1) staged[place++] = values[item];
      values[item] = 0;
    }
    // The first column is staged before the look back, which gives earlier tiles time to finish.
    if (!looked_back) {
      before_tile = look_back(states, tile, in_tile);  // Its barrier orders the staging before the stores too.
      looked_back = true;
    } else {
      __syncthreads();  // Orders the staging before the stores that read it.
    }
    for (u32 i = threadIdx.x; i < in_tile; i += blockDim.x) out[before_tile + i] = staged[i];
    __syncthreads();  // Orders those reads before the next column's staging.
  }
};
