// Comparing and searching strings by their bytes.
#pragma once
#include "words.cuh"

// A string to look for, with its first word at hand. The host prepares a constant one.
struct Needle {
  Str text;
  u64 head;
};

__device__ inline Needle needle_of(Str s) { return {s, s.length > 0 ? word_at(s, 0) : 0}; }

// For strings of one length.
__device__ inline bool equal_from(Str a, Str b, i32 at) {
  ROLLED for (; at < a.length; at += 8) {
    if (word_at(a, at) != word_at(b, at)) return false;
  }
  return true;
}

// For strings of one length, the position of the first word in which they differ, or -1.
__device__ __forceinline__ i32 first_difference(Str a, Str b) {
  const u32 lanes = __activemask();
  const auto search = [=](i32 from, i32 count) {
    ROLLED for (i32 at = from; at < from + count; at += 8) {
      if (word_at(a, at) != word_at(b, at)) return at;
    }
    return -1;
  };
  // Most strings that differ do so early.
  const i32 early = search(0, min(a.length, long_string));
  return unless_long(lanes, early < 0 ? a.length : 0, early, [=](Team team) { return team.find_first(a.length, search); });
}

__device__ inline bool equal_strings(Str a, Str b) {
  const i32 length = a.length == b.length ? a.length : 0;
  return first_difference(a.first(length), b.first(length)) < 0 && a.length == b.length;
}

__device__ inline bool equal_strings(Str s, Needle needle) {
  return s.length == needle.text.length && (s.length == 0 || (word_at(s, 0) == needle.head && equal_from(s, needle.text, 8)));
}

// Negative, zero or positive as a sorts before, with or after b.
__device__ inline i32 compare_strings(Str a, Str b) {
  const i32 shared = a.length < b.length ? a.length : b.length;
  const i32 at = first_difference(a.first(shared), b.first(shared));
  if (at < 0) return a.length - b.length;
  const u64 x = word_at(a.first(shared), at), y = word_at(b.first(shared), at);
  const i32 shift = (__ffsll((i64)(x ^ y)) - 1) & ~7;
  return (i32)(u8)(x >> shift) - (i32)(u8)(y >> shift);
}

__device__ inline bool starts_with(Str s, Needle prefix) {
  return s.length >= prefix.text.length && equal_strings(s.first(prefix.text.length), prefix);
}

__device__ inline bool ends_with(Str s, Needle suffix) {
  return s.length >= suffix.text.length && equal_strings(s.after(s.length - suffix.text.length), suffix);
}

// One lane's find_needle. Each aligned word is read once, and its 8 positions are tested together
// against the needle's first 3 bytes, so that a warp seldom stops to compare the rest.
__device__ inline i32 scan_for_needle(Str s, Needle needle) {
  const i32 size = needle.text.length, last = s.length - size;
  if (last < 0) return -1;
  if (size == 0) return 0;
  const u64 first = (u8)needle.head * low_bits;
  const u64 second = (u8)(needle.head >> 8) * low_bits, has_second = size > 1 ? ~0ULL : 0;
  const u64 third = (u8)(needle.head >> 16) * low_bits, has_third = size > 2 ? ~0ULL : 0;
  i32 at = -(i32)((u64)s.bytes % 8);
  const u64* words = (const u64*)(s.bytes + at);
  for (u64 word = *words, next; at <= last; at += 8, word = next) {
    next = s.length - at > 8 ? *++words : 0;
    const u64 differs = (word ^ first) | (((word >> 8 | next << 56) ^ second) & has_second) |
                        (((word >> 16 | next << 48) ^ third) & has_third);
    // This marks every zero byte, and at worst a few others.
    for (u64 marks = (differs - low_bits) & ~differs & high_bits; marks != 0; marks &= marks - 1) {
      const i32 shift = __ffsll((i64)marks) - 8, position = at + shift / 8;
      const u64 found = word >> shift | next << 1 << (63 - shift);
      if ((found & first_bytes(size)) == needle.head && (u32)position <= (u32)last &&
          equal_from(s.after(position).first(size), needle.text, 8)) {
        return position;
      }
    }
  }
  return -1;
}

// The byte position at which the needle first occurs, or -1.
__device__ inline i32 find_needle(Str s, Needle needle) {
  const u32 lanes = __activemask();
  const i32 starts = s.length - needle.text.length + 1;
  const auto search = [=](i32 from, i32 count) {
    const i32 found = scan_for_needle(s.after(from).first(count + needle.text.length - 1), needle);
    return found < 0 ? -1 : from + found;
  };
  const i32 early = search(0, min(starts, long_string));
  return unless_long(lanes, early < 0 ? starts : 0, early, [=](Team team) { return team.find_first(starts, search); });
}

__device__ inline bool contains(Str s, Needle needle) { return find_needle(s, needle) >= 0; }
