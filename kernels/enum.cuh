// Between an ENUM's values and its labels. Those come as words: their number n, n + 1 offsets, and the n values in the order
// of their labels' bytes. The text follows.
#pragma once
#include "scalar.cuh"

__device__ inline Str label_at(i32 value, const i64* labels) {
  const i64 count = labels[0], *offsets = labels + 1;
  if (value < 0 || value >= count) return {};
  return {(const u8*)(offsets + 2 * count + 1) + offsets[value], (i32)(offsets[value + 1] - offsets[value])};
}

__device__ inline i32 find_label(Str s, const i64* labels, bool& failed) {
  const i64* sorted = labels + labels[0] + 2;
  for (i32 low = 0, high = (i32)labels[0]; low < high;) {
    const i32 middle = (low + high) / 2;
    const Str label = label_at((i32)sorted[middle], labels);
    i32 order = 0;
    for (i32 i = 0; order == 0 && i < s.length && i < label.length; i++) order = s.bytes[i] - label.bytes[i];
    if (order == 0) order = s.length - label.length;
    if (order == 0) return (i32)sorted[middle];
    if (order < 0) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  failed = true;
  return 0;
}
