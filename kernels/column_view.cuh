// How the ready kernels read and write a column. They are compiled before any query is known, so its width,
// its encoding and whether it has NULLs are all tested at run time.
#pragma once
#include "results.cuh"
#include "unaligned.cuh"
#include "words.cuh"

// What a column's type is in registers, however narrowly it is stored.
enum HeldKind : i64 { AS_I64, AS_I128, AS_F32, AS_F64, AS_INTERVAL, AS_TEXT, AS_NESTED };

// A position in some vector for each row of a step.
struct RowList {
  const i32* positions;  // counted from first; null where they are 0, stride, 2 * stride, ...
  i64 first, stride;

  __device__ __forceinline__ i32 at(i64 row) const { return (i32)first + (positions ? positions[row] : (i32)row * (i32)stride); }
};

// Values are read by position, and position -1 stands for NULL.
struct ColumnView {
  RowList rows;
  i64 length;  // positions from here on are NULL too
  ValidityBits validity;
  HeldKind held;
  const u8* values;
  i64 width;  // of a value or a dictionary code; 0 for plain strings, lists and structs
  const u8* bytes;
  const i64* offsets;  // of the strings, the dictionary's entries or the lists
  const u8* failed;    // a flag for each row whose evaluation failed, or null

  __device__ __forceinline__ i32 unless_null(i32 at) const { return (u32)at < (u32)length && validity.holds(at) ? at : -1; }
  __device__ __forceinline__ i32 locate(i64 row) const { return unless_null(rows.at(row)); }
  __device__ __forceinline__ bool has_failed(i64 row) const { return failed && failed[row]; }

  template <class T>
  __device__ __forceinline__ T fixed(i32 at) const { return at < 0 ? T{} : ((const T*)values)[at]; }

  // An integer or a code; of a 128-bit one, the low half.
  __device__ __forceinline__ i64 integer(i32 at) const {
    if (at < 0) return 0;
    const u8* address = values + (i64)at * (i32)width;
    if ((i32)width >= 8) return *(const i64*)address;
    return (i32)width == 4 ? *(const i32*)address : (i32)width == 2 ? *(const i16*)address : *(const i8*)address;
  }

  __device__ __forceinline__ i128 wide(i32 at) const { return width == 16 ? fixed<i128>(at) : integer(at); }
  __device__ __forceinline__ f64 real(i32 at) const { return held == AS_F32 ? fixed<f32>(at) : fixed<f64>(at); }
  __device__ __forceinline__ Str text(i32 at) const { return at < 0 ? Str{} : string_at(bytes, offsets, width ? integer(at) : at); }
};

// Where a step's results go. Whatever is not wanted is null.
struct ColumnOut {
  u8* values;
  i64 width;
  const i64* offsets;  // strings are written here once they have been measured; until then, values takes their lengths
  u32 *validity, *truths;
  u8* failed;

  __device__ __forceinline__ void store(i64 row, i32 x) const { store(row, (i128)x); }
  __device__ __forceinline__ void store(i64 row, i64 x) const { store(row, (i128)x); }
  __device__ __forceinline__ void store(i64 row, f32 x) const { ((f32*)values)[row] = x; }
  __device__ __forceinline__ void store(i64 row, f64 x) const { ((f64*)values)[row] = x; }
  __device__ __forceinline__ void store(i64 row, Interval x) const { ((Interval*)values)[row] = x; }
  __device__ __forceinline__ void store(i64 row, i128 x) const {
    if (values) store_integer_as(values, (i32)width, row, x);
  }
  __device__ __forceinline__ void store(i64 row, Str x) const {
    if (offsets) copy_string(values + offsets[row], x);
    else ((i32*)values)[row] = x.length;
  }

  // All lanes call it together, for slots up to the end of the bitmaps. Live says that the slot is a row.
  __device__ __forceinline__ void mark(i64 slot, bool live, bool null, bool truth, bool has_failed) const {
    if (validity) store_lane_bits(validity, slot, live && !null);
    if (truths) store_lane_bits(truths, slot, live && !null && truth);
    if (failed && live) failed[slot] = has_failed;
  }
};
