// Shuffles, reductions and scans over a warp or a block, for any trivially copyable type.
//
// Every thread of the warp or block must make the call, and a block is whole warps. Operators must
// be associative but need not commute: their left operand always comes from the lower threads.
#pragma once
#include "base.cuh"

struct Plus {
  template <class T>
  __device__ __forceinline__ T operator()(T a, T b) const { return a + b; }
};

struct Least {
  template <class T>
  __device__ __forceinline__ T operator()(T a, T b) const { return b < a ? b : a; }
};

struct Greatest {
  template <class T>
  __device__ __forceinline__ T operator()(T a, T b) const { return a < b ? b : a; }
};

template <bool wide>
struct ShuffledWord { typedef u32 Type; };
template <>
struct ShuffledWord<true> { typedef u64 Type; };

template <class T, class Move>
__device__ __forceinline__ T shuffle_words(T value, Move move) {
  typedef typename ShuffledWord<sizeof(T) % 8 == 0>::Type Word;
  constexpr int count = (sizeof(T) + sizeof(Word) - 1) / sizeof(Word);
  Word words[count] = {};
  memcpy(words, &value, sizeof(T));
#pragma unroll
  for (int i = 0; i < count; i++) words[i] = move(words[i]);
  memcpy(&value, words, sizeof(T));
  return value;
}

template <class T>
__device__ __forceinline__ T shuffle(T value, int source_lane, u32 lanes = full_warp) {
  return shuffle_words(value, [=](auto word) { return __shfl_sync(lanes, word, source_lane); });
}

// A lane with no source, in this and the next, keeps its own value.
template <class T>
__device__ __forceinline__ T shuffle_up(T value, int distance, u32 lanes = full_warp) {
  return shuffle_words(value, [=](auto word) { return __shfl_up_sync(lanes, word, distance); });
}

template <class T>
__device__ __forceinline__ T shuffle_xor(T value, int flipped, u32 lanes = full_warp) {
  return shuffle_words(value, [=](auto word) { return __shfl_xor_sync(lanes, word, flipped); });
}

// Every lane gets the result.
template <class T, class Op>
__device__ __forceinline__ T warp_reduce(T value, Op op) {
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    T other = shuffle_xor(value, distance);
    bool upper = lane_id() & distance;
    value = op(upper ? other : value, upper ? value : other);
  }
  return value;
}

template <class T, class Op>
__device__ __forceinline__ T warp_inclusive_scan(T value, Op op) {
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    T before = shuffle_up(value, distance);
    if (lane_id() >= distance) value = op(before, value);
  }
  return value;
}

// Shared memory for one T a warp. It is bytes because __shared__ objects may have no constructor.
template <class T>
__device__ __forceinline__ T* warp_slots() {
  __shared__ __align__(16) u8 slots[warp_size * sizeof(T)];
  return (T*)slots;
}

// Every thread gets the result.
template <class T, class Op>
__device__ __forceinline__ T block_reduce(T value, Op op) {
  T* totals = warp_slots<T>();
  value = warp_reduce(value, op);
  if (lane_id() == 0) totals[warp_id()] = value;
  __syncthreads();  // the warps' totals are written before they are read
  value = totals[0];
  for (int warp = 1; warp < (int)blockDim.x / warp_size; warp++) value = op(value, totals[warp]);
  __syncthreads();  // they are read before the next call overwrites them
  return value;
}

// Combines the values of the threads before this one, and sets total to that of the whole block.
template <class T, class Op>
__device__ __forceinline__ T block_exclusive_scan(T value, Op op, T identity, T& total) {
  T* totals = warp_slots<T>();
  T inclusive = warp_inclusive_scan(value, op);
  T before_lane = shuffle_up(inclusive, 1);
  if (lane_id() == warp_size - 1) totals[warp_id()] = inclusive;
  __syncthreads();  // the warps' totals are written before they are read
  T before_warp = identity, running = identity;
  for (int warp = 0; warp < (int)blockDim.x / warp_size; warp++) {
    if (warp == warp_id()) before_warp = running;
    running = op(running, totals[warp]);
  }
  __syncthreads();  // they are read before the next call overwrites them
  total = running;
  return lane_id() == 0 ? before_warp : op(before_warp, before_lane);
}

// Every thread gets the value that thread 0 passed.
template <class T>
__device__ __forceinline__ T block_broadcast(T value) {
  T* slot = warp_slots<T>();
  if (threadIdx.x == 0) *slot = value;
  __syncthreads();  // the value is written before it is read
  value = *slot;
  __syncthreads();  // it is read before the next call overwrites it
  return value;
}
