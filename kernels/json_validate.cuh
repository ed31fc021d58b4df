// The cast from text to JSON. The grammar is that of RFC 8259, with trailing commas, NaN and Infinity.
#pragma once
#include "json_scan.cuh"

constexpr i32 json_max_depth = 1000;

// These give the position after what they check, or -1 for a mistake.

__device__ inline i32 check_json_string(Str s, i32 at) {
  for (at++; peek(s, at) != '"';) {
    if (peek(s, at) < ' ') return -1;
    if (s.bytes[at] != '\\') {
      at++;
    } else if (json_escape(s, at) < 0) {
      return -1;
    }
  }
  return at + 1;
}

__device__ inline i32 check_json_number(Str s, i32 at) {
  at += s.bytes[at] == '-';
  i32 end = json_digits_end(s, at);
  if (s.bytes[at] == '0' && end > at + 1) return -1;
  if (peek(s, end) == '.') {
    at = end + 1, end = json_digits_end(s, at);
    if (end == at) return -1;
  }
  if (folded(peek(s, end)) == 'e') {
    at = end + 1 + (peek(s, end + 1) == '+' || peek(s, end + 1) == '-'), end = json_digits_end(s, at);
    if (end == at) return -1;
  }
  return end;
}

__device__ inline i32 check_json_word(Str s, i32 at) {
  const i32 end = json_scalar_end(s, at);
  Str word = s.first(end).after(at);
  bool lower_case = true;
  ROLLED for (i32 i = at; i < end; i++) lower_case &= s.bytes[i] >= 'a';
  if (lower_case && (is_word(word, "true") || is_word(word, "false") || is_word(word, "null"))) return end;
  cut_byte(word, '-');
  return is_word(word, "nan") || is_word(word, "inf") || is_word(word, "infinity") ? end : -1;
}

// With its colon, and the space after that.
__device__ inline i32 check_json_key(Str s, i32 at) {
  if (peek(s, at) != '"' || (at = check_json_string(s, at)) < 0) return -1;
  at = json_space_end(s, at);
  return peek(s, at) == ':' ? json_space_end(s, at + 1) : -1;
}

// The open containers, as a bit each that is set for an object.
struct JsonNesting {
  u64 objects[(json_max_depth + 63) / 64] = {};
  i32 depth = 0;
  u8 closing = 0;  // the bracket that will close the innermost; 0 outside them all

  __device__ void open(u8 bracket) {
    objects[depth / 64] = (objects[depth / 64] & ~(1ULL << depth % 64)) | (u64)(bracket == '{') << depth % 64;
    depth++, closing = bracket == '{' ? '}' : ']';
  }

  __device__ void close() {
    depth--;
    closing = depth == 0 ? 0 : objects[(depth - 1) / 64] >> (depth - 1) % 64 & 1 ? '}' : ']';
  }
};

// The loop takes one child a turn.
__device__ __noinline__ bool is_json(Str s) {
  JsonNesting nesting;
  for (i32 at = json_space_end(s, 0);;) {
    if (nesting.closing == '}' && (at = check_json_key(s, at)) < 0) return false;
    const u8 first = peek(s, at);
    if (first == '"') {
      at = check_json_string(s, at);
    } else if (is_digit(first) || (first == '-' && is_digit(peek(s, at + 1)))) {
      at = check_json_number(s, at);
    } else if (!opens_container(first)) {
      at = check_json_word(s, at);
    } else {
      if (nesting.depth == json_max_depth) return false;
      nesting.open(first);
      at = json_space_end(s, at + 1);
      if (peek(s, at) != nesting.closing) continue;
    }
    if (at < 0) return false;
    for (; nesting.closing != 0; at++, nesting.close()) {
      at = json_space_end(s, at);
      const bool comma = peek(s, at) == ',';
      if (comma) at = json_space_end(s, at + 1);
      if (peek(s, at) == nesting.closing) continue;
      if (!comma) return false;
      break;
    }
    if (nesting.closing == 0) return json_space_end(s, at) == s.length;
  }
}

__device__ inline Str parse_json(Str s, bool& failed) {
  failed = !is_json(s);
  return failed ? Str{} : s;
}
