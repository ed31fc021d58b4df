// Upper and lower case for all of Unicode.
#pragma once
#include "status.cuh"
#include "utf8.cuh"

// The code points outside ASCII that change, in order, each followed by what it becomes.
struct CaseTable {
  const i32* pairs;
  i32 count;
};

// letter_a is 'a' or 'A': the first of the ASCII letters that change.
__device__ inline i32 other_case(i32 point, i32 letter_a, CaseTable table) {
  if (point < 0x80) return (u32)(point - letter_a) < 26 ? point ^ 0x20 : point;
  i32 low = 0;
  for (i32 high = table.count; high - low > 1;) {
    const i32 middle = (low + high) / 2;
    if (table.pairs[2 * middle] <= point) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return table.pairs[2 * low] == point ? table.pairs[2 * low + 1] : point;
}

// A character's length may change with its case, so this measures before it writes.
__device__ inline Str change_unicode_case(Scratch& scratch, Str s, i32 letter_a, CaseTable table) {
  i64 length = 0;
  for (i32 at = 0; at < s.length;) length += encoded_length(other_case(decode_character(s, at), letter_a, table));
  u8* const out = scratch.allocate(length);
  if (!out) return {};
  u8* end = out;
  for (i32 at = 0; at < s.length;) end = encode_character(end, other_case(decode_character(s, at), letter_a, table));
  return {out, (i32)length};
}

__device__ inline Str change_case(Scratch& scratch, Str s, i32 letter_a, CaseTable table) {
  u8* const out = scratch.allocate(s.length);
  if (!out) return {};
  for (i32 at = 0; at < s.length; at += 8) {
    const u64 word = word_at(s, at);
    if (word & high_bits) {
      scratch.trim({out, 0});
      return change_unicode_case(scratch, s, letter_a, table);
    }
    // Each sum carries into a byte's high bit from one end of the alphabet on.
    const u64 letters = (word + (0x80 - letter_a) * low_bits) & ~(word + (0x80 - letter_a - 26) * low_bits) & high_bits;
    *(u64*)(out + at) = word ^ letters >> 2;
  }
  return {out, s.length};
}

__device__ inline Str to_lower(Scratch& scratch, Str s, CaseTable table) { return change_case(scratch, s, 'A', table); }
__device__ inline Str to_upper(Scratch& scratch, Str s, CaseTable table) { return change_case(scratch, s, 'a', table); }
