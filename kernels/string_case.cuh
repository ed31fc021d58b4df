// Upper and lower case for all of Unicode.
#pragma once
#include "scratch.cuh"
#include "utf8.cuh"

// The code points outside ASCII that change, in order, each followed by what it becomes.
struct CaseTable {
  const i32* pairs;
  i32 count;
};

// letter_a is 'a' or 'A': the first of the ASCII letters that change.
__device__ inline i32 other_case(i32 point, i32 letter_a, CaseTable table) {
  if (point < 0x80) return (u32)(point - letter_a) < 26 ? point ^ 0x20 : point;
  i32 low = 0;
  for (i32 high = table.count; high - low > 1;) {
    const i32 middle = (low + high) / 2;
    if (table.pairs[2 * middle] <= point) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return table.pairs[2 * low] == point ? table.pairs[2 * low + 1] : point;
}

// Each sum carries into a byte's high bit from one end of the alphabet on.
__device__ inline u64 other_ascii_case(u64 word, i32 letter_a) {
  const u64 letters = (word + (0x80 - letter_a) * low_bits) & ~(word + (0x80 - letter_a - 26) * low_bits) & high_bits;
  return word ^ letters >> 2;
}

// Gives the length of s in the other case, which may differ from its own, and writes that to out unless it is null.
__device__ inline i64 convert_case(Team team, Str s, i32 letter_a, CaseTable table, u8* out) {
  const i64 share = s.length / team.size + 1;
  const i32 from = character_boundary(s, team.rank * share), to = character_boundary(s, (team.rank + 1) * share);
  u64 length = 0, total = 0;
  if (!out || team.size > 1) {
    for (i32 at = from; at < to;) length += encoded_length(other_case(decode_character(s, at), letter_a, table));
  }
  const u64 before = team.sum_before(length, total);
  if (!out) return total;
  out += before;
  for (i32 at = from; at < to;) out = encode_character(out, other_case(decode_character(s, at), letter_a, table));
  return total;
}

__device__ inline i64 convert_case(Str s, i32 letter_a, CaseTable table, u8* out) {
  const u32 lanes = __activemask();
  const auto convert = [=](Team team) { return convert_case(team, s, letter_a, table, out); };
  return unless_long(lanes, s.length, s.length < long_string ? convert(alone()) : 0, convert);
}

// Lanes that are done go on with an empty string, so that they can help the others.
__device__ inline Str change_case(Scratch& scratch, Str s, i32 letter_a, CaseTable table) {
  const u32 lanes = __activemask();
  u8* const out = scratch.allocate(s.length);
  if (!out) s = {};
  const auto convert_ascii = [=](Team team) {
    u64 seen = 0;
    each_word(team, s, [&](i32 at, u64 word) { seen |= word, *(u64*)(out + at) = other_ascii_case(word, letter_a); });
    return team.sum((seen & high_bits) != 0) == 0;
  };
  const bool ascii = unless_long(lanes, s.length, s.length < long_string && convert_ascii(alone()), convert_ascii);
  if (__ballot_sync(lanes, !ascii) == 0) return {out, s.length};

  if (!ascii) scratch.trim({out, 0});
  const i64 length = convert_case(ascii ? Str{} : s, letter_a, table, nullptr);
  u8* const converted = scratch.allocate(length);
  convert_case(ascii || !converted ? Str{} : s, letter_a, table, converted);
  return ascii ? Str{out, s.length} : Str{converted, converted ? (i32)length : 0};
}

__device__ inline Str to_lower(Scratch& scratch, Str s, CaseTable table) { return change_case(scratch, s, 'A', table); }
__device__ inline Str to_upper(Scratch& scratch, Str s, CaseTable table) { return change_case(scratch, s, 'a', table); }
