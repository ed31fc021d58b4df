// How alike two strings are, by their bytes. The work is quadratic, so it ends early once the query is canceled.
#pragma once
#include "cancel.cuh"
#include "scratch.cuh"

// Room to work in. A small one is in local memory, where a warp's accesses coalesce.
struct Workspace {
  i32 small[64];

  __device__ i32* words(Scratch& scratch, i64 count) { return count <= 64 ? small : (i32*)scratch.allocate(4 * count); }
};

__device__ inline i64 levenshtein(Scratch& scratch, Str a, Str b, CancelCheck& check) {
  const Str longer = a.length < b.length ? b : a, shorter = a.length < b.length ? a : b;
  Workspace room;
  i32* const distances = room.words(scratch, shorter.length);  // from a prefix of longer to each prefix of shorter, but the empty one
  if (!distances) return 0;
  ROLLED for (i32 j = 0; j < shorter.length; j++) distances[j] = j + 1;
  i32 left = 0;
  ROLLED for (i32 i = 0; i < longer.length; i++) {
    const u8 byte = longer.bytes[i];
    i32 diagonal = i;
    left = i + 1;
    ROLLED for (i32 j = 0; j < shorter.length && check.not_canceled(); j++) {
      const i32 above = distances[j];
      distances[j] = left = min(min(above, left) + 1, diagonal + (byte != shorter.bytes[j]));
      diagonal = above;
    }
  }
  return left;
}

__device__ inline double jaro_similarity(Scratch& scratch, Str a, Str b, CancelCheck& check) {
  const i32 a_words = (a.length + 31) / 32, words = a_words + (b.length + 31) / 32, reach = max(max(a.length, b.length) / 2 - 1, 0);
  Workspace room;
  u32* const in_a = (u32*)room.words(scratch, words);  // a bit for each byte that has a match
  if (!in_a) return 0;
  u32* const in_b = in_a + a_words;
  ROLLED for (i32 i = 0; i < words; i++) in_a[i] = 0;
  const auto has = [](const u32* bits, i32 at) { return bits[at / 32] >> at % 32 & 1; };
  i32 matches = 0, misplaced = 0;
  ROLLED for (i32 i = 0; i < a.length; i++) {
    ROLLED for (i32 j = max(i - reach, 0); j < b.length && j - i <= reach && check.not_canceled(); j++) {
      if (b.bytes[j] != a.bytes[i] || has(in_b, j)) continue;
      in_a[i / 32] |= 1u << i % 32, in_b[j / 32] |= 1u << j % 32, matches++;
      break;
    }
  }
  if (matches == 0) return 0;
  ROLLED for (i32 i = 0, j = 0; i < a.length; i++) {
    if (!has(in_a, i)) continue;
    while (!has(in_b, j)) j++;
    misplaced += a.bytes[i] != b.bytes[j++];
  }
  return ((double)matches / a.length + (double)matches / b.length + (double)(matches - misplaced / 2) / matches) / 3;
}

__device__ inline double jaro_winkler_similarity(Scratch& scratch, Str a, Str b, CancelCheck& check) {
  constexpr i32 longest_prefix = 4;
  constexpr double weight = 0.1, threshold = 0.7;
  const double score = jaro_similarity(scratch, a, b, check);
  i32 prefix = 0;
  while (score > threshold && prefix < min(min(a.length, b.length), longest_prefix) && a.bytes[prefix] == b.bytes[prefix]) prefix++;
  return score + prefix * weight * (1 - score);
}
