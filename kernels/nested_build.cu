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

struct SliceListsParams {
  i64 rows;
  ColumnView lists, firsts, lasts;  // both count from 1, or from the end if negative
  i64* bounds;                      // two for each row: where its slice starts and ends among the elements
  i32* picks;                       // the place of the first of those, or -1 for NULL
};

extern "C" __global__ void __launch_bounds__(256) slice_lists(SliceListsParams p) {
  for (i64 row = global_thread(); row < p.rows; row += grid_threads()) {
    const i32 at = p.lists.locate(row), first_at = p.firsts.locate(row), last_at = p.lasts.locate(row);
    const i64 start = at < 0 ? 0 : p.lists.offsets[at], size = at < 0 ? 0 : p.lists.offsets[at + 1] - start;
    const auto from_start = [=](i64 position) { return position < 0 ? position + size + 1 : position; };
    const i64 first = min(max(from_start(p.firsts.integer(first_at)), 1LL) - 1, size);
    p.bounds[2 * row] = start + first;
    p.bounds[2 * row + 1] = start + min(max(from_start(p.lasts.integer(last_at)), first), size);
    p.picks[row] = at < 0 || first_at < 0 || last_at < 0 ? -1 : (i32)(2 * row);
  }
}
