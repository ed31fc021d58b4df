// Finding values in JSON text, as internal/data/jsondoc does. A valid document is taken on trust. On other text
// the results are arbitrary, but nothing reads out of bounds.
#pragma once
#include "text_scan.cuh"
#include "utf8.cuh"

__device__ inline bool is_json_space(u8 byte) { return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t'; }
__device__ inline bool opens_container(u8 byte) { return (byte | 0x20) == '{'; }
__device__ inline bool closes_container(u8 byte) { return (byte | 0x20) == '}'; }

// These take the position where something starts, and give the one after it.

__device__ inline i32 json_space_end(Str s, i32 at) {
  while (is_json_space(peek(s, at))) at++;
  return at;
}

__device__ inline i32 json_digits_end(Str s, i32 at) {
  while (is_digit(peek(s, at))) at++;
  return at;
}

__device__ inline i32 json_string_end(Str s, i32 at) {
  ROLLED for (at++; at < s.length && s.bytes[at] != '"';) at += s.bytes[at] == '\\' ? 2 : 1;
  return at < s.length ? at + 1 : s.length;
}

// Of a number or a word.
__device__ inline i32 json_scalar_end(Str s, i32 at) {
  while (at < s.length && s.bytes[at] != ',' && !closes_container(s.bytes[at]) && !is_json_space(s.bytes[at])) at++;
  return at;
}

__device__ inline i32 json_value_end(Str s, i32 at) {
  if (peek(s, at) != '"' && !opens_container(peek(s, at))) return json_scalar_end(s, at);
  i32 depth = 0;
  do {
    const u8 byte = s.bytes[at];
    at = byte == '"' ? json_string_end(s, at) : at + 1;
    depth += opens_container(byte) - closes_container(byte);
  } while (depth > 0 && at < s.length);
  return at;
}

// Steps over an opening bracket or a comma, to where the next child starts. It gives -1 if none does.
__device__ inline i32 json_next_child(Str s, i32 at) {
  if (at >= s.length || closes_container(s.bytes[at])) return -1;
  at = json_space_end(s, at + 1);
  return at >= s.length || closes_container(s.bytes[at]) ? -1 : at;
}

__device__ inline i32 json_next_sibling(Str s, i32 value) { return json_next_child(s, json_space_end(s, json_value_end(s, value))); }

// Reads \uXXXX, or gives -1.
__device__ inline i32 json_code_unit(Str s, i32 at) {
  if (peek(s, at) != '\\' || peek(s, at + 1) != 'u') return -1;
  i32 unit = 0;
  ROLLED for (i32 i = 2; i < 6; i++) {
    const i32 digit = hex_digit(peek(s, at + i));
    if (digit == 16) return -1;
    unit = unit << 4 | digit;
  }
  return unit;
}

// Decodes the escape at a position, and moves past it. It gives -1 for an invalid one, as half a surrogate pair is.
__device__ inline i32 json_escape(Str s, i32& at) {
  const i32 start = at;
  at += 2;
  switch (const u8 letter = peek(s, start + 1)) {
    case '"': case '\\': case '/': return letter;
    case 'b': return '\b';
    case 'f': return '\f';
    case 'n': return '\n';
    case 'r': return '\r';
    case 't': return '\t';
  }
  const i32 high = json_code_unit(s, start);
  at = start + 6;
  if (high < 0xd800 || high > 0xdfff) return high;
  const i32 low = json_code_unit(s, at);
  at += 6;
  return high < 0xdc00 && low >= 0xdc00 && low <= 0xdfff ? 0x10000 + ((high - 0xd800) << 10) + low - 0xdc00 : -1;
}

// Whether the string that starts at a position says that text.
__device__ inline bool json_says(Str s, i32 at, Str text) {
  i32 matched = 0;
  for (at++; at < s.length && s.bytes[at] != '"';) {
    if (matched == text.length) return false;
    if (s.bytes[at] == '\\' ? json_escape(s, at) != decode_character(text, matched) : s.bytes[at++] != text.bytes[matched++]) return false;
  }
  return matched == text.length;
}

// The elements of the array at a position; 0 for anything else.
__device__ inline i32 json_count_elements(Str s, i32 at) {
  if (peek(s, at) != '[') return 0;
  i32 count = 0;
  for (at = json_next_child(s, at); at >= 0; at = json_next_sibling(s, at)) count++;
  return count;
}

// As jsondoc.Path.Pack writes it, after the number of steps. Its key follows, in whole words.
struct JsonStep {
  i64 reads_object, from_end;
  i64 index;  // negative if it reads no array
  i64 key_length;
};

// Where the child that a step chooses starts, or -1.
__device__ inline i32 json_enter(Str s, i32 at, const JsonStep* step) {
  if (peek(s, at) == '{' && step->reads_object) {
    const Str key = {(const u8*)(step + 1), (i32)step->key_length};
    for (at = json_next_child(s, at); at >= 0;) {
      const i32 value = json_space_end(s, json_space_end(s, json_string_end(s, at)) + 1);
      if (json_says(s, at, key)) return value;
      at = json_next_sibling(s, value);
    }
    return -1;
  }
  if (peek(s, at) != '[') return -1;
  i64 before = step->from_end ? json_count_elements(s, at) - step->index : step->index;
  if (before < 0) return -1;
  for (at = json_next_child(s, at); at >= 0 && before > 0; before--) at = json_next_sibling(s, at);
  return at;
}

// The value at a path, which is empty if there is none.
__device__ __noinline__ Str json_find(Str s, const i64* path) {
  i32 at = json_space_end(s, 0);
  for (i64 steps = *path++; steps > 0 && at >= 0; steps--) {
    const JsonStep* step = (const JsonStep*)path;
    at = json_enter(s, at, step);
    path = (const i64*)(step + 1) + (step->key_length + 7) / 8;
  }
  return at < 0 || at >= s.length ? Str{} : s.first(json_value_end(s, at)).after(at);
}

__device__ inline i64 json_array_length(Str document, const i64* path, bool& absent) {
  const Str value = json_find(document, path);
  absent = value.length == 0;
  return json_count_elements(value, 0);
}
