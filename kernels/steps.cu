// The ready kernels that move an expression's results about, between those that compute its operations.
#include "pipeline.cuh"
#include "view_keys.cuh"

enum CopyKind : i64 { VALUES, STRINGS, POSITIONS, NULL_FLAGS, FAILURE_FLAGS };

struct CopyColumnParams {
  i64 rows;
  CopyKind kind;
  ColumnView from;
  ColumnOut to;
};

// Failure flags are added to those that are there already.
extern "C" __global__ void __launch_bounds__(256) copy_column(CopyColumnParams p) {
  for (i64 slot = global_thread(); slot < whole_words(p.rows); slot += grid_threads()) {
    const bool live = slot < p.rows;
    const i32 at = live ? p.from.locate(slot) : -1;
    p.to.mark(slot, live, at < 0, p.to.truths && p.from.integer(at), false);
    if (!live) continue;
    switch (p.kind) {
      case VALUES:
        if (p.from.held == AS_INTERVAL) p.to.store(slot, p.from.fixed<Interval>(at));
        else p.to.store(slot, p.from.wide(at));  // a float keeps its width, and so its bits
        break;
      case STRINGS: p.to.store(slot, p.from.text(at)); break;
      case POSITIONS: p.to.store(slot, at); break;
      case NULL_FLAGS: p.to.values[slot] = at < 0; break;
      case FAILURE_FLAGS: p.to.values[slot] |= p.from.has_failed(slot);
    }
  }
}

// A table has a result for each entry of a dictionary, and then one for NULL.
struct LookUpParams {
  i64 rows;
  ColumnView column;  // plain strings are their own dictionary
  i64 entries;
  const u8 *nulls, *failed;  // flags by entry, or null
  i64 null_for_null;
  i64 gives_booleans;
  const u8* booleans;  // or null, if they are the bits of truths
  u64 truths;
  ColumnOut to;
};

// Writes each row's BOOLEAN, or else the position of its result in the table.
extern "C" __global__ void __launch_bounds__(256) look_up_entries(LookUpParams p) {
  for (i64 slot = global_thread(); slot < whole_words(p.rows); slot += grid_threads()) {
    const bool live = slot < p.rows;
    const i64 row = live ? slot : p.rows - 1;
    const i32 at = p.column.locate(row), entry = at < 0 ? (i32)p.entries : p.column.width ? (i32)p.column.integer(at) : at;
    const bool null = p.nulls ? p.nulls[entry] : p.null_for_null && at < 0;
    // An entry that failed is NULL even where no result can be. With no validity to say so, its code must stay in range.
    const i32 result = !p.gives_booleans ? (null && p.to.validity ? -1 : entry) : p.booleans ? p.booleans[entry] : (i32)(p.truths >> entry & 1);
    p.to.mark(slot, live, null, result, p.column.has_failed(row) || (p.failed && p.failed[entry]));
    if (live) p.to.store(row, result);
  }
}

struct FindFailureParams {
  i64 rows;
  const u8* failed;
  RowList source;
  u64* inverted;  // zeroed; takes the inverse of the least source row that failed, above its row in this step
};

extern "C" __global__ void __launch_bounds__(256) find_failure(FindFailureParams p) {
  u64 found = 0;
  for (i64 row = global_thread(); row < p.rows; row += grid_threads()) {
    if (p.failed[row]) found = max(found, ~((u64)p.source.at(row) << 32 | row));
  }
  if (found != 0) atomicMax(p.inverted, found);
}

struct MarkRowsParams {
  i64 rows;
  RowList source;
  u32* bitmap;
};

extern "C" __global__ void __launch_bounds__(256) mark_rows(MarkRowsParams p) {
  for (i64 row = global_thread(); row < p.rows; row += grid_threads()) set_bit_atomically(p.bitmap, p.source.at(row));
}

struct ScatterPicksParams {
  i64 rows;
  RowList source;
  const i32* picked;
  i32* by_source;
};

extern "C" __global__ void __launch_bounds__(256) scatter_picks(ScatterPicksParams p) {
  for (i64 row = global_thread(); row < p.rows; row += grid_threads()) p.by_source[p.source.at(row)] = p.picked[row];
}

struct PartOfKeysParams {
  i64 rows;
  RowList source;
  const ColumnView* keys;
  i64 key_count, parts;
  i32* numbers;
};

// Deals rows into parts by their keys, exactly as the fused choose_parts does.
extern "C" __global__ void __launch_bounds__(256) part_of_keys(PartOfKeysParams p) {
  for (i64 row = global_thread(); row < p.rows; row += grid_threads()) {
    u64 hash = 0;
    ROLLED for (int i = 0; i < p.key_count; i++) hash = mix_key(hash, hash_at(p.keys[i], p.keys[i].locate(row)));
    p.numbers[p.source.at(row)] = hashed_slot(mix_key(hash, 1), p.parts);
  }
}
