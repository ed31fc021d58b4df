// Top-N selects before it sorts: a pivot from a sorted sample turns most rows away.
#include "keys.cuh"
#include "sort_keys.cuh"

struct SampleParams {
  const i32* rows;  // null for all
  i64 count, size;
  i32* sample;
};

// Takes one row from each equal stretch, at an offset that no period in the data can follow.
extern "C" __global__ void sample_rows(SampleParams p) {
  const u32 stretch = (u32)(p.count / p.size);
  for (i64 i = global_thread(); i < p.size; i += grid_threads()) {
    const i64 index = i * p.count / p.size + hashed_slot(mix_key(1, i), stretch);
    p.sample[i] = listed(p.rows, index);
  }
}

struct PivotParams {
  Fields keys;
  const i32* rows;
  i64 count;
  const i32* pivot;
  u32* kept;
};

// Marks the rows that sort no later than the pivot. The first field alone decides for most.
extern "C" __global__ void mark_up_to_pivot(PivotParams p) {
  constexpr int ITEMS = 8;
  const Field first = *p.keys.first;
  const i32 pivot[1] = {*p.pivot};
  u64 pivot_code[1];
  first.codes(pivot, pivot_code);
  const i64 end = whole_words(p.count);
  for (i64 start = (global_thread() - lane_id()) * ITEMS + lane_id(); start < end; start += grid_threads() * ITEMS) {
    i32 rows[ITEMS];
    u64 codes[ITEMS];
#pragma unroll
    for (int item = 0; item < ITEMS; item++) {
      const i32 index = min((i32)start + item * warp_size, (i32)p.count - 1);
      rows[item] = listed(p.rows, index);
    }
    first.codes(rows, codes);
#pragma unroll
    for (int item = 0; item < ITEMS; item++) {
      const i64 at = start + item * warp_size;
      if (at >= end) break;
      bool kept = codes[item] < pivot_code[0];
      if (codes[item] == pivot_code[0] || first.kind == TEXT) kept = p.keys.compare(rows[item], pivot[0]) < (rows[item] <= pivot[0]);
      store_lane_bits(p.kept, at, kept && at < p.count);
    }
  }
}
