// Regular expressions that give parts of their text.
#pragma once
#include "regex.cuh"
#include "scratch.cuh"

// A part of a replacement: text at a byte offset in the table, and then a group unless that is negative.
struct RegexPiece {
  i32 text, length, group;
};

// Finds matches in one text. Groups are numbered in the order that the host chose. If it wants the whole match, that is 0.
// The registers are apart, since they must live in local memory and the rest need not.
struct RegexSearch {
  const Regex& re;
  Str s;
  RegexRegisters& registers;
  i32 from = 0;
  u32 outcome = 0;
  i32 start = -1, end = -1;  // of the match that next found

  __device__ __forceinline__ RegexPiece piece(u32 number) const { return ((const RegexPiece*)(re.table() + re.pieces))[number]; }

  __device__ __forceinline__ bool find() {
    outcome = re.outcome(regex_run(re, s, {from, from == 0 ? re.start : re.at(outcome + re.tags)}, registers));
    return outcome != 0;
  }

  // An end of a group, or -1. The step for a character may come at any of its bytes.
  __device__ __forceinline__ i32 position(i32 tag) const {
    const u32 held_in = re.at(outcome + tag);
    if (held_in == regex_unset) return -1;
    i32 at = held_in == regex_here ? s.length : min(registers.values[held_in], s.length);
    ROLLED while (at > from && at < s.length && continues_character(s.bytes[at])) at--;
    return at;
  }

  // It is empty if it took no part in the match.
  __device__ __forceinline__ Str group(i32 number) const {
    const i32 first = position(2 * number);
    return first < 0 ? Str{} : s.first(position(2 * number + 1)).after(first);
  }

  // Goes on to the next match. Adjoining says whether an empty one counts right after another.
  __device__ __forceinline__ bool next(bool adjoining) {
    for (;;) {
      const i32 last_end = end;
      if (end >= 0) {
        if (!re.global || start == s.length) return false;
        from = start == end ? character_end(s, end) : end;
      }
      if (!find()) return false;
      start = position(0), end = position(1);
      if (adjoining || end != last_end) return true;
    }
  }
};

__device__ __noinline__ Str regex_extract(const Regex* re, Str s) {
  RegexRegisters registers;
  RegexSearch search{*re, s, registers};
  return search.find() ? search.group(0) : re->keeps_unmatched ? s : Str{};
}

// Measures, and then writes. A result that is a single part, as where nothing matches, is not copied.
__device__ __noinline__ Str regex_replace(Scratch& scratch, const Regex* re, Str s) {
  RegexRegisters registers;
  RegexSearch search{*re, s, registers};
  ROLLED for (u8* out = nullptr;;) {
    i64 length = 0;
    Str last = {};
    const auto add = [&](Str part) {
      if (part.length == 0) return;
      if (out) copy_string(out + length, part);
      length += part.length, last = part;
    };
    i32 done = 0;
    bool found = out && !re->global;  // the only match is still there
    ROLLED for (; found || search.next(false); found = false) {
      add(s.first(search.start).after(done));
      ROLLED for (u32 i = 0; i < re->piece_count; i++) {
        const RegexPiece piece = search.piece(i);
        add({(const u8*)re->table() + piece.text, piece.length});
        if (piece.group >= 0) add(search.group(piece.group));
      }
      done = search.end;
    }
    add(s.after(done));
    if (out) return {out, (i32)length};
    if (length == last.length) return last;
    if (!(out = scratch.allocate(length))) return {};
    if (re->global) search.from = 0, search.start = search.end = -1;
  }
}
