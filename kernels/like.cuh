// LIKE. The host splits a constant pattern without _ into pieces, which are cut off the string in
// turn. Any other pattern is interpreted.
#pragma once
#include "string_compare.cuh"
#include "utf8.cuh"

// What is left of a string once a piece is missing. Every later cut fails on it.
__device__ inline Str unmatched() { return {nullptr, -1}; }

__device__ inline bool matched(Str rest) { return rest.length >= 0; }

__device__ inline Str after_prefix(Str s, Needle piece) { return starts_with(s, piece) ? s.after(piece.text.length) : unmatched(); }

__device__ inline Str before_suffix(Str s, Needle piece) {
  return ends_with(s, piece) ? s.first(s.length - piece.text.length) : unmatched();
}

__device__ inline Str after_first(Str s, Needle piece) {
  const i32 position = find_needle(s, piece);
  return position >= 0 ? s.after(position + piece.text.length) : unmatched();
}

constexpr i32 no_escape = -1;

// The pattern does not end in a lone escape. A mismatch need only go back to the latest %.
__device__ inline bool like(Str s, Str pattern, i32 escape = no_escape) {
  i32 at = 0, next = 0, retry_at = 0, retry_next = -1;
  while (at < s.length) {
    if (next < pattern.length) {
      const bool escaped = pattern.bytes[next] == escape;
      const u8 wanted = pattern.bytes[next + escaped];
      next += 1 + escaped;
      if (!escaped && wanted == '%') {
        if (next == pattern.length) return true;
        retry_at = at, retry_next = next;
        continue;
      }
      if (!escaped && wanted == '_') {
        at = character_end(s, at);
        continue;
      }
      if (s.bytes[at++] == wanted) continue;
    }
    if (retry_next < 0) return false;
    at = retry_at = character_end(s, retry_at), next = retry_next;
  }
  while (next < pattern.length && pattern.bytes[next] == '%' && escape != '%') next++;
  return next == pattern.length;
}

__device__ inline bool like_escaped(Str s, Str pattern, Str escape, bool& failed) {
  const i32 byte = escape.length > 0 ? escape.bytes[0] : no_escape;
  i32 end = 0;
  while (end < pattern.length) end += pattern.bytes[end] == byte ? 2 : 1;
  failed = escape.length > 1 || end > pattern.length;
  return !failed && like(s, pattern, byte);
}
