// Writing results whose width is known only at run time.
#pragma once
#include "scalar.cuh"

// Stores one bit a lane, for 32 neighbouring positions. All lanes call it together.
__device__ __forceinline__ u32 store_lane_bits(u32* bitmap, i64 position, bool set) {
  const u32 word = __ballot_sync(full_warp, set);
  if (lane_id() == 0) bitmap[position / 32] = word;
  return word;
}

// The positions that a bitmap of that many has room for.
__device__ __forceinline__ i64 whole_words(i64 count) { return (count + 63) / 64 * 64; }

__device__ __forceinline__ void store_integer_as(void* values, i64 width, i64 position, i128 value) {
  switch (width) {
    case 1: ((i8*)values)[position] = (i8)value; break;
    case 2: ((i16*)values)[position] = (i16)value; break;
    case 4: ((i32*)values)[position] = (i32)value; break;
    case 8: ((i64*)values)[position] = (i64)value; break;
    default: ((i128*)values)[position] = value;
  }
}

__device__ __forceinline__ void store_float_as(void* values, i64 width, i64 position, f64 value) {
  if (width == 4) ((f32*)values)[position] = (f32)value;
  else ((f64*)values)[position] = value;
}

// These undo order_key.
__device__ __forceinline__ f64 double_of_key(i64 key) { return __longlong_as_double(key ^ (i64)((u64)(key >> 63) >> 1)); }
__device__ __forceinline__ f32 float_of_key(i32 key) { return __int_as_float(key ^ (i32)((u32)(key >> 31) >> 1)); }
