// Bytes as text and back: the escapes of URLs, Base64 and hexadecimal.
#pragma once
#include "text_scan.cuh"
#include "word_writer.cuh"

__device__ inline void put_nibble(WordWriter& out, u32 nibble, char ten) { out.put(nibble < 10 ? '0' + nibble : ten + nibble - 10); }
__device__ inline void put_hex_byte(WordWriter& out, u8 byte) { put_nibble(out, byte >> 4, 'A'), put_nibble(out, byte & 15, 'A'); }

__device__ inline Str hexadecimal(Scratch& scratch, i64 number) {
  WordWriter out(scratch, 16);
  if (!out.words) return {};
  ROLLED for (i32 shift = (63 - __clzll(number | 1)) & ~3; shift >= 0; shift -= 4) put_nibble(out, (u64)number >> shift & 15, 'A');
  return out.finish();
}

__device__ inline Str hexadecimal(Scratch& scratch, Str s) {
  WordWriter out(scratch, 2 * (i64)s.length);
  if (!out.words) return {};
  ROLLED for (i32 at = 0; at < s.length; at++) put_hex_byte(out, s.bytes[at]);
  return out.finish();
}

// The first byte may have one digit.
__device__ inline Str from_hexadecimal(Scratch& scratch, Str s, bool& failed) {
  WordWriter out(scratch, s.length / 2 + 1);
  if (!out.words) return {};
  ROLLED for (i32 at = -(s.length % 2); at < s.length; at += 2) {
    const i32 high = at < 0 ? 0 : hex_digit(s.bytes[at]), low = hex_digit(s.bytes[at + 1]);
    failed |= high == 16 || low == 16;
    out.put(high << 4 | low);
  }
  return out.finish();
}

__device__ inline Str base64(Scratch& scratch, Str s) {
  WordWriter out(scratch, (s.length + 2LL) / 3 * 4);
  if (!out.words) return {};
  ROLLED for (i32 at = 0; at < s.length; at += 3) {
    const u32 bits = s.bytes[at] << 16 | peek(s, at + 1) << 8 | peek(s, at + 2);
    for (i32 i = 0; i < 4; i++) {
      out.put(i > s.length - at ? '=' : "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"[bits >> (18 - 6 * i) & 63]);
    }
  }
  return out.finish();
}

__device__ inline Str url_encode(Scratch& scratch, Str s) {
  WordWriter out(scratch, 3 * (i64)s.length);
  if (!out.words) return {};
  ROLLED for (i32 at = 0; at < s.length; at++) {
    const u8 byte = s.bytes[at];
    if ((u8)(folded(byte) - 'a') < 26 || is_digit(byte) || byte == '-' || byte == '.' || byte == '_' || byte == '~') {
      out.put(byte);
    } else {
      out.put('%'), put_hex_byte(out, byte);
    }
  }
  return out.finish();
}

// Checks UTF-8 a byte at a time. The range of a character's second byte rules out long forms, surrogates and what is past U+10FFFF.
struct Utf8Check {
  i32 awaited = 0;
  u8 low = 0x80, high = 0xbf;

  __device__ bool accepts(u8 byte) {
    if (awaited > 0) {
      const bool fits = byte >= low && byte <= high;
      awaited--, low = 0x80, high = 0xbf;
      return fits;
    }
    if (byte < 0x80) return true;
    awaited = byte < 0xe0 ? 1 : byte < 0xf0 ? 2 : 3;
    low = byte == 0xe0 ? 0xa0 : byte == 0xf0 ? 0x90 : 0x80, high = byte == 0xed ? 0x9f : byte == 0xf4 ? 0x8f : 0xbf;
    return byte >= 0xc2 && byte <= 0xf4;
  }
};

// A % that starts no escape stays. It fails unless the result is UTF-8.
__device__ inline Str url_decode(Scratch& scratch, Str s, bool& failed) {
  WordWriter out(scratch, s.length);
  if (!out.words) return {};
  Utf8Check check;
  ROLLED for (i32 at = 0; at < s.length; at++) {
    u8 byte = s.bytes[at];
    if (byte == '%') {
      const i32 high = hex_digit(peek(s, at + 1)), low = hex_digit(peek(s, at + 2));
      if (high < 16 && low < 16) byte = high << 4 | low, at += 2;
    }
    failed |= !check.accepts(byte);
    out.put(byte);
  }
  failed |= check.awaited > 0;
  return out.finish();
}
