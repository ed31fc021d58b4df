// Regular expressions, as tables that the host has compiled. internal/data/regex describes them.
#pragma once
#include "utf8.cuh"

constexpr u32 regex_column_bits = 16, regex_state_bits = 18, regex_last_move = 1 << 16;
constexpr u32 regex_here = 0, regex_unset = 127, regex_registers = 128;

// The header of a table, which follows it.
struct Regex {
  u32 start, first_live, moves, tags;
  u32 global, keeps_unmatched;
  u32 pieces, piece_count;
  u32 padding[24];  // to a line of the cache

  __device__ __forceinline__ const u32* table() const { return (const u32*)(this + 1); }
  __device__ __forceinline__ u32 at(u32 position) const { return __ldg(table() + position); }
  __device__ __forceinline__ u32 outcome(u32 state) const { return at(state) >> 1; }
  __device__ __forceinline__ bool has_registers(u32 state) const { return at(state) & 1; }
};

// Stands for the registers where only states matter.
struct NoRegisters {
  __device__ __forceinline__ void act(const Regex&, u32, i32) {}
};

struct RegexRegisters {
  i32 values[regex_registers];

  __device__ __forceinline__ void act(const Regex& re, u32 action, i32 position) {
    if (action == 0) return;
    values[action < regex_registers ? action : regex_here] = position;
    if (action < regex_registers) return;
    ROLLED for (u32 next = re.moves + action, move = 0; move < regex_last_move; next++) {
      move = re.at(next);
      values[(u8)move] = values[(u8)(move >> 8)];
    }
  }
};

// Reads s from one character's start to another's, or until the state is final. Each aligned word is loaded once, a step
// ahead. Its bytes outside that range become continuation bytes, which change no state, so the 8 steps need no tests.
template <class Registers>
__device__ __forceinline__ u32 regex_walk(const Regex& re, Str s, i32 from, i32 to, u32 state, Registers& registers) {
  const u32 first_live = re.first_live;
  if (from >= to || state < first_live) return state;
  const i32 skipped = (u64)(s.bytes + from) % 8;
  const u64* words = (const u64*)(s.bytes + from - skipped);
  u64 next = *words, inside = ~0ULL << 8 * skipped;
  u32 node = 0;
  ROLLED for (i32 at = from - skipped;; at += 8, inside = ~0ULL) {
    const bool last = to - at <= 8;
    if (last) inside &= first_bytes(to - at);
    const u64 word = (next & inside) | (high_bits & ~inside);
    if (!last) next = *++words;
#pragma unroll
    for (i32 i = 0; i < 8; i++) {
      const u32 decoded = re.at(node + (u8)(word >> 8 * i));
      const u32 entry = re.at(state + (u16)decoded);
      node = decoded >> regex_column_bits, state = entry & ((1 << regex_state_bits) - 1);
      registers.act(re, entry >> regex_state_bits, at + i);
    }
    if (last || state < first_live) return state;
  }
}

// How far a search has come.
struct RegexProgress {
  i32 at;
  u32 state;
};

// The lanes read one text together, a share each, since a DFA soon forgets where it began. Each guesses its first state
// from the bytes just before its share, and the guess is right if the lane before ends in that state. This gives a point that is proved
// so and needs no registers. It stops once a round gains little, so a DFA that never forgets costs just one.
__device__ __noinline__ RegexProgress regex_skip_together(u32 lanes, const Regex& re, Str s, RegexProgress proved) {
  constexpr i32 lead_in = 32, least_share = 32, most_share = 512, worthwhile_shares = 4;
  const i32 count = __popc(lanes), rank = __popc(lanes & lanes_below());
  NoRegisters none;
  while (proved.at < s.length && proved.state >= re.first_live) {
    const i32 share = min(max((s.length - proved.at) / count + 1, least_share), most_share);
    const i64 start = proved.at + (i64)rank * share;
    const i32 from = rank == 0 ? proved.at : character_boundary(s, start), to = character_boundary(s, start + share);
    const u32 guess = regex_walk(re, s, rank == 0 ? from : character_boundary(s, start - lead_in), from, proved.state, none);
    const u32 reached = regex_walk(re, s, from, to, guess, none);

    const u32 before = __shfl_sync(lanes, reached, rank == 0 ? lane_id() : 31 - __clz(lanes & lanes_below()));
    const u32 wrong = __ballot_sync(lanes, rank > 0 && guess != before);
    const u32 usable = __ballot_sync(lanes, !re.has_registers(reached)) & (wrong - 1) & ~wrong;
    if (usable == 0) break;
    const i32 farthest = 31 - __clz(usable);
    proved = {__shfl_sync(lanes, to, farthest), __shfl_sync(lanes, reached, farthest)};
    if (__popc(usable) < worthwhile_shares) break;
  }
  return proved;
}

// Gives the state in which a search ends. While many lanes have text left, each reads its own. The last few long texts
// are then read by all the lanes that came here together, which would otherwise wait for them.
template <class Registers>
__device__ __forceinline__ u32 regex_run(const Regex& re, Str s, RegexProgress own, Registers& registers) {
  constexpr i32 stride = 256, lanes_for_each_text = 8;
  const u32 lanes = __activemask();
  for (bool helped = false;;) {
    const i32 to = helped || s.length - own.at < 2 * stride ? s.length : character_boundary(s, own.at + stride);
    own = {to, regex_walk(re, s, own.at, to, own.state, registers)};
    if (helped) return own.state;
    u32 waiting = __ballot_sync(lanes, own.at < s.length && own.state >= re.first_live);
    if (waiting == 0) return own.state;
    helped = __popc(waiting) * lanes_for_each_text <= __popc(lanes);
    ROLLED for (; helped && waiting != 0; waiting &= waiting - 1) {
      const i32 owner = __ffs(waiting) - 1;
      const Regex* its_regex = (const Regex*)__shfl_sync(lanes, (u64)&re, owner);
      const Str its_text = {(const u8*)__shfl_sync(lanes, (u64)s.bytes, owner), __shfl_sync(lanes, s.length, owner)};
      const RegexProgress skipped = regex_skip_together(lanes, *its_regex, its_text, {__shfl_sync(lanes, own.at, owner), __shfl_sync(lanes, own.state, owner)});
      if (lane_id() == owner) own = skipped;
    }
  }
}

// The functions that generated code calls are not inlined, since a CASE may have dozens of them.
__device__ __noinline__ bool regex_matches(const Regex* re, Str s) {
  NoRegisters none;
  return re->outcome(regex_run(*re, s, {0, re->start}, none)) != 0;
}
