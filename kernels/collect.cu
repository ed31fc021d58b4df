// The aggregates list and string_agg, over rows that are sorted by group. The rows that a call keeps are its elements.
#include "column_view.cuh"

struct KeptRowsParams {
  i64 rows;
  ColumnView values, filter;  // in sorted order; a filter of no length keeps every row
  i64 keeps_null;
  u32* kept;  // 0 or 1
};

extern "C" __global__ void __launch_bounds__(256) mark_kept_rows(KeptRowsParams p) {
  for (i64 row = global_thread(); row < p.rows; row += grid_threads()) {
    p.kept[row] = (p.keeps_null || p.values.locate(row) >= 0) && (p.filter.length == 0 || p.filter.integer(p.filter.locate(row)));
  }
}

struct ListElementsParams {
  i64 rows;
  RowList order;
  const i64* kept_before;  // rows + 1
  i32* elements;           // the input row of each
};

extern "C" __global__ void __launch_bounds__(256) list_kept_rows(ListElementsParams p) {
  for (i64 row = global_thread(); row < p.rows; row += grid_threads()) {
    if (p.kept_before[row + 1] > p.kept_before[row]) p.elements[p.kept_before[row]] = p.order.at(row);
  }
}

struct GroupBoundsParams {
  i64 rows, groups;
  RowList starts;  // each group's first row
  const i64* kept_before;
  i64* offsets;   // groups + 1: each group's first element
  u32* validity;  // a group with no elements is NULL
};

extern "C" __global__ void __launch_bounds__(256) bound_groups(GroupBoundsParams p) {
  for (i64 group = global_thread(); group < whole_words(p.groups); group += grid_threads()) {
    bool filled = false;
    if (group < p.groups) {
      const i64 first = p.kept_before[p.starts.at(group)], end = p.kept_before[group + 1 < p.groups ? p.starts.at(group + 1) : p.rows];
      p.offsets[group] = first, filled = end > first;
      if (group + 1 == p.groups) p.offsets[p.groups] = end;
    }
    store_lane_bits(p.validity, group, filled);
  }
}

// Joined text is made of two pieces for each element: a separator, and the element.
struct JoinPiecesParams {
  i64 elements;
  ColumnView values;  // by element
  const u8* separator;
  i64 separator_length;
  u64* addresses;
  u32* lengths;
};

extern "C" __global__ void __launch_bounds__(256) list_pieces(JoinPiecesParams p) {
  for (i64 element = global_thread(); element < p.elements; element += grid_threads()) {
    const Str text = p.values.text(p.values.locate(element));
    p.addresses[2 * element] = (u64)p.separator, p.lengths[2 * element] = (u32)p.separator_length;
    p.addresses[2 * element + 1] = (u64)text.bytes, p.lengths[2 * element + 1] = text.length;
  }
}

struct JoinGroupsParams {
  i64 groups;
  i64* offsets;  // groups + 1
  u32* lengths;
  const i64* piece_offsets;
};

extern "C" __global__ void __launch_bounds__(256) drop_first_separators(JoinGroupsParams p) {
  for (i64 group = global_thread(); group < p.groups; group += grid_threads()) {
    if (p.offsets[group + 1] > p.offsets[group]) p.lengths[2 * p.offsets[group]] = 0;
  }
}

// Turns offsets of elements into offsets of bytes.
extern "C" __global__ void __launch_bounds__(256) bound_joined_text(JoinGroupsParams p) {
  for (i64 group = global_thread(); group <= p.groups; group += grid_threads()) p.offsets[group] = p.piece_offsets[2 * p.offsets[group]];
}
