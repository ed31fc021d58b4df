// The characters of UTF-8 strings. Nothing here reads outside a string, even if it is malformed.
#pragma once
#include "words.cuh"

__device__ inline bool continues_character(u8 byte) { return (byte & 0xc0) == 0x80; }

// The characters that start in s.
__device__ __forceinline__ i32 count_characters(Team team, Str s) {
  i32 continuing = 0;
  each_word(team, s, [&](i32, u64 word) { continuing += __popcll(word & ~(word << 1) & high_bits); });
  return s.length - (i32)team.sum(continuing);
}

__device__ inline i32 count_characters(Str s) {
  const u32 lanes = __activemask();
  const i32 count = s.length < long_string ? count_characters(alone(), s) : 0;
  return unless_long(lanes, s.length, count, [=](Team team) { return count_characters(team, s); });
}

// The end of the character that starts at a position inside s.
__device__ inline i32 character_end(Str s, i32 at) {
  do at++;
  while (at < s.length && continues_character(s.bytes[at]));
  return at;
}

// The start of the character that ends at a position after the start of s.
__device__ inline i32 character_start(Str s, i32 end) {
  do end--;
  while (end > 0 && continues_character(s.bytes[end]));
  return end;
}

// The start of the first character at or after a position, or the end of s.
__device__ inline i32 character_boundary(Str s, i64 at) { return at <= 0 ? 0 : at < s.length ? character_end(s, (i32)at - 1) : s.length; }

__device__ __forceinline__ i32 skip_characters(Str s, i32 at, i32 left) {
  while (left > 0 && at < s.length) {
    const i32 room = s.length - at < 8 ? s.length - at : 8, run = left < room ? left : room;
    if ((word_at(s, at) & first_bytes(run) & high_bits) == 0) {
      at += run, left -= run;
    } else {
      at = character_end(s, at), left--;
    }
  }
  return at;
}

// The bytes taken by the first count characters, or by all of s if it has fewer.
__device__ inline i32 bytes_of_characters(Str s, i64 count) {
  const u32 lanes = __activemask();
  const i32 wanted = count < 0 || count >= s.length ? 0 : (i32)count;
  const i32 bytes = count >= s.length ? s.length : wanted < long_string ? skip_characters(s, 0, wanted) : 0;
  return unless_long(lanes, wanted, bytes, [=](Team team) {
    i32 at = 0, left = wanted;
    // So many bytes cannot start more characters than are left, and start at least a quarter as many.
    while (left >= long_string / 8 && at < s.length) {
      const Str piece = s.after(at).first(min(left, s.length - at));
      at += piece.length, left -= count_characters(team, piece);
    }
    return skip_characters(s, character_boundary(s, at), left);
  });
}

// Decodes the character at a position inside s, and moves the position past it.
__device__ inline i32 decode_character(Str s, i32& at) {
  const i32 lead = s.bytes[at++];
  if (lead < 0x80) return lead;
  i32 following = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3, point = lead & 0x3f >> following;
  ROLLED for (; following > 0 && at < s.length; following--) point = point << 6 | (s.bytes[at++] & 0x3f);
  return point;
}

__device__ inline i32 first_code_point(Str s) {
  i32 at = 0;
  return s.length > 0 ? decode_character(s, at) : 0;
}

__device__ inline i32 encoded_length(i32 point) { return point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4; }

// Returns the end of what it wrote.
__device__ inline u8* encode_character(u8* to, i32 point) {
  const i32 length = encoded_length(point);
  for (i32 i = length - 1; i > 0; i--, point >>= 6) to[i] = 0x80 | (point & 0x3f);
  to[0] = length == 1 ? point : 0xf00 >> length | point;
  return to + length;
}
