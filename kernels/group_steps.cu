// The ready kernels of GROUP BY. They fill the tables of aggregate.cuh, from a description of keys and accumulators.
#include "aggregate.cuh"
#include "view_keys.cuh"

enum GroupingKind : i64 { DENSE_KEYS, MARKED_KEYS, PACKED_KEYS, KEYS_BY_ROW };
enum UpdateKind : i64 { COUNT_ROWS, COUNT_NULLS, SUM_INTEGERS, SUM_FLOATS, BEST_CODE, BEST_FLOAT, BEST_ROW };

struct GroupKey {
  ColumnView values;
  u64 origin, weight;  // of its digit in the packed keys
};

struct GroupUpdate {
  UpdateKind kind;
  ColumnView argument;
  i64 operation, word, plane;  // of the accumulator's first word
  i64 limbs, limb_bits, is_min;
  u64 base;  // the exponent of a float sum's lowest bit, or the worst code
};

struct GroupRowsParams {
  i64 rows;
  RowList source;
  GroupingKind grouping;
  const GroupKey* keys;
  const GroupUpdate* updates;
  i64 key_count, update_count;
  u64 *words, *full;
  i64 stride, slots;

  // Shared memory has copies of some slots, or of the hot ones, or has no planes.
  i64 hot, planes, plane_length, copies, first_shared, shared_slots;
  const SharedWord* shared_words;
  i64 shared_word_count;
};

__device__ __forceinline__ i32 slot_of(const GroupRowsParams& p, i64 row) {
  const GroupTable table{p.words, (int)p.stride, (u32)p.slots, p.full};
  if (p.grouping != KEYS_BY_ROW) {
    u64 packed = 0;
    ROLLED for (int i = 0; i < p.key_count; i++) {
      const GroupKey& key = p.keys[i];
      if (const i32 at = key.values.locate(row); at >= 0) packed += (key.values.integer(at) - key.origin) * key.weight;
    }
    return p.grouping == PACKED_KEYS ? table.find_packed(packed) : (i32)packed;
  }
  u64 hash = 0;
  ROLLED for (int i = 0; i < p.key_count; i++) hash = mix_key(hash, hash_at(p.keys[i].values, p.keys[i].values.locate(row)));
  const i32 source = p.source.at(row);
  return table.find_by_row(hash, source, [&](i32 other) {
    ROLLED for (int i = 0; i < p.key_count; i++) {
      const ColumnView& key = p.keys[i].values;
      if (!same_at(key, key.unless_null(source), key, key.unless_null(other))) return false;
    }
    return true;
  });
}

// One row's slot, wherever it lies.
struct EitherSlot {
  GlobalSlot global;
  SharedSlot shared;
  bool is_shared;

  __device__ __forceinline__ void apply(int operation, int word, int plane, u64 amount) const {
    if (is_shared) update_word(shared, operation, plane, amount);
    else update_word(global, operation, word, amount);
  }
};

__device__ __forceinline__ bool beats(const ColumnView& column, i32 at, i32 other, bool is_min) {
  const i32 lower = is_min ? at : other, higher = is_min ? other : at;
  if (column.held == AS_INTERVAL && order_key_at(column, at) == order_key_at(column, other)) {
    return spelling(column.fixed<Interval>(lower)) < spelling(column.fixed<Interval>(higher));
  }
  return less_at(column, lower, higher);
}

__device__ __forceinline__ void accumulate(const GroupUpdate& update, i64 row, const EitherSlot& slot) {
  const ColumnView& argument = update.argument;
  const int kind = update.kind, word = update.word, plane = update.plane;
  const i32 at = kind == COUNT_ROWS ? -1 : argument.locate(row);
  if ((at < 0) != (kind <= COUNT_NULLS)) return;
  u64 amount = 1;
  if (kind == SUM_INTEGERS && update.limbs == 1) {
    amount = argument.integer(at);
  } else if (kind == SUM_INTEGERS) {
    const int bits = update.limb_bits;
    i128 rest = argument.wide(at);
    ROLLED for (int limb = 0, last = update.limbs - 1; limb <= last && rest != 0; limb++, rest >>= bits) {
      slot.apply(ADD_WORD, word + limb, plane + 2 * limb, limb < last ? limb_of(rest, bits) : (u64)rest);
    }
    return;
  } else if (kind == SUM_FLOATS) {
    const FloatParts parts(argument.real(at));
    split_exactly(parts, update.limb_bits, (int)update.base, [&](int limb, i64 piece) {
      slot.apply(ADD_WORD, word + 1 + limb, plane + 1 + 2 * limb, piece);
    });
    amount = parts.special;
  } else if (kind == BEST_CODE) {
    amount = update.is_min ? update.base - argument.integer(at) : argument.integer(at) - update.base;
  } else if (kind == BEST_FLOAT) {
    amount = float_distance(argument.real(at), update.is_min);
  } else if (kind == BEST_ROW) {
    keep_best_row(slot.global.words + word, at, [&](i32 other) { return beats(argument, at, other, update.is_min); });
    return;
  }
  if (amount != 0) slot.apply(update.operation, word, plane, amount);
}

extern "C" __global__ void __launch_bounds__(1024) group_rows(GroupRowsParams p) {
  const SharedSlots shared(p.planes, p.plane_length, p.copies);
  const HotSlots hot(shared);
  for (i64 row = global_thread(); row < p.rows; row += grid_threads()) {
    if (p.full && *(volatile u64*)p.full) break;
    const i32 found = slot_of(p, row);
    if (found < 0) continue;
    if (p.grouping == MARKED_KEYS) {
      mark_present((u32*)p.words, found);
      continue;
    }
    EitherSlot slot{{p.words + found * p.stride}, {}, false};
    if (p.hot) {
      slot.is_shared = hot.find(found, &slot.shared);
    } else if (p.shared_slots > 0) {
      if ((u32)(found - p.first_shared) >= p.shared_slots) continue;
      slot.shared = shared.at(found - p.first_shared);
      slot.is_shared = true;
    }
    ROLLED for (int i = 0; i < p.update_count; i++) accumulate(p.updates[i], row, slot);
  }
  if (p.hot) hot.merge(p.shared_words, p.shared_word_count, p.words, p.stride);
  else shared.merge(p.shared_words, p.shared_word_count, p.shared_slots, p.words + p.first_shared * p.stride, p.stride);
}

struct MeasureSumParams {
  i64 rows;
  ColumnView values;
  u64* found;
};

extern "C" __global__ void __launch_bounds__(256) measure_sum(MeasureSumParams p) {
  ExponentRange exponents;
  for (i64 row = global_thread(); row < p.rows; row += grid_threads()) exponents.include(p.values.real(p.values.locate(row)));
  exponents.report(p.found);
}
