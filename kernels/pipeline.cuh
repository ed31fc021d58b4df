// The frame of a fused pipeline kernel: how rows are dealt to threads, loaded and selected.
#pragma once
#include "base.cuh"

// Deals tiles of consecutive rows to blocks. All of a block's threads make the same number of rounds.
template <int ROWS_PER_THREAD>
struct Tiles {
  i64 start;

  __device__ __forceinline__ explicit Tiles(i64 first) : start(first + (i64)blockIdx.x * blockDim.x * ROWS_PER_THREAD) {}

  __device__ __forceinline__ i64 stride() const { return (i64)gridDim.x * blockDim.x * ROWS_PER_THREAD; }
  __device__ __forceinline__ bool within(i32 rows) const { return start < rows; }
  __device__ __forceinline__ bool is_last(i32 rows) const { return start + stride() >= rows; }
  __device__ __forceinline__ void advance() { start += stride(); }

  // A batch stops a tile short of 2^31 rows, so this cannot wrap.
  __device__ __forceinline__ i32 base() const { return (i32)start + (i32)threadIdx.x * ROWS_PER_THREAD; }
};

template <class T>
__device__ __forceinline__ T from_words(const u32* words, int item) {
  if constexpr (sizeof(T) == 8) {
    return (T)(words[2 * item] | (u64)words[2 * item + 1] << 32);
  } else {
    return (T)(words[item * sizeof(T) / 4] >> (item * sizeof(T) % 4 * 8));
  }
}

template <>
__device__ __forceinline__ f32 from_words<f32>(const u32* words, int item) {
  return __uint_as_float(words[item]);
}

template <>
__device__ __forceinline__ f64 from_words<f64>(const u32* words, int item) {
  return __longlong_as_double(from_words<i64>(words, item));
}

// A thread's consecutive values of one column. They stay packed, to spare registers.
template <class T, int COUNT>
struct Wide {
  static constexpr int BYTES = sizeof(T) * COUNT;
  static constexpr int WORDS = (BYTES + 3) / 4;
  u32 words[WORDS];

  __device__ __forceinline__ void load(const T* values) {
    if constexpr (BYTES >= 16) {
#pragma unroll
      for (int i = 0; i < BYTES / 16; i++) {
        const uint4 piece = __ldg((const uint4*)values + i);
        words[4 * i] = piece.x;
        words[4 * i + 1] = piece.y;
        words[4 * i + 2] = piece.z;
        words[4 * i + 3] = piece.w;
      }
    } else if constexpr (BYTES == 8) {
      const uint2 piece = __ldg((const uint2*)values);
      words[0] = piece.x;
      words[1] = piece.y;
    } else if constexpr (BYTES == 4) {
      words[0] = __ldg((const u32*)values);
    } else {
      words[0] = __ldg((const u16*)values);
    }
  }

  // For the end of a column, past which nothing may be read. The last of the count values is repeated,
  // so that testing the rest is as safe as testing it.
  __device__ __forceinline__ void load_first(const T* values, i32 count) {
    constexpr int UNIT = sizeof(T) < 4 ? sizeof(T) : 4;
#pragma unroll
    for (int i = 0; i < WORDS; i++) words[i] = 0;
    if (count <= 0) return;
#pragma unroll
    for (int byte = 0; byte < BYTES; byte += UNIT) {
      const u8* at = (const u8*)(values + min(byte / (int)sizeof(T), count - 1)) + byte % sizeof(T);
      const u32 unit = UNIT == 4 ? *(const u32*)at : UNIT == 2 ? *(const u16*)at : *at;
      words[byte / 4] |= unit << (byte % 4 * 8);
    }
  }

  __device__ __forceinline__ T at(int item) const { return from_words<T>(words, item); }
};

// A bit for each of the 8 rows from base on that exists. The first must.
__device__ __forceinline__ u32 existing_from(i32 base, i32 rows) { return 0xffu >> (8 - min(rows - base, 8)); }

// The validity bits of a thread's rows, which never straddle a byte. Rows past the end are NULL.
__device__ __forceinline__ u32 validity_from(const u8* validity, i32 base, i32 rows) {
  return base < rows ? (u32)__ldg(validity + (base >> 3)) >> (base & 7) & existing_from(base, rows) : 0;
}

// A warp's rows that passed the first tests. They wait here until they fill the warp, so that the
// costly rest of a pipeline runs with no idle lanes. All lanes call every method together.
template <int ROWS_PER_THREAD>
struct RowQueue {
  static constexpr int capacity = 32 * (ROWS_PER_THREAD + 1);
  i32* rows;
  int size = 0;

  __device__ __forceinline__ explicit RowQueue(i32* storage) : rows(storage + warp_id() * capacity) {}

  __device__ __forceinline__ void push(i32 base, u32 survivors) {
    if (!__any_sync(full_warp, survivors != 0)) return;
    const int lane = lane_id();
    int end = __popc(survivors);
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2) {
      const int before = __shfl_up_sync(full_warp, end, distance);
      if (lane >= distance) end += before;
    }
    int place = size + end - __popc(survivors);
    size += __shfl_sync(full_warp, end, 31);
    __syncwarp();  // Orders the last pop's reads before these writes.
    for (; survivors != 0; survivors &= survivors - 1) rows[place++] = base + __ffs(survivors) - 1;
  }

  __device__ __forceinline__ bool ready(bool draining) const { return size >= (draining ? 1 : 32); }

  // This lane's row, or -1.
  __device__ __forceinline__ i32 pop() {
    __syncwarp();  // Orders push's writes before this read, and gathers the lanes after the last row.
    const int place = size - 32 + lane_id();
    size = size > 32 ? size - 32 : 0;
    return place >= 0 ? rows[place] : -1;
  }
};

__device__ __forceinline__ void set_bit_atomically(u32* bitmap, i32 position) {
  atomicOr(bitmap + (position >> 5), 1u << (position & 31));
}

// Stores each thread's bits of a selection. All lanes call it together.
template <int ROWS_PER_THREAD>
__device__ __forceinline__ void store_kept(u32* bitmap, i32 base, i32 rows, u32 kept) {
  if constexpr (ROWS_PER_THREAD == 1) {
    kept = __ballot_sync(full_warp, kept != 0);
    if (base % 32 == 0 && base < rows) bitmap[base / 32] = kept;
  } else {
    kept <<= base % 8;
#pragma unroll
    for (int distance = 1; distance * ROWS_PER_THREAD < 8; distance *= 2) {
      kept |= __shfl_xor_sync(full_warp, kept, distance);
    }
    if (base % 8 == 0 && base < rows) ((u8*)bitmap)[base / 8] = (u8)kept;
  }
}

// The next place in a list. Lanes that arrive together share one atomic.
__device__ __forceinline__ i64 claim_place(u64* counter) {
  const u32 together = __activemask();
  const int lane = lane_id();
  const int leader = __ffs(together) - 1;
  u64 first = 0;
  if (lane == leader) first = atomicAdd(counter, (u64)__popc(together));
  return __shfl_sync(together, first, leader) + __popc(together & lanes_below());
}

// Adds every lane's amount to a total. All lanes call it together.
__device__ __forceinline__ void add_across_warp(u64* total, u64 amount) {
#pragma unroll
  for (int distance = 16; distance > 0; distance /= 2) amount += __shfl_xor_sync(full_warp, amount, distance);
  if (lane_id() == 0 && amount != 0) atomicAdd(total, amount);
}
