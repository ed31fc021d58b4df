// Functions that read all of a list: that many of a column's elements, from the first.
#pragma once
#include "column_view.cuh"
#include "scratch.cuh"
#include "string_compare.cuh"

__device__ inline bool holds(const ColumnView& column, i32 at, i32 x) { return column.integer(at) == x; }
__device__ inline bool holds(const ColumnView& column, i32 at, i64 x) { return column.integer(at) == x; }
__device__ inline bool holds(const ColumnView& column, i32 at, i128 x) { return column.wide(at) == x; }
__device__ inline bool holds(const ColumnView& column, i32 at, Str x) { return equal_strings(column.text(at), x); }

template <class T>
__device__ inline bool holds(const ColumnView& column, i32 at, T x) { return order_key(column.fixed<T>(at)) == order_key(x); }

// From 1, or 0.
template <class T>
__device__ inline i64 list_position(const ColumnView& elements, i64 first, i64 count, T wanted, bool wants_null) {
  ROLLED for (i32 i = 0; i < count; i++) {
    const i32 at = elements.unless_null((i32)first + i);
    if (at < 0 ? wants_null : !wants_null && holds(elements, at, wanted)) return i + 1;
  }
  return 0;
}

// NULL elements are left out, and a list of nothing else gives NULL.
__device__ inline Str list_join(Scratch& scratch, const ColumnView& elements, i64 first, i64 count, Str separator, bool& null) {
  i64 present = 0, length = 0;
  ROLLED for (i32 i = 0; i < count; i++) {
    const i32 at = elements.unless_null((i32)first + i);
    if (at >= 0) length += elements.text(at).length + (present++ > 0 ? separator.length : 0);
  }
  null = count > 0 && present == 0;
  u8* const out = scratch.allocate(length);
  if (!out) return {};
  u8* end = out;
  ROLLED for (i32 i = 0, joined = 0; i < count; i++) {
    const i32 at = elements.unless_null((i32)first + i);
    if (at >= 0) end = copy_string(copy_string(end, joined++ > 0 ? separator : Str{}), elements.text(at));
  }
  return {out, (i32)length};
}
