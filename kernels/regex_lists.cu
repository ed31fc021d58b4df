// Lists of a pattern's matches, or of what lies between them: one pass counts each row's parts, and a second says where they lie.
#include "column_view.cuh"
#include "regex_groups.cuh"

struct RegexListParams {
  i64 rows;
  ColumnView texts;
  const u8* regex;
  i64 splits;
  u32* counts;         // of each row's parts; null in the second pass
  const i64* offsets;  // their sums
  u64* addresses;      // of each part
  u32* lengths;
  u32* validity;  // starts all set; a group that took no part in its match is NULL
};

extern "C" __global__ void __launch_bounds__(256) list_matches(RegexListParams p) {
  for (i64 row = global_thread(); row < p.rows; row += grid_threads()) {
    const i32 at = p.texts.locate(row);
    const Str s = p.texts.text(at);
    i64 part = p.counts ? 0 : p.offsets[row];
    const auto add = [&](i32 from, i32 to) {
      if (!p.counts) {
        p.addresses[part] = (u64)(s.bytes + max(from, 0)), p.lengths[part] = to - from;
        if (from < 0) atomicAnd(p.validity + part / 32, ~(1u << part % 32));
      }
      part++;
    };
    RegexRegisters registers;
    RegexSearch search{*(const Regex*)p.regex, s, registers};
    const i32 group = search.piece(0).group;
    i32 start = 0, done = 0;  // the ends of the last match
    while (at >= 0 && search.next(!p.splits)) {
      if (!p.splits) add(search.position(2 * group), search.position(2 * group + 1));
      else if (search.end != 0) add(done, search.start);
      start = search.start, done = search.end;
    }
    if (at >= 0 && p.splits && (start != s.length || s.length == 0)) add(done, s.length);
    if (p.counts) p.counts[row] = (u32)part;
  }
}
