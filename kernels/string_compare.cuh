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

__device__ inline bool equal_strings(Str a, Str b) { return a.length == b.length && equal_from(a, b, 0); }

__device__ inline bool equal_strings(Str s, Needle needle) {
  return s.length == needle.text.length && (s.length == 0 || (word_at(s, 0) == needle.head && equal_from(s, needle.text, 8)));
}

// Negative, zero or positive as a sorts before, with or after b.
__device__ inline i32 compare_strings(Str a, Str b) {
  const i32 shared = a.length < b.length ? a.length : b.length;
  ROLLED for (i32 at = 0; at < shared; at += 8) {
    const u64 x = word_at(a.first(shared), at), y = word_at(b.first(shared), at);
    if (x != y) {
      const i32 shift = (__ffsll((i64)(x ^ y)) - 1) & ~7;
      return (i32)(u8)(x >> shift) - (i32)(u8)(y >> shift);
    }
  }
  return a.length - b.length;
}

__device__ inline bool starts_with(Str s, Needle prefix) {
  return s.length >= prefix.text.length && equal_strings(s.first(prefix.text.length), prefix);
}

__device__ inline bool ends_with(Str s, Needle suffix) {
  return s.length >= suffix.text.length && equal_strings(s.after(s.length - suffix.text.length), suffix);
}

// The byte position at which the needle first occurs, or -1. Each aligned word is read once, and
// its 8 positions are tested together against the needle's first 3 bytes, so that a warp seldom
// stops to compare the rest.
__device__ inline i32 find_needle(Str s, Needle needle) {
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

__device__ inline bool contains(Str s, Needle needle) { return find_needle(s, needle) >= 0; }
