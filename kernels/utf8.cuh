// The characters of UTF-8 strings. Nothing here reads outside a string, even if it is malformed.
#pragma once
#include "words.cuh"

__device__ inline bool continues_character(u8 byte) { return (byte & 0xc0) == 0x80; }

__device__ inline i32 count_characters(Str s) {
  i32 count = s.length;
  ROLLED for (i32 at = 0; at < s.length; at += 8) {
    const u64 word = word_at(s, at);
    count -= __popcll(word & ~(word << 1) & high_bits);
  }
  return count;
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

// The bytes taken by the first count characters, or by all of s if it has fewer.
__device__ inline i32 bytes_of_characters(Str s, i64 count) {
  if (count >= s.length) return s.length;
  i32 at = 0;
  for (i32 left = count < 0 ? 0 : (i32)count; left > 0 && at < s.length;) {
    const i32 room = s.length - at < 8 ? s.length - at : 8, run = left < room ? left : room;
    if ((word_at(s, at) & first_bytes(run) & high_bits) == 0) {
      at += run, left -= run;
    } else {
      at = character_end(s, at), left--;
    }
  }
  return at;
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
