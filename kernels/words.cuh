// Strings read 8 bytes at a time. A word holds its first byte lowest.
#pragma once
#include "long_strings.cuh"

constexpr u64 low_bits = 0x0101010101010101ULL;
constexpr u64 high_bits = 0x8080808080808080ULL;

// A mask of the first count bytes, for a count from 1.
__device__ inline u64 first_bytes(i32 count) { return ~0ULL >> (count < 8 ? 64 - 8 * count : 0); }

// The 8 bytes from position at, which is inside s, padded with zeros past its end. It reads only
// aligned words that hold some of them.
__device__ inline u64 word_at(Str s, i32 at) {
  const u64 address = (u64)(s.bytes + at);
  const u64* aligned = (const u64*)(s.bytes + at - address % 8);
  const i32 skipped = address % 8, left = s.length - at;
  u64 word = aligned[0] >> 8 * skipped;
  if (skipped != 0 && left > 8 - skipped) word |= aligned[1] << (64 - 8 * skipped);
  return word & first_bytes(left);
}

// Calls visit(at, word) for this lane's share of the words of s. A team loads several at once, since a long string
// is soon all that its warp waits for.
template <class Visit>
__device__ __forceinline__ void each_word(Team team, Str s, Visit visit) {
  constexpr i32 together = 4;
  const i32 stride = 8 * team.size;
  i32 at = 8 * team.rank;
  ROLLED for (; team.size > 1 && s.length - at > (together - 1) * stride; at += together * stride) {
    u64 words[together];
#pragma unroll
    for (i32 i = 0; i < together; i++) words[i] = word_at(s, at + i * stride);
#pragma unroll
    for (i32 i = 0; i < together; i++) visit(at + i * stride, words[i]);
  }
  ROLLED for (; at < s.length; at += stride) visit(at, word_at(s, at));
}

// Copies s, in whole words where the destination is aligned, and returns the end of the copy.
__device__ inline u8* copy_string(u8* to, Str s) {
  const u32 lanes = __activemask();
  const auto copy = [=](Team team) {
    const i32 first = min((i32)(-(u64)to % 8), s.length), end = s.length - (s.length - first) % 8;
    ROLLED for (i32 at = team.rank; at < first; at += team.size) to[at] = s.bytes[at];
    each_word(team, s.first(end).after(first), [=](i32 at, u64 word) { *(u64*)(to + first + at) = word; });
    ROLLED for (i32 at = end + team.rank; at < s.length; at += team.size) to[at] = s.bytes[at];
    return 0;
  };
  if (s.length < long_string) copy(alone());
  unless_long(lanes, s.length, 0, copy);
  return to + s.length;
}
