// Blobs from text: ASCII, with \xHH for any byte.
#pragma once
#include "scratch.cuh"
#include "text_scan.cuh"

__device__ inline Str parse_blob(Scratch& scratch, Str s, bool& failed) {
  u8* const out = scratch.allocate(s.length);
  if (!out) return {};
  i32 length = 0;
  while (s.length > 0) {
    const bool escaped = s.bytes[0] == '\\';
    const i32 high = hex_digit(peek(s, 2)), low = hex_digit(peek(s, 3));
    failed = escaped ? peek(s, 1) != 'x' || (high | low) >= 16 : s.bytes[0] >= 0x80;
    if (failed) return {};
    out[length++] = escaped ? high << 4 | low : s.bytes[0];
    s = s.after(escaped ? 4 : 1);
  }
  return {out, length};
}
