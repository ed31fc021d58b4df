// String functions whose result is a part of their operand, or a position in it.
#pragma once
#include "string_compare.cuh"
#include "utf8.cuh"

constexpr i64 substring_limit = 0xffffffffLL;

__device__ inline bool beyond_substring_limit(i64 count) { return count > substring_limit || count < -substring_limit - 1; }

// A negative position counts from the end, and a negative count runs backwards.
__device__ inline Str substring(Str s, i64 position, i64 count) {
  if (beyond_substring_limit(position) || beyond_substring_limit(count)) return {};
  const i64 anchor = position < 0 ? count_characters(s) + position : position - 1;
  const i64 end = count < 0 ? anchor : anchor + count;
  i64 start = count < 0 ? anchor + count : anchor;
  if (start < 0) start = 0;
  const Str rest = s.after(bytes_of_characters(s, start));
  return rest.first(bytes_of_characters(rest, end - start));
}

__device__ inline Str left_characters(Str s, i64 count) {
  return s.first(bytes_of_characters(s, count < 0 ? count_characters(s) + count : count));
}

__device__ inline Str right_characters(Str s, i64 count) {
  if (count < -(i64)s.length) return {};
  return s.after(bytes_of_characters(s, count < 0 ? -count : count_characters(s) - count));
}

__device__ inline bool has_character(Str set, Str character) {
  ROLLED for (i32 at = 0; at + character.length <= set.length; at++) {
    i32 same = 0;
    while (same < character.length && set.bytes[at + same] == character.bytes[same]) same++;
    if (same == character.length) return true;
  }
  return false;
}

__device__ inline Str trim_start(Str s, Str set) {
  while (s.length > 0) {
    const i32 end = character_end(s, 0);
    if (!has_character(set, s.first(end))) break;
    s = s.after(end);
  }
  return s;
}

__device__ inline Str trim_end(Str s, Str set) {
  while (s.length > 0) {
    const i32 start = character_start(s, s.length);
    if (!has_character(set, s.after(start))) break;
    s = s.first(start);
  }
  return s;
}

// In characters, from 1, or 0.
__device__ inline i32 position_of(Str s, Needle needle) {
  const i32 position = find_needle(s, needle);
  return position < 0 ? 0 : count_characters(s.first(position)) + 1;
}

// Counts occurrences that do not overlap, of a needle that is not empty.
__device__ inline i32 count_occurrences(Str s, Needle needle) {
  i32 count = 0;
  for (i32 position; (position = find_needle(s, needle)) >= 0; count++) s = s.after(position + needle.text.length);
  return count;
}

// An empty separator splits characters.
__device__ inline Str split_part(Str s, Str separator, i64 number) {
  const Needle needle = needle_of(separator);
  if (number < 0) number += separator.length == 0 ? count_characters(s) + 1LL : count_occurrences(s, needle) + 2LL;
  if (number <= 0) return {};
  if (separator.length == 0) return substring(s, number, 1);
  for (;; number--) {
    const i32 position = find_needle(s, needle);
    if (number == 1) return position < 0 ? s : s.first(position);
    if (position < 0) return {};
    s = s.after(position + separator.length);
  }
}
