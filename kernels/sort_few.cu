// Sorting a few rows in one launch. It is a unit of its own, since most sorts need nothing else compiled.
#include "collective.cuh"
#include "sort_keys.cuh"

struct FewParams {
  Fields keys;
  const i32* rows;
  i64 count;
  i32* order;
};

// A warp counts the rows that come before each.
extern "C" __global__ void sort_few_rows(FewParams p) {
  for (i64 at = global_thread() / warp_size; at < p.count; at += grid_threads() / warp_size) {
    const i32 row = listed(p.rows, at);
    int rank = 0;
    for (i64 other = lane_id(); other < p.count; other += warp_size) {
      if (other != at) rank += p.keys.compare(listed(p.rows, other), row) < (other < at);
    }
    rank = warp_reduce(rank, Plus());
    if (lane_id() == 0) p.order[rank] = row;
  }
}
