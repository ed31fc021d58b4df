// Integers, decimals and blobs as text, written to the thread's scratch.
#pragma once
#include "arithmetic.cuh"
#include "scratch.cuh"

// Writes a string whose greatest length is known.
struct TextWriter {
  Scratch& scratch;
  u8* bytes;  // nullptr if the scratch ran out: nothing may be put then
  i32 length = 0;

  __device__ TextWriter(Scratch& scratch, i64 capacity) : scratch(scratch), bytes(scratch.allocate(capacity)) {}

  __device__ void put(i32 byte) { bytes[length++] = (u8)byte; }

  __device__ void put_text(const char* text) {
    while (*text) put(*text++);
  }

  // With zeros before it up to that width.
  __device__ void put_number(u64 x, i32 width = 1) {
    i32 digits = 1;
    for (u64 limit = 10; digits < 20 && x >= limit; limit *= 10) digits++;
    if (digits < width) digits = width;
    ROLLED for (i32 i = digits - 1; i >= 0; i--, x /= 10) bytes[length + i] = '0' + x % 10;
    length += digits;
  }

  __device__ Str finish() { return scratch.trim({bytes, length}); }
};

// An integer has a scale of 0. A type with no room for a whole digit gets no zero before the point.
__device__ inline Str format_decimal(Scratch& scratch, i128 x, i32 scale, bool has_whole_digit) {
  TextWriter out(scratch, 48);
  if (!out.bytes) return {};
  if (x < 0) out.put('-');
  const u128 size = magnitude(x);
  i32 width = scale + has_whole_digit;
  u64 low = (u64)size;
  constexpr u64 nineteen_digits = 10000000000000000000ULL;
  if (size >= nineteen_digits) {
    const u64 high = (u64)divide_wide(size, nineteen_digits);
    out.put_number(high, width - 19);
    low -= high * nineteen_digits, width = 19;
  }
  out.put_number(low, width);
  if (scale > 0) {
    ROLLED for (i32 i = out.length; i > out.length - scale; i--) out.bytes[i] = out.bytes[i - 1];
    out.bytes[out.length++ - scale] = '.';
  }
  return out.finish();
}

// Printable ASCII stays as it is. Other bytes, quotes and backslashes become \xHH.
__device__ inline Str format_blob(Scratch& scratch, Str blob) {
  TextWriter out(scratch, 4 * (i64)blob.length);
  if (!out.bytes) return {};
  for (i32 at = 0; at < blob.length; at++) {
    const u8 byte = blob.bytes[at];
    if (byte >= ' ' && byte <= '~' && byte != '\\' && byte != '\'' && byte != '"') {
      out.put(byte);
      continue;
    }
    out.put_text("\\x");
    out.put("0123456789ABCDEF"[byte / 16]);
    out.put("0123456789ABCDEF"[byte % 16]);
  }
  return out.finish();
}
