// UUIDs to and from text. One is stored with its first bit flipped.
#pragma once
#include "format.cuh"
#include "text_scan.cuh"

__device__ inline Str format_uuid(Scratch& scratch, i128 stored) {
  TextWriter out(scratch, 40);
  if (!out.bytes) return {};
  u128 rest = (u128)stored ^ (u128)1 << 127;
  for (i32 i = 0; i < 32; i++, rest <<= 4) {
    if (i >= 8 && i <= 20 && i % 4 == 0) out.put('-');
    const u32 digit = (u32)(rest >> 124);
    out.put(digit < 10 ? '0' + digit : 'a' + digit - 10);
  }
  return out.finish();
}

// 32 hexadecimal digits, with hyphens anywhere, and perhaps in braces.
__device__ inline i128 parse_uuid(Str s, bool& failed) {
  const bool braced = s.length > 1 && s.bytes[0] == '{' && s.bytes[s.length - 1] == '}';
  u128 bits = 0;
  i32 digits = 0;
  for (i32 at = braced; at < s.length - braced && !failed; at++) {
    if (s.bytes[at] == '-') continue;
    const i32 digit = hex_digit(s.bytes[at]);
    failed = digit > 15;
    bits = bits << 4 | digit;
    digits++;
  }
  failed |= digits != 32;
  return (i128)(bits ^ (u128)1 << 127);
}
