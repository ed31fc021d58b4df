// Sort keys as a list of fields, each an unsigned code with direction, NULL order and float order
// folded in, or a string. The list arrives as data, so the kernels compile once for all queries.
#pragma once
#include "results.cuh"
#include "string_compare.cuh"

enum FieldKind { NULL_FLAG, INTEGER, WIDE_LOW, WIDE_HIGH, FLOAT32, FLOAT64, INTERVAL_LOW, INTERVAL_HIGH, TEXT };

struct Field {
  i64 kind;
  const void* values;
  i64 width;
  const u8* validity;  // null where no row is NULL
  i64 validity_offset;
  u64 flip, addend, null_code;
  const u8* text;  // TEXT: the column's bytes, or its dictionary's if values holds codes
  const i64* offsets;

  __device__ __forceinline__ bool is_null(i32 row) const { return validity && !bit(validity, validity_offset + row); }

  __device__ __forceinline__ Str string(i32 row) const {
    if (is_null(row)) return Str{};
    return string_at(text, offsets, values ? load_integer(values, (int)width, row) : row);
  }

  // The codes of several rows. Each case is a loop of its own, so that its loads are in flight together.
  template <int COUNT>
  __device__ __forceinline__ void codes(const i32 (&rows)[COUNT], u64 (&out)[COUNT]) const {
    const auto each = [&](auto raw) {
#pragma unroll
      for (int i = 0; i < COUNT; i++) out[i] = (u64)raw(rows[i]);
    };
    switch (kind == INTEGER ? -width : kind) {
      case -1: each([&](i32 row) { return (i64)((const i8*)values)[row]; }); break;
      case -2: each([&](i32 row) { return (i64)((const i16*)values)[row]; }); break;
      case -4: each([&](i32 row) { return (i64)((const i32*)values)[row]; }); break;
      case -8: each([&](i32 row) { return ((const i64*)values)[row]; }); break;
      case WIDE_LOW:
      case WIDE_HIGH: each([&](i32 row) { return ((const i64*)values)[2 * (i64)row + (kind == WIDE_HIGH)]; }); break;
      case FLOAT32: each([&](i32 row) { return (i64)order_key(((const f32*)values)[row]); }); break;
      case FLOAT64: each([&](i32 row) { return order_key(((const f64*)values)[row]); }); break;
      case INTERVAL_LOW: each([&](i32 row) { return (i64)order_key(((const Interval*)values)[row]); }); break;
      case INTERVAL_HIGH: each([&](i32 row) { return (i64)(order_key(((const Interval*)values)[row]) >> 64); }); break;
      default: each([](i32) { return 0; });
    }
#pragma unroll
    for (int i = 0; i < COUNT; i++) out[i] = is_null(rows[i]) ? null_code : (out[i] ^ flip) + addend;
  }

  // The codes of 8 consecutive rows, with wide loads where the column allows. Rows past the last repeat it.
  __device__ __forceinline__ void codes_from(i64 first, i64 count, u64 (&out)[8]) const {
    if (kind != INTEGER || width < 4 || first + 8 > count || ((u64)values + first * width) % 16 != 0) {
      i32 rows[8];
#pragma unroll
      for (int i = 0; i < 8; i++) rows[i] = (i32)min(first + i, count - 1);
      return codes(rows, out);
    }
    const auto each = [&](auto zero) {
      constexpr int PER_LOAD = 16 / sizeof(zero);
      using Piece = Pack<decltype(zero), PER_LOAD>;
#pragma unroll
      for (int i = 0; i < 8; i += PER_LOAD) {
        const Piece piece = *(const Piece*)((const decltype(zero)*)values + first + i);
#pragma unroll
        for (int j = 0; j < PER_LOAD; j++) out[i + j] = (u64)(i64)piece.at[j];
      }
    };
    width == 4 ? each(i32()) : each(i64());
    u32 valid = 0xff;
    if (validity) {
      const i64 at = validity_offset + first;
      valid = (validity[at / 8] | validity[(at + 7) / 8] << 8) >> at % 8;
    }
#pragma unroll
    for (int i = 0; i < 8; i++) out[i] = valid >> i & 1 ? (out[i] ^ flip) + addend : null_code;
  }

  // Negative, zero or positive as row a sorts before, with or after row b.
  __device__ int compare(i32 a, i32 b) const {
    if (kind == TEXT) return flip ? compare_strings(string(b), string(a)) : compare_strings(string(a), string(b));
    const i32 rows[2] = {a, b};
    u64 both[2];
    codes(rows, both);
    return both[0] < both[1] ? -1 : both[0] != both[1];
  }
};

struct Fields {
  const Field* first;
  i64 count;

  __device__ __noinline__ int compare(i32 a, i32 b) const {
    for (int i = 0; i < count; i++) {
      if (const int order = first[i].compare(a, b)) return order;
    }
    return 0;
  }
};

// An entry of a list of rows, which is null for 0, 1, 2 and so on.
__device__ __forceinline__ i32 listed(const i32* list, i64 index) { return list ? list[index] : (i32)index; }
