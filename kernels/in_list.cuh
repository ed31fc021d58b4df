// IN over lists of constants that are too long to compare one by one.
#pragma once
#include "arithmetic.cuh"
#include "string_compare.cuh"

// The bitmap has a bit for each of size integers, from least.
template <class T> __device__ inline bool in_bitmap(T x, T least, u32 size, const u32* bitmap) {
  const auto position = as_unsigned(wrapping_subtract(x, least));
  return position < size && bitmap[(u32)position / 32] >> (u32)position % 32 & 1;
}

template <class T> __device__ inline T search_key(T x) { return x; }
__device__ inline i32 search_key(float x) { return order_key(x); }
__device__ inline i64 search_key(double x) { return order_key(x); }
__device__ inline i128 search_key(Interval x) { return order_key(x); }

// Every thread takes the same number of steps.
template <class T> __device__ inline bool in_sorted(T x, const T* sorted, i32 count) {
  const auto key = search_key(x);
  for (; count > 1; count -= count / 2) {
    if (search_key(sorted[count / 2]) <= key) sorted += count / 2;
  }
  return search_key(*sorted) == key;
}

__device__ inline bool in_sorted_strings(Str s, const u8* bytes, const i64* offsets, i32 count) {
  for (; count > 1; count -= count / 2) {
    if (compare_strings(string_at(bytes, offsets, count / 2), s) <= 0) offsets += count / 2;
  }
  return equal_strings(string_at(bytes, offsets, 0), s);
}
