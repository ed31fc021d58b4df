// GROUP BY: finding a row's slot, and updating its words in global memory, shared memory or registers.
#pragma once
#include "exact_sum.cuh"
#include "keys.cuh"
#include "scalar.cuh"

enum WordOperation { COUNT_WORD, ADD_WORD, RAISE32_WORD, RAISE64_WORD, FLAG_WORD };

// Open addressing over slots of stride words, the first of which identifies the group. That word
// changes once, from zero, so a stale cached read only leads to a compare-and-swap that tells the truth.
struct GroupTable {
  u64* words;
  int stride;
  u32 slots;
  u64* full;

  // A run this long means that the table is too full to be fast.
  static constexpr int LONGEST_RUN = 192;

  template <class IsMine>
  __device__ __forceinline__ i32 find(u64 hash, u64 identity, IsMine is_mine) const {
    u32 slot = hashed_slot(hash, slots);
#pragma unroll 1
    for (int tried = 0; tried < LONGEST_RUN; tried++) {
      u64* word = words + (i64)slot * stride;
      u64 found = *word;
      if (found == 0) found = atomicCAS(word, 0ull, identity);
      if (found == 0 || is_mine(found)) return (i32)slot;
      slot = slot + 1 == slots ? 0 : slot + 1;
    }
    *full = 1;
    return -1;
  }

  __device__ __forceinline__ i32 find_packed(u64 packed) const {
    return find(mix_key(0, mix_key(0, packed)), packed + 1, [&](u64 found) { return found == packed + 1; });
  }

  // Half of the hash sits beside the row, so that other groups' keys are seldom fetched.
  template <class SameKeys>
  __device__ __forceinline__ i32 find_by_row(u64 hash, i32 row, SameKeys same_keys) const {
    return find(hash, hash << 32 | (u32)(row + 1), [&](u64 found) {
      return (u32)(found >> 32) == (u32)hash && same_keys((i32)found - 1);
    });
  }
};

// Whether a flag has been set. All lanes call it together, and get the same answer.
__device__ __forceinline__ bool warp_sees_flag(const u64* flag) {
  return __any_sync(full_warp, *(const volatile u64*)flag != 0);
}

struct GlobalSlot {
  u64* words;

  __device__ __forceinline__ void count(int word, u64 amount) const { atomicAdd(words + word, amount); }
  __device__ __forceinline__ void add(int word, u64 amount) const { atomicAdd(words + word, amount); }
  __device__ __forceinline__ void raise32(int word, u64 to) const { atomicMax(words + word, to); }
  __device__ __forceinline__ void raise64(int word, u64 to) const { atomicMax(words + word, to); }
  __device__ __forceinline__ void flag(int word, u64 bits) const { atomicOr(words + word, bits); }
};

// Updates a GlobalSlot's word, or a SharedSlot's plane.
template <class Slot>
__device__ __forceinline__ void update_word(const Slot& slot, int operation, int place, u64 amount) {
  if (operation == ADD_WORD) slot.add(place, amount);
  else if (operation == COUNT_WORD) slot.count(place, amount);
  else if (operation == RAISE32_WORD) slot.raise32(place, amount);
  else if (operation == RAISE64_WORD) slot.raise64(place, amount);
  else slot.flag(place, amount);
}

// A word's updates from a run of rows with one slot, waiting in a register.
struct HeldWord {
  u64 held = 0;

  __device__ __forceinline__ void count(u64 amount) { held += amount; }
  __device__ __forceinline__ void add(u64 amount) { held += amount; }
  __device__ __forceinline__ void raise32(u64 to) { held = to > held ? to : held; }
  __device__ __forceinline__ void raise64(u64 to) { raise32(to); }

  template <int OPERATION, class Slot>
  __device__ __forceinline__ void flush(const Slot& slot, int place) {
    if (held == 0) return;
    update_word(slot, OPERATION, place, held);
    held = 0;
  }
};

// One copy of one slot in shared memory, whose atomics are native only at 32 bits.
struct SharedSlot {
  u32* cells;
  int length, index;

  __device__ __forceinline__ u32* cell(int plane) const { return cells + plane * length + index; }
  __device__ __forceinline__ u64* pair(int plane) const { return (u64*)(cells + plane * length) + index; }

  __device__ __forceinline__ void count(int plane, u32 amount) const { atomicAdd(cell(plane), amount); }
  __device__ __forceinline__ void raise32(int plane, u32 to) const { atomicMax(cell(plane), to); }
  __device__ __forceinline__ void flag(int plane, u32 bits) const { atomicOr(cell(plane), bits); }

  // The high half changes only on a carry, for most values.
  __device__ __forceinline__ void add(int plane, u64 amount) const {
    const u32 before = atomicAdd(cell(plane), (u32)amount);
    const u32 high = (u32)((amount + before) >> 32);
    if (high != 0) atomicAdd(cell(plane + 1), high);
  }

  // The high half alone turns most values away before the slow 64-bit atomic.
  __device__ __forceinline__ void raise64(int plane, u64 to) const {
    if (atomicMax(cell(plane), (u32)(to >> 32)) <= (u32)(to >> 32)) atomicMax(pair(plane + 1), to);
  }

  __device__ __forceinline__ u64 read(int operation, int plane) const {
    if (operation == ADD_WORD) return *cell(plane) | (u64)*cell(plane + 1) << 32;
    return operation == RAISE64_WORD ? *pair(plane + 1) : *cell(plane);
  }
};

struct SharedWord {
  i32 operation, plane, word;
};

// A block's copies of all slots. Every thread of the block constructs it, and merges it.
struct SharedSlots {
  u32* cells = dynamic_shared<u32>();
  int length, copies;

  __device__ __forceinline__ SharedSlots(int planes, int length, int copies) : length(length), copies(copies) {
    for (int i = threadIdx.x; i < planes * length; i += blockDim.x) cells[i] = 0;
    __syncthreads();  // Orders the clearing before any thread's first update.
  }

  __device__ __forceinline__ SharedSlot at(i32 slot) const {
    return {cells, length, slot * copies + (int)(threadIdx.x & (copies - 1))};
  }

  // Adds the copies to the table. Owners, if given, holds one more than the table's slot for each.
  __device__ void merge(const SharedWord* words, int count, int slots, u64* table, int stride, const u32* owners = nullptr) const {
    __syncthreads();  // Orders every thread's last update before the merge reads it.
    for (int i = threadIdx.x; i < slots * count; i += blockDim.x) {
      const int slot = i / count;
      const SharedWord word = words[i % count];
      const bool adds = word.operation <= ADD_WORD, flags = word.operation == FLAG_WORD;
      u64 merged = 0;
      for (int copy = 0; copy < copies; copy++) {
        // Each thread starts at another copy, and so in another bank.
        const SharedSlot one{cells, length, slot * copies + ((copy + i) & (copies - 1))};
        const u64 part = one.read(word.operation, word.plane);
        merged = adds ? merged + part : flags ? merged | part : part > merged ? part : merged;
      }
      if (merged == 0) continue;
      u64* into = table + (i64)(owners ? owners[slot] - 1 : slot) * stride + word.word;
      adds ? atomicAdd(into, merged) : flags ? atomicOr(into, merged) : atomicMax(into, merged);
    }
  }
};

constexpr int HOT_ENTRIES = 512;  // shared with Go

// A block's copies of the slots that it meets most often, for a table too large for shared memory.
// Rows of a hot key would otherwise queue up on its words from all over the card.
struct HotSlots {
  SharedSlots shared;  // planes 0 and 1 hold each entry's slot and its last candidate, both plus one

  __device__ __forceinline__ explicit HotSlots(int planes) : shared(planes, HOT_ENTRIES, 1) {}
  __device__ __forceinline__ explicit HotSlots(const SharedSlots& shared) : shared(shared) {}

  // A slot takes a free entry for good when it asks for it twice running.
  __device__ __forceinline__ bool find(i32 slot, SharedSlot* found) const {
    *found = shared.at(slot % HOT_ENTRIES);
    const u32 mine = (u32)slot + 1;
    const bool again = atomicExch(found->cell(1), mine) == mine;
    const u32 owner = atomicCAS(found->cell(0), 0u, again ? mine : 0u);
    return owner == mine || (owner == 0 && again);
  }

  __device__ __forceinline__ void merge(const SharedWord* words, int count, u64* table, int stride) const {
    shared.merge(words, count, HOT_ENTRIES, table, stride, shared.cells);
  }
};

template <class T>
__device__ __forceinline__ u64 limb_of(T value, int bits) {
  return (u64)value & ((1ull << bits) - 1);
}

// How far a float lies from the greatest (for a minimum) or the least, in the total order.
__device__ __forceinline__ u64 float_distance(f64 x, bool from_greatest) {
  const u64 from_least = (u64)order_key(x) ^ 1ull << 63;
  return from_greatest ? ~from_least : from_least;
}

// An interval's stored bits, which choose among equal ones such as 1 month and 30 days.
__device__ __forceinline__ i128 spelling(Interval x) { return join_halves(x.micros, (u64)(u32)x.days << 32 | (u32)x.months); }

// Keeps one more than the row whose value is best, for values too large for a word.
template <class Beats>
__device__ __forceinline__ void keep_best_row(u64* word, i32 row, Beats beats) {
  u64 best = *(volatile u64*)word;
  while (best == 0 || beats((i32)best - 1)) {
    const u64 found = atomicCAS(word, best, (u64)row + 1);
    if (found == best) return;
    best = found;
  }
}
