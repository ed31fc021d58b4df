// Running sums and maxima that start anew at each segment. A warp takes one long stretch of rows.
// The first kernel sums each stretch's last segment, so that the second knows what carries into it.
#include "collective.cuh"
#include "exact_sum.cuh"
#include "sort_keys.cuh"

enum Term { CODE, INTEGER_LIMB, LAST_INTEGER_LIMB, FLOAT_LIMB, FLOAT_SPECIALS };

constexpr int LIMB_BITS = 32, ITEMS = 8;

struct ScanParams {
  Field field;
  i64 term, limb, base;  // what each row adds; a CODE is kept if it is the greatest
  const u32* starts;     // null where every row starts a segment
  i64 count, stretch;
  u64* tails;  // by stretch
  u32* has_start;
  u64* scanned;

  __device__ __forceinline__ u64 combine(u64 a, u64 b) const { return term != CODE ? a + b : a > b ? a : b; }
  __device__ __forceinline__ u32 starts_at(i64 at) const { return at >= count ? 0 : starts ? starts[at / 32] : full_warp; }

  // The terms of rows a warp apart. Zero is what a NULL, or a row past the end, contributes.
  __device__ __forceinline__ void load(i64 first, u64 (&terms)[ITEMS]) const {
    i32 rows[ITEMS];
#pragma unroll
    for (int item = 0; item < ITEMS; item++) rows[item] = (i32)min(first + item * warp_size, count - 1);
    field.codes(rows, terms);
#pragma unroll
    for (int item = 0; item < ITEMS; item++) {
      if (term == INTEGER_LIMB) terms[item] = (u32)(terms[item] >> limb * LIMB_BITS);
      if (term == LAST_INTEGER_LIMB) terms[item] = (i64)terms[item] >> limb * LIMB_BITS;
      if (term >= FLOAT_LIMB) terms[item] = float_term(double_of_key((i64)terms[item]));
      if (first + item * warp_size >= count) terms[item] = 0;
    }
  }

  // Infinities are counted by sign in the two halves of a word, and a NaN counts as both.
  __device__ __noinline__ u64 float_term(f64 x) const {
    const FloatParts parts(x);
    if (term == FLOAT_SPECIALS) return (parts.special & ~SAW_MINUS_INFINITY ? 1 : 0) | (parts.special & ~SAW_PLUS_INFINITY ? 1ull << 32 : 0);
    i64 found = 0;
    split_exactly<LIMB_BITS>(parts, (int)base, [&](int index, i64 piece) { found = index == limb ? piece : found; });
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
    u64 terms[ITEMS];
    p.load(first + lane_id(), terms);
#pragma unroll
    for (int item = ITEMS - 1; item >= 0; item--) {
      if (latest != 0) break;
      latest = p.starts_at(first + item * warp_size);
      if (latest >> lane_id() <= 1) tail = p.combine(tail, terms[item]);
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
  for (i64 first = begin; first < end; first += ITEMS * warp_size) {
    u64 terms[ITEMS];
    p.load(first + lane_id(), terms);
#pragma unroll
    for (int item = 0; item < ITEMS; item++) {
      const i64 at = first + item * warp_size + lane_id();
      const u32 starts_so_far = p.starts_at(at - lane_id()) << (31 - lane_id());
      const int reach = starts_so_far != 0 ? __clz((int)starts_so_far) : lane_id();
      u64 running = terms[item];
#pragma unroll
      for (int distance = 1; distance < warp_size; distance *= 2) {
        const u64 before = __shfl_up_sync(full_warp, running, distance);
        if (distance <= reach) running = p.combine(before, running);
      }
      if (starts_so_far == 0) running = p.combine(carry, running);
      if (at < end) p.scanned[at] = running;
      carry = __shfl_sync(full_warp, running, warp_size - 1);
    }
  }
}
