// Running sums and maxima that start anew at each segment. A warp takes one long stretch of rows.
// The first kernel sums each stretch's last segment, so that the second knows what carries into it.
#include "collective.cuh"
#include "exact_sum.cuh"
#include "sort_keys.cuh"

enum Term { CODE, INTEGER_LIMB, LAST_INTEGER_LIMB, FLOAT_LIMB, FLOAT_SPECIALS };

constexpr int LIMB_BITS = 32, ITEMS = 8;  // shared with Go

struct ScanParams {
  Field field;
  i64 term, limb, base;  // what each row adds; a CODE is kept if it is the greatest
  const u8* starts;      // null where every row starts a segment
  i64 count, stretch;
  u64* tails;  // by stretch
  u32* has_start;
  u64* scanned;  // with room for an even number of rows

  __device__ __forceinline__ u64 combine(u64 a, u64 b) const { return term != CODE ? a + b : a > b ? a : b; }

  // A bit for each of a thread's rows.
  __device__ __forceinline__ u32 starts_at(i64 first) const { return first >= count ? 0 : starts ? starts[first / ITEMS] : 0xff; }

  // The terms of a thread's consecutive rows. Zero is what a NULL, or a row past the end, contributes.
  __device__ __forceinline__ void load(i64 first, u64 (&terms)[ITEMS]) const {
    field.codes_from(first, count, terms);
#pragma unroll
    for (int item = 0; item < ITEMS; item++) {
      if (term == INTEGER_LIMB) terms[item] = (u32)(terms[item] >> limb * LIMB_BITS);
      if (term == LAST_INTEGER_LIMB) terms[item] = (i64)terms[item] >> limb * LIMB_BITS;
      if (term >= FLOAT_LIMB) terms[item] = float_term(double_of_key((i64)terms[item]));
      if (first + item >= count) terms[item] = 0;
    }
  }

  // Infinities are counted by sign in the two halves of a word, and a NaN counts as both.
  __device__ __noinline__ u64 float_term(f64 x) const {
    const FloatParts parts(x);
    if (term == FLOAT_SPECIALS) return (parts.special & ~SAW_MINUS_INFINITY ? 1 : 0) | (parts.special & ~SAW_PLUS_INFINITY ? 1ull << 32 : 0);
    i64 found = 0;
    split_exactly(parts, LIMB_BITS, (int)base, [&](int index, i64 piece) { found = index == limb ? piece : found; });
    return found;
  }
};

extern "C" __global__ void reduce_stretches(ScanParams p) {
  const i64 index = global_thread() / warp_size, begin = index * p.stretch;
  u64 tail = 0;
  u32 latest = 0;
  // Backwards, since nothing before the last start counts.
  for (i64 first = begin + p.stretch - ITEMS * warp_size; first >= begin && latest == 0; first -= ITEMS * warp_size) {
    if (first >= p.count) continue;
    const i64 mine = first + lane_id() * ITEMS;
    const u32 starts = p.starts_at(mine);
    u64 terms[ITEMS];
    p.load(mine, terms);
    latest = __ballot_sync(full_warp, starts != 0);
#pragma unroll
    for (int item = 0; item < ITEMS; item++) {
      if (latest >> lane_id() <= 1 && starts >> item <= 1) tail = p.combine(tail, terms[item]);
    }
  }
  tail = warp_reduce(tail, [&](u64 a, u64 b) { return p.combine(a, b); });
  if (lane_id() != 0) return;
  p.tails[index] = tail;
  p.has_start[index] = latest != 0;
}

__device__ __forceinline__ u64 carry_into(const ScanParams& p, i64 index) {
  u64 carry = 0;
  u32 started = 0;
  for (i64 earlier = index - 1 - lane_id(); started == 0; earlier -= warp_size) {
    started = __ballot_sync(full_warp, earlier < 0 || p.has_start[earlier]);
    if (earlier >= 0 && (started & lanes_below()) == 0) carry = p.combine(carry, p.tails[earlier]);
  }
  return warp_reduce(carry, [&](u64 a, u64 b) { return p.combine(a, b); });
}

extern "C" __global__ void scan_stretches(ScanParams p) {
  const i64 index = global_thread() / warp_size, begin = index * p.stretch, end = min(begin + p.stretch, p.count);
  if (begin >= end) return;
  u64 carry = carry_into(p, index);
  for (i64 first = begin + lane_id() * ITEMS; first - lane_id() * ITEMS < end; first += ITEMS * warp_size) {
    const u32 starts = p.starts_at(first);
    u64 terms[ITEMS];
    p.load(first, terms);
#pragma unroll
    for (int item = 1; item < ITEMS; item++) {
      if (!(starts >> item & 1)) terms[item] = p.combine(terms[item - 1], terms[item]);
    }

    // A lane's total reaches back as far as the nearest lane with a start.
    const u32 starting_lanes = __ballot_sync(full_warp, starts != 0) << (31 - lane_id());
    const int reach = starting_lanes != 0 ? __clz((int)starting_lanes) : lane_id();
    u64 running = terms[ITEMS - 1];
#pragma unroll
    for (int distance = 1; distance < warp_size; distance *= 2) {
      const u64 before = __shfl_up_sync(full_warp, running, distance);
      if (distance <= reach) running = p.combine(before, running);
    }
    if (starting_lanes == 0) running = p.combine(carry, running);
    const u64 from_below = __shfl_up_sync(full_warp, running, 1), incoming = lane_id() == 0 ? carry : from_below;
    carry = __shfl_sync(full_warp, running, warp_size - 1);

#pragma unroll
    for (int item = 0; item < ITEMS; item++) {
      if (starts << (31 - item) == 0) terms[item] = p.combine(incoming, terms[item]);
    }
#pragma unroll
    for (int item = 0; item < ITEMS; item += 2) {
      if (first + item < p.count) *(Pack<u64, 2>*)(p.scanned + first + item) = {terms[item], terms[item + 1]};
    }
  }
}
