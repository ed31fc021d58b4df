// Comparing and hashing the values of ColumnViews, exactly as generated code does for a known type.
#pragma once
#include "column_view.cuh"
#include "keys.cuh"
#include "string_compare.cuh"
#include "value_hash.cuh"

// For anything but a string.
__device__ inline i128 order_key_at(const ColumnView& column, i32 at) {
  switch (column.held) {
    case AS_F32: return order_key(column.fixed<f32>(at));
    case AS_F64: return order_key(column.fixed<f64>(at));
    case AS_INTERVAL: return order_key(column.fixed<Interval>(at));
    default: return column.wide(at);
  }
}

__device__ inline u64 hash_at(const ColumnView& column, i32 at) {
  if (at < 0) return NULL_KEY_HASH;
  return column.held == AS_TEXT ? hash_value(column.text(at)) : hash_value(order_key_at(column, at));
}

// Whether two values are equal, or both NULL.
__device__ inline bool same_at(const ColumnView& a, i32 a_at, const ColumnView& b, i32 b_at) {
  if (a_at < 0 || b_at < 0) return a_at == b_at;
  return a.held == AS_TEXT ? equal_strings(a.text(a_at), b.text(b_at)) : order_key_at(a, a_at) == order_key_at(b, b_at);
}

__device__ inline bool less_at(const ColumnView& column, i32 a, i32 b) {
  return column.held == AS_TEXT ? compare_strings(column.text(a), column.text(b)) < 0 : order_key_at(column, a) < order_key_at(column, b);
}
