// The steps of building lists that are not projections or gathers.
#pragma once
#include "base.cuh"

// Lays out one row's list of size elements, to be gathered from size columns that lie end to end.
__device__ inline void interleave(i64 row, i64 rows, i64 size, i64* offsets, i32* positions) {
  offsets[row + 1] = (row + 1) * size;
  for (i64 i = 0; i < size; i++) positions[row * size + i] = (i32)(i * rows + row);
}

// Whether any element of the list between two offsets is flagged.
__device__ inline bool any_flagged(const i8* flags, const i64* offsets) {
  for (i64 i = offsets[0]; i < offsets[1]; i++) {
    if (flags[i]) return true;
  }
  return false;
}
