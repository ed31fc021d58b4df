// String functions that write their result to the thread's scratch. Where that has run out they
// give an empty string, and the kernel is run again.
#pragma once
#include "scratch.cuh"
#include "string_slice.cuh"

constexpr i64 max_built_bytes = 0xffffffffLL;

template <int count> __device__ inline Str concatenate(Scratch& scratch, const Str (&parts)[count]) {
  i64 length = 0;
  for (i32 i = 0; i < count; i++) length += parts[i].length;
  u8* const out = scratch.allocate(length);
  if (!out) return {};
  u8* end = out;
  for (i32 i = 0; i < count; i++) end = copy_string(end, parts[i]);
  return {out, (i32)length};
}

__device__ inline Str repeat_string(Scratch& scratch, Str s, i64 times, bool& failed) {
  if (times <= 0 || s.length == 0) return {};
  failed = times > max_built_bytes / s.length;
  u8* const out = failed ? nullptr : scratch.allocate(times * s.length);
  if (!out) return {};
  ROLLED for (i64 i = 0; i < times; i++) copy_string(out + i * s.length, s);
  return {out, (i32)(times * s.length)};
}

__device__ inline Str pad_string(Scratch& scratch, Str s, i32 characters, Str filler, bool at_start, bool& failed) {
  const i64 missing = (i64)characters - count_characters(s);
  if (missing <= 0) return s.first(bytes_of_characters(s, characters));
  const i32 each = count_characters(filler);
  failed = each == 0;
  if (failed) return {};
  const i64 padding = missing / each * filler.length + bytes_of_characters(filler, missing % each);
  u8* const out = scratch.allocate(padding + s.length);
  if (!out) return {};
  copy_string(at_start ? out + padding : out, s);
  u8* const filled = at_start ? out : out + s.length;
  ROLLED for (i32 i = 0, from = 0; i < padding; i++, from = from + 1 == filler.length ? 0 : from + 1) filled[i] = filler.bytes[from];
  return {out, (i32)(padding + s.length)};
}

__device__ inline Str pad_start(Scratch& scratch, Str s, i32 characters, Str filler, bool& failed) {
  return pad_string(scratch, s, characters, filler, true, failed);
}

__device__ inline Str pad_end(Scratch& scratch, Str s, i32 characters, Str filler, bool& failed) {
  return pad_string(scratch, s, characters, filler, false, failed);
}

__device__ inline Str replace_all(Scratch& scratch, Str s, Str old_text, Str new_text) {
  const Needle needle = needle_of(old_text);
  const i64 count = old_text.length == 0 ? 0 : count_occurrences(s, needle);
  if (count == 0) return s;
  const i64 length = s.length + count * (new_text.length - old_text.length);
  u8* const out = scratch.allocate(length);
  if (!out) return {};
  u8* end = out;
  ROLLED for (i64 i = 0; i < count; i++) {
    const i32 position = find_needle(s, needle);
    end = copy_string(copy_string(end, s.first(position)), new_text);
    s = s.after(position + old_text.length);
  }
  copy_string(end, s);
  return {out, (i32)length};
}

__device__ inline Str reverse_characters(Scratch& scratch, Str s) {
  u8* const out = scratch.allocate(s.length);
  if (!out) return {};
  for (i32 at = 0; at < s.length;) {
    const i32 end = character_end(s, at);
    ROLLED for (u8* to = out + s.length - end; at < end; at++) *to++ = s.bytes[at];
  }
  return {out, s.length};
}

__device__ inline Str character_of(Scratch& scratch, i32 point, bool& failed) {
  failed = point < 0 || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff);
  u8* const out = failed ? nullptr : scratch.allocate(4);
  if (!out) return {};
  return {out, (i32)(encode_character(out, point) - out)};
}
