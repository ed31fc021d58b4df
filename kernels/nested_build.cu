// The steps of building lists that are not projections or gathers.
#include "column_view.cuh"

struct InterleaveParams {
  i64 rows, size;
  i64* offsets;  // zeroed
  i32* positions;
};

// Lays out each row's list of size elements, to be gathered from size columns that lie end to end.
extern "C" __global__ void __launch_bounds__(256) interleave_elements(InterleaveParams p) {
  for (i64 row = global_thread(); row < p.rows; row += grid_threads()) {
    p.offsets[row + 1] = (row + 1) * p.size;
    for (i64 i = 0; i < p.size; i++) p.positions[row * p.size + i] = (i32)(i * p.rows + row);
  }
}

struct ChooseBranchesParams {
  i64 rows;
  ColumnView starts;  // of each row's branch, among columns that lie end to end
  i32* positions;
};

extern "C" __global__ void __launch_bounds__(256) choose_branches(ChooseBranchesParams p) {
  for (i64 row = global_thread(); row < p.rows; row += grid_threads()) {
    const i32 at = p.starts.locate(row);
    p.positions[row] = at < 0 || p.starts.has_failed(row) ? -1 : (i32)(p.starts.integer(at) + row);
  }
}

struct FlagListsParams {
  i64 rows;
  ColumnView lists;
  const u8* failed_elements;
  u8* failed;
};

// A list fails if any of its elements has.
extern "C" __global__ void __launch_bounds__(256) flag_lists(FlagListsParams p) {
  for (i64 row = global_thread(); row < p.rows; row += grid_threads()) {
    bool failed = p.lists.has_failed(row);
    if (const i32 at = p.lists.locate(row); at >= 0) {
      for (i64 i = p.lists.offsets[at]; i < p.lists.offsets[at + 1] && !failed; i++) failed = p.failed_elements[i];
    }
    p.failed[row] = failed;
  }
}
