// A merge sort for up to some thousands of rows. It needs three launches at most and no waits,
// where the radix sort needs a dozen or more, and it compiles in a fraction of the time.
#include "collective.cuh"
#include "sort_keys.cuh"

struct MergeParams {
  Fields keys;
  const i32* rows;  // null for 0, 1, 2 and so on
  i64 count, run_length;
  i32* merged;
};

// Merges each 32 sorted runs into one. A warp places a row: each lane searches one run for the rows
// that come before it. Ties go to the earlier run, so the merge is stable.
extern "C" __global__ void merge_runs(MergeParams p) {
  const i32 count = (i32)p.count, run_length = (i32)p.run_length;
  for (i32 at = (i32)(global_thread() / warp_size); at < count; at += (i32)(grid_threads() / warp_size)) {
    const i32 row = listed(p.rows, at), first = at - at % (warp_size * run_length);
    const i32 start = min(first + lane_id() * run_length, count);
    i32 low = start, high = min(start + run_length, count);
    if (low <= at && at < high) low = high = at;
    while (low < high) {
      const i32 middle = (low + high) / 2;
      if (p.keys.compare(listed(p.rows, middle), row) < (middle < at)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    const i32 before = warp_reduce(low - start, Plus());
    if (lane_id() == 0) p.merged[first + before] = row;
  }
}
