// The ready kernels that build and probe a join's table. The table is that of join.cuh, so either tier can probe
// what the other built.
#include "join.cuh"
#include "join_ranges.cuh"
#include "view_keys.cuh"

struct JoinKey {
  ColumnView given;   // the key of each row of this step
  ColumnView stored;  // hashed: the key of each build row
  i64 least, size;    // dense: its range
  i64 nulls_equal;
};

struct JoinBound {
  ColumnView given;
  i64 lower, strict;

  __device__ i64 ordinal(i32 at) const { return given.held == AS_TEXT ? rough_ordinal(given.text(at)) : rough_ordinal(order_key_at(given, at)); }
  __device__ i64 limit(i64 row) const { return limit_of(ordinal(given.locate(row)), given.has_failed(row), lower, strict); }
  __device__ bool is_null(i64 row) const { return given.locate(row) < 0 && !given.has_failed(row); }
};

struct JoinTable {
  const JoinKey* keys;
  i64 key_count, dense, slots, filter_words;
  u32* present;
  i32 *heads, *chain;
  const JoinBound* bounds;
  i64 bound_count;  // if there are any, the table is this index
  RangeIndex ranges;

  __device__ __forceinline__ i32 dense_slot_of(i64 row) const {
    i32 slot = 0;
    ROLLED for (int i = 0; i < key_count; i++) {
      const JoinKey& key = keys[i];
      const i32 at = key.given.locate(row);
      if (key.given.width == 16) slot = dense_slot<i128>(slot, key.given.wide(at), key.least, key.size);
      else slot = dense_slot<i64>(slot, key.given.integer(at), key.least, key.size);
      if (at < 0) return -1;
    }
    return slot;
  }

  // Reports false for keys that match nothing.
  __device__ __forceinline__ bool hash_of(i64 row, u64* hash) const {
    *hash = 0;
    ROLLED for (int i = 0; i < key_count; i++) {
      const i32 at = keys[i].given.locate(row);
      if (at < 0 && !keys[i].nulls_equal) return false;
      *hash = mix_key(*hash, hash_at(keys[i].given, at));
    }
    return true;
  }

  __device__ __forceinline__ bool same_keys(i64 row, i32 candidate) const {
    ROLLED for (int i = 0; i < key_count && !dense; i++) {
      const JoinKey& key = keys[i];
      if (!same_at(key.given, key.given.locate(row), key.stored, key.stored.unless_null(candidate))) return false;
    }
    return true;
  }

  // Reports false for a row that matches nothing.
  __device__ __forceinline__ bool group_of(i64 row, u64* group) const {
    return hash_of(row, group) && !bounds[0].is_null(row) && !bounds[bound_count - 1].is_null(row);
  }

  __device__ __forceinline__ i64 second_limit(i64 row) const { return bound_count > 1 ? bounds[1].limit(row) : greatest_ordinal; }

  // With no keys and no bounds, the one chain is all the build rows, from the last to the first.
  __device__ __forceinline__ i32 after(i64 row, i32 candidate) const {
    if (bound_count > 0) return ranges.before(candidate, ranges.groups[candidate], second_limit(row));
    return key_count == 0 ? candidate - 1 : chain ? chain[candidate] : -1;
  }
};

struct MeasureBoundsParams {
  i64 rows;
  JoinTable table;
  i64 *groups, *firsts, *seconds;
};

// Finds what a RangeIndex holds of each build row. Those that match nothing get a group of their own.
extern "C" __global__ void __launch_bounds__(256) measure_bounds(MeasureBoundsParams p) {
  for (i64 row = global_thread(); row < p.rows; row += grid_threads()) {
    const auto stored = [&](int i) {
      if (i == p.table.bound_count || p.table.bounds[i].given.has_failed(row)) return least_ordinal;
      const JoinBound& bound = p.table.bounds[i];
      return bound.ordinal(bound.given.locate(row)) ^ -bound.lower;
    };
    u64 group;
    p.groups[row] = p.table.group_of(row, &group) ? group : 1;
    p.firsts[row] = stored(0);
    p.seconds[row] = stored(1);
  }
}

struct RaiseTreeParams {
  i64* least;
  i64 width;  // of the level to fill, from the one below it
};

extern "C" __global__ void __launch_bounds__(256) raise_tree(RaiseTreeParams p) {
  for (i64 node = p.width + global_thread(); node < 2 * p.width; node += grid_threads()) p.least[node] = min(p.least[2 * node], p.least[2 * node + 1]);
}

enum BuildKind : i64 { MARK_SLOTS, PLACE_ROWS, END_CHAINS, LINK_CHAINS, HASH_ROWS };

struct BuildJoinParams {
  i64 rows;
  RowList source;
  JoinTable table;
  BuildKind kind;
  u64* findings;  // a Placer's
};

extern "C" __global__ void __launch_bounds__(256) build_join(BuildJoinParams p) {
  const JoinTable& table = p.table;
  Placer placer;
  for (i64 row = global_thread(); row < p.rows; row += grid_threads()) {
    const i32 source = p.source.at(row);
    if (p.kind == HASH_ROWS) {
      if (u64 hash; table.hash_of(row, &hash)) {
        add_to_filter(table.present, table.filter_words, hash);
        table.chain[source] = atomicExch(table.heads + hashed_slot(hash, table.slots), source);
      }
      continue;
    }
    const i32 slot = table.dense_slot_of(row);
    if (slot < 0) continue;
    if (p.kind == MARK_SLOTS) mark_present(table.present, slot);
    if (p.kind == PLACE_ROWS) placer.place(table.present, table.heads, slot, source);
    if (p.kind == END_CHAINS) end_chain(table.heads, table.chain, slot, source);
    if (p.kind == LINK_CHAINS) join_chain(table.heads, table.chain, slot, source);
  }
  if (p.kind == PLACE_ROWS) placer.report(p.findings);
}

struct TestJoinParams {
  i64 rows;
  JoinTable table;
  i64 keep_absent;
  u32* kept;
};

// Tests each row against the bitmap of taken slots, or the Bloom filter.
extern "C" __global__ void __launch_bounds__(256) test_join(TestJoinParams p) {
  const JoinTable& table = p.table;
  for (i64 row = global_thread(); row < whole_words(p.rows); row += grid_threads()) {
    bool present = false;
    if (u64 hash; row < p.rows) {
      present = table.dense ? is_present(table.present, table.dense_slot_of(row))
                            : table.hash_of(row, &hash) && filter_may_have(table.present, table.filter_words, hash);
    }
    store_lane_bits(p.kept, row, present != (bool)p.keep_absent);
  }
}

struct StartChainsParams {
  i64 rows;
  JoinTable table;
  i64 build_rows;
  i32* candidates;
};

// Finds the first build row that each row may match, or -1.
extern "C" __global__ void __launch_bounds__(256) start_chains(StartChainsParams p) {
  const JoinTable& table = p.table;
  for (i64 row = global_thread(); row < p.rows; row += grid_threads()) {
    i32 first = -1;
    if (table.bound_count > 0) {
      if (u64 group; table.group_of(row, &group)) first = table.ranges.last(group, table.bounds[0].limit(row), table.second_limit(row));
    } else if (table.key_count == 0) {
      first = (i32)p.build_rows - 1;
    } else if (table.dense) {
      if (const i32 slot = table.dense_slot_of(row); is_present(table.present, slot)) first = head_of(table.heads, slot);
    } else if (u64 hash; table.hash_of(row, &hash)) {
      first = table.heads[hashed_slot(hash, table.slots)];
    }
    p.candidates[row] = first;
  }
}

struct WalkChainsParams {
  i64 rows;
  JoinTable table;
  i32* candidates;  // where each row's walk has got to
  i64 most_steps;
  i32* matches;  // if not null, a row that has a match here needs no other
  u8* marked;    // if not null, a build row that is marked here needs no other

  // If there is room for pairs, those with equal keys are listed. Otherwise they go straight into matches or marked.
  i64 capacity;
  i32 *pair_rows, *pair_matches;
  u64* progress;  // zeroed: the pairs, which may exceed the capacity, and whether any walk is unfinished
};

// Takes each row some way along its chain. The host repeats it until all have reached the end.
extern "C" __global__ void __launch_bounds__(256) walk_chains(WalkChainsParams p) {
  for (i64 row = global_thread(); row < p.rows; row += grid_threads()) {
    i32 candidate = p.matches && p.matches[row] >= 0 ? -1 : p.candidates[row];
    for (i64 steps = 0; candidate >= 0 && steps < p.most_steps; steps++, candidate = p.table.after(row, candidate)) {
      if (!p.table.same_keys(row, candidate)) continue;
      const bool is_marked = p.marked && ((volatile u8*)p.marked)[candidate];
      if (p.capacity > 0) {
        if (is_marked) continue;
        const i64 place = claim_place(p.progress);
        if (place >= p.capacity) break;
        p.pair_rows[place] = (i32)row;
        p.pair_matches[place] = candidate;
      } else if (p.marked && !is_marked) {
        ((volatile u8*)p.marked)[candidate] = 1;
      } else {  // this row has its match, or whoever marked that one is marking the rest with these keys
        if (p.matches) p.matches[row] = candidate;
        candidate = -1;
        break;
      }
    }
    p.candidates[row] = candidate;
    if (candidate >= 0) p.progress[1] = 1;
  }
}

struct NoteMatchesParams {
  i64 pairs;
  const i32 *pair_rows, *pair_matches;
  i32* matches;  // or null
  u8* marked;    // or null
};

// Of several matches for one row, any may stay.
extern "C" __global__ void __launch_bounds__(256) note_matches(NoteMatchesParams p) {
  for (i64 pair = global_thread(); pair < p.pairs; pair += grid_threads()) {
    const i32 match = p.pair_matches[pair];
    if (p.matches) p.matches[p.pair_rows[pair]] = match;
    if (p.marked && match >= 0) p.marked[match] = 1;
  }
}
