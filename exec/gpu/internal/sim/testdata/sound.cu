#include "lookback.cuh"

struct Params {
  i64* out;
  u64* state;
};

#define KERNEL(name) extern "C" __global__ void name(Params p)

extern "C" __global__ void __launch_bounds__(2 * (warp_size + 16)) own_shared_memory(Params p) {
  __shared__ int fixed[96];
  int* sized = dynamic_shared<int>();
  fixed[threadIdx.x] = 1000 * blockIdx.x + threadIdx.x;
  sized[threadIdx.x] = blockIdx.x + threadIdx.x;
  __syncthreads();  // both arrays are written before they are read
  int mirror = blockDim.x - 1 - threadIdx.x;
  p.out[global_thread()] = fixed[mirror] + sized[mirror];
}

KERNEL(scan_in_block) {
  i64 total;
  i64 before = block_exclusive_scan((i64)threadIdx.x, Plus(), 0ll, total);
  p.out[global_thread()] = before + 1000000 * total;
}

struct Run {
  i16 first, last, broken;
};

KERNEL(reduce_in_order) {
  Run own = {(i16)threadIdx.x, (i16)threadIdx.x, 0};
  Run all = block_reduce(own, [](Run a, Run b) { return Run{a.first, b.last, i16(a.broken | b.broken | (a.last + 1 != b.first))}; });
  p.out[global_thread()] = all.broken ? -1 : all.last - all.first;
}

KERNEL(scan_across_tiles) {
  i64 tile = take_tile(p.state);
  p.out[tile * blockDim.x + threadIdx.x] = sum_before_tile(p.state + 1, tile, tile + 1);
}

KERNEL(vote_after_exits) {
  if (threadIdx.x % 2) return;
  p.out[global_thread()] = __ballot_sync(full_warp, threadIdx.x % 4 == 0);
}

KERNEL(match_in_halves) {
  p.out[global_thread()] = __match_any_sync(0xffffu << (lane_id() & 16), threadIdx.x % 4);
}

KERNEL(shuffle_in_groups) {
  double third = __shfl_sync(full_warp, (double)threadIdx.x, 2, 8);
  p.out[global_thread()] = 1000 * third + __shfl_down_sync(full_warp, threadIdx.x, 3, 8);
}

KERNEL(count_by_lock) {
  if (lane_id() != 0) return;
  while (atomicCAS(p.state, 0ull, 1ull) != 0) __nanosleep(20);
  __threadfence();
  store_volatile(p.out, load_volatile(p.out) + 1);
  __threadfence();
  atomicExch(p.state, 0ull);
}

KERNEL(count_by_leader) {
  if (threadIdx.x % 3) return;
  u32 active = __activemask();
  if (!(active & lanes_below())) atomicAdd((u64*)p.out, (u64)__popc(active));
}

KERNEL(count_at_barrier) { p.out[global_thread()] = __syncthreads_count(threadIdx.x % 3 == 0); }

KERNEL(take_tickets) { p.out[global_thread()] = atomicAdd(p.state, 1ull); }
