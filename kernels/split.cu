// Splits strings into lists: one pass counts each row's parts, and a second says where they lie.
#include "column_view.cuh"
#include "string_slice.cuh"

struct SplitParams {
  i64 rows;
  ColumnView texts, separators;
  u32* counts;         // of each row's parts; null in the second pass
  const i64* offsets;  // their sums
  u64* addresses;      // of each part
  u32* lengths;
};

// An empty separator splits characters, and a NULL one nothing.
extern "C" __global__ void __launch_bounds__(256) split_strings(SplitParams p) {
  for (i64 row = global_thread(); row < p.rows; row += grid_threads()) {
    const i32 at = p.texts.locate(row), separator_at = p.separators.locate(row);
    Str rest = p.texts.text(at);
    const Needle separator = needle_of(p.separators.text(separator_at));
    i64 part = p.counts ? 0 : p.offsets[row];
    for (bool more = at >= 0; more; part++) {
      i32 end = -1;
      if (separator_at >= 0 && rest.length > 0) end = separator.text.length > 0 ? find_needle(rest, separator) : character_end(rest, 0);
      more = end >= 0 && end < rest.length;
      if (!p.counts) p.addresses[part] = (u64)rest.bytes, p.lengths[part] = more ? end : rest.length;
      if (more) rest = rest.after(end + separator.text.length);
    }
    if (p.counts) p.counts[row] = (u32)part;
  }
}
