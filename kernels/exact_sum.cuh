// Exact sums. A sum is kept as signed 64-bit limbs that each take pieces of `bits` bits. The spare
// bits absorb the carries, so limbs add independently and in any order. A sum of doubles is a
// fixed-point integer whose lowest bit is worth 2^base, and is rounded once at the end.
#pragma once
#include "base.cuh"

constexpr u32 SAW_PLUS_INFINITY = 1, SAW_MINUS_INFINITY = 2, SAW_NAN = 4;

// A double as sign * odd * 2^exponent. Zeros, infinities and NaNs have odd == 0.
struct FloatParts {
  u64 odd;
  int exponent;
  bool negative;
  u32 special;

  __device__ __forceinline__ explicit FloatParts(f64 x) {
    const u64 pattern = (u64)__double_as_longlong(x);
    const int biased = (int)(pattern >> 52 & 0x7ff);
    const u64 fraction = pattern & ((1ull << 52) - 1);
    negative = pattern >> 63;
    special = biased < 0x7ff ? 0 : fraction != 0 ? SAW_NAN : negative ? SAW_MINUS_INFINITY : SAW_PLUS_INFINITY;
    const u64 significand = special != 0 ? 0 : biased == 0 ? fraction : fraction | 1ull << 52;
    const int zeros = significand == 0 ? 0 : __ffsll((i64)significand) - 1;
    odd = significand >> zeros;
    exponent = (biased == 0 ? 1 : biased) - 1075 + zeros;
  }

  // The magnitude is below 2^top().
  __device__ __forceinline__ int top() const { return exponent + 64 - __clzll((i64)odd); }
};

// Calls add(limb, piece) for each piece of x that is not zero. No bit of x may lie below 2^base.
template <class Add>
__device__ __forceinline__ void split_exactly(const FloatParts& x, int bits, int base, Add add) {
  if (x.odd == 0) return;
  const u32 shift = (u32)(x.exponent - base);
  u64 piece = x.odd << (shift % bits) & ((1ull << bits) - 1);
  u64 rest = x.odd >> (bits - shift % bits);
#pragma unroll
  for (int i = 0; i < (52 + bits - 1) / bits + 1; i++) {
    if (piece != 0) add((int)(shift / bits) + i, x.negative ? -(i64)piece : (i64)piece);
    piece = rest & ((1ull << bits) - 1);
    rest >>= bits;
  }
}

// A sum being rounded, in limbs that the caller provides: as many as were added to, and `spare` more set to zero.
struct ExactSum {
  i64* limbs;
  int count, bits, base;
  bool negative = false;

  static __device__ constexpr int spare(int bits) { return 64 / bits + 1; }

  // The nearest double, ties to even. What rounding left out stays behind, for a second call.
  __device__ f64 take_rounded() {
    if (carry_up() < 0) {
      // The limbs hold the two's complement; the lost borrow comes back as they are negated.
      negative = !negative;
      for (int i = 0; i < count; i++) limbs[i] = -limbs[i];
      carry_up();
    }
    int top = count - 1;
    while (top >= 0 && limbs[top] == 0) top--;
    if (top < 0) return 0.0;
    const int length = top * bits + 64 - __clzll(limbs[top]);
    // Every addend is a multiple of 2^-1074, so a subnormal sum never needs rounding.
    const int dropped = length > 53 ? length - 53 : 0;
    u64 kept = take_from(dropped, top);
    if (dropped > 0 && bit_at(dropped - 1) && (kept & 1 || any_below(dropped - 1))) {
      kept++;
      limbs[dropped / bits] -= 1ll << (dropped % bits);
    }
    const f64 magnitude = scalbn((f64)kept, base + dropped);
    return negative ? -magnitude : magnitude;
  }

private:
  // Leaves every limb within its bits, and returns the carry out: 0, or -1 for a negative sum.
  __device__ i64 carry_up() {
    i64 carry = 0;
    for (int i = 0; i < count; i++) {
      const i128 limb = (i128)limbs[i] + carry;
      limbs[i] = (i64)limb & ((1ll << bits) - 1);
      carry = (i64)(limb >> bits);
    }
    return carry;
  }

  // Removes the bits from that position up, and returns them.
  __device__ u64 take_from(int position, int top) {
    const int last = position / bits, shift = position % bits;
    u64 taken = 0;
    for (int i = top; i > last; i--) {
      taken = taken << bits | (u64)limbs[i];
      limbs[i] = 0;
    }
    taken = taken << (bits - shift) | (u64)limbs[last] >> shift;
    limbs[last] &= (1ll << shift) - 1;
    return taken;
  }

  __device__ bool bit_at(int position) const { return limbs[position / bits] >> (position % bits) & 1; }

  __device__ bool any_below(int position) const {
    for (int i = 0; i < position / bits; i++) {
      if (limbs[i] != 0) return true;
    }
    return (limbs[position / bits] & ((1ll << (position % bits)) - 1)) != 0;
  }
};

// The sum where an infinity or a NaN was added.
__device__ __forceinline__ f64 special_sum(u32 seen) {
  const i64 infinity = 0x7ff0000000000000ll;
  if (seen == SAW_PLUS_INFINITY) return __longlong_as_double(infinity);
  if (seen == SAW_MINUS_INFINITY) return -__longlong_as_double(infinity);
  return __longlong_as_double(infinity | 1ll << 51);
}

// The exponents of a double span 2098 bits, and a limb takes at least 16.
constexpr int MOST_LIMBS = 2098 / 16 + 1 + ExactSum::spare(16);

// Term 0 is a sum of doubles, rounded once. Each later term is what those before it left out.
template <class Limb>
__device__ __noinline__ f64 round_float_sum(Limb limb, int count, int bits, int base, u32 specials, int term) {
  if (specials != 0) return term > 0 ? 0.0 : special_sum(specials);
  i64 limbs[MOST_LIMBS];
  ExactSum sum{limbs, count + ExactSum::spare(bits), bits, base};
  for (int i = 0; i < sum.count; i++) limbs[i] = i < count ? limb(i) : 0;
  for (;; term--) {
    const f64 rounded = sum.take_rounded();
    if (term == 0) return rounded;
    if (FloatParts(rounded).special != 0) return 0.0;
  }
}

// Joins the limbs of a sum of integers, and says whether it lies within its type, whose greatest value is limit.
template <class Limb>
__device__ __forceinline__ bool join_integer_sum(Limb limb, int count, int bits, i128 limit, i128* sum) {
  if (count == 1) {
    *sum = limb(0);
    return true;
  }
  u128 low = 0;
  i128 carry = 0;
  for (int i = 0; i < count - 1; i++) {
    carry += limb(i);
    low |= (u128)((u64)carry & ((1ull << bits) - 1)) << (i * bits);
    carry >>= bits;
  }
  carry += limb(count - 1);
  const int top = (count - 1) * bits;
  *sum = (i128)((u128)carry << top | low);
  const bool any_i128 = limit == (i128)(~(u128)0 >> 1);
  return *sum >> top == carry && (any_i128 || (*sum <= limit && *sum >= -limit));
}

constexpr int EXPONENT_BIAS = 1100;  // shared with Go

// How far down and up the bits of some doubles reach. Both are 0 until one is finite and not zero.
struct ExponentRange {
  int depth = 0, height = 0;

  __device__ __forceinline__ void include(f64 x) {
    const FloatParts parts(x);
    if (parts.odd == 0) return;
    depth = max(depth, EXPONENT_BIAS - parts.exponent);
    height = max(height, EXPONENT_BIAS + parts.top());
  }

  // All lanes call it together.
  __device__ __forceinline__ void report(u64* found) {
    for (int distance = 16; distance > 0; distance /= 2) {
      depth = max(depth, __shfl_xor_sync(full_warp, depth, distance));
      height = max(height, __shfl_xor_sync(full_warp, height, distance));
    }
    if (lane_id() != 0) return;
    atomicMax(found, (u64)depth);
    atomicMax(found + 1, (u64)height);
  }
};
