// Lines the elements of several lists up, row by row.
#include "unaligned.cuh"

struct List {
  const i64* offsets;
  ValidityBits validity;

  __device__ __forceinline__ i64 length(i64 row) const { return validity.holds(row) ? offsets[row + 1] - offsets[row] : 0; }
};

struct LongestParams {
  List list;
  i64 rows;
  u32* longest;
};

extern "C" __global__ void raise_to_list_lengths(LongestParams p) {
  for (i64 row = global_thread(); row < p.rows; row += grid_threads()) {
    p.longest[row] = max(p.longest[row], (u32)p.list.length(row));
  }
}

struct ElementParams {
  List list;
  i64 count;
  const i32* parents;    // the input row of each output row
  const i64* first_out;  // the first output row of each input row
  i32* elements;         // -1 past the list's end
};

extern "C" __global__ void find_list_elements(ElementParams p) {
  for (i64 out = global_thread(); out < p.count; out += grid_threads()) {
    i32 row = p.parents[out];
    i64 index = out - p.first_out[row];
    p.elements[out] = index < p.list.length(row) ? p.list.offsets[row] + index : -1;
  }
}
