// The pieces of the parsers. A function named cut_ takes what it reads off the front of its Str.
#pragma once
#include "scalar.cuh"

__device__ inline bool is_digit(u8 byte) { return (u8)(byte - '0') < 10; }
__device__ inline bool is_space(u8 byte) { return byte == ' ' || (u8)(byte - '\t') < 5; }
__device__ inline u8 folded(u8 byte) { return (u8)(byte - 'A') < 26 ? byte | 0x20 : byte; }

// 16 for anything else.
__device__ inline i32 hex_digit(u8 byte) { return is_digit(byte) ? byte - '0' : (u8)(folded(byte) - 'a') < 6 ? folded(byte) - 'a' + 10 : 16; }

// The byte at a position, or 0 past the end.
__device__ inline u8 peek(Str s, i32 at = 0) { return at < s.length ? s.bytes[at] : 0; }

__device__ inline Str skip_spaces(Str s) {
  while (is_space(peek(s))) s = s.after(1);
  return s;
}

__device__ inline Str trim_spaces(Str s) {
  while (s.length > 0 && is_space(s.bytes[s.length - 1])) s.length--;
  return skip_spaces(s);
}

__device__ inline bool cut_byte(Str& s, u8 byte) {
  const bool found = peek(s) == byte;
  if (found) s = s.after(1);
  return found;
}

// Reads an optional sign, and reports whether it is a minus.
__device__ inline bool cut_sign(Str& s) { return !cut_byte(s, '+') && cut_byte(s, '-'); }

// Reads a lower-case word in any case.
__device__ inline bool cut_word(Str& s, const char* word) {
  i32 at = 0;
  for (; word[at]; at++) {
    if (folded(peek(s, at)) != word[at]) return false;
  }
  s = s.after(at);
  return true;
}

__device__ inline bool is_word(Str s, const char* word) { return cut_word(s, word) && s.length == 0; }

// Reads up to limit digits, at most 9, and returns how many there were.
__device__ inline i32 cut_number(Str& s, i32 limit, i32& number) {
  i32 digits = 0;
  for (number = 0; digits < limit && is_digit(peek(s, digits)); digits++) number = 10 * number + (s.bytes[digits] - '0');
  s = s.after(digits);
  return digits;
}

// Counts digits, between which an underscore may stand.
__device__ inline i32 cut_digits(Str& s) {
  i32 count = 0;
  for (; is_digit(peek(s)); count++) s = s.after(peek(s, 1) == '_' && is_digit(peek(s, 2)) ? 2 : 1);
  return count;
}

// [+-] digits [. digits] [e [+-] digits], with a digit on at least one side of the point.
struct Numeral {
  bool valid, negative;
  Str mantissa;      // with its point and underscores
  i64 whole_digits;  // how many digits lie before the point once the exponent has moved it
};

__device__ inline Numeral scan_numeral(Str s) {
  Numeral numeral;
  numeral.negative = cut_sign(s);
  const Str start = s;
  const i32 whole = cut_digits(s), fraction = cut_byte(s, '.') ? cut_digits(s) : 0;
  numeral.mantissa = start.first(start.length - s.length);
  numeral.whole_digits = whole;
  numeral.valid = whole + fraction > 0;
  if (cut_word(s, "e")) {
    const bool negative = cut_sign(s);
    const Str digits = s;
    numeral.valid &= cut_digits(s) > 0;
    i32 exponent = 0;
    for (i32 at = 0; at < digits.length - s.length; at++) {
      if (digits.bytes[at] != '_') exponent = 10 * exponent + (digits.bytes[at] - '0');
      if (exponent > 100000000) exponent = 100000000;
    }
    numeral.whole_digits += negative ? -exponent : exponent;
  }
  numeral.valid &= s.length == 0;
  return numeral;
}
