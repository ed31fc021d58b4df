// Text that is written to the thread's scratch a word at a time. The threads of a warp write far apart, so
// a store of one byte costs as much as one of eight.
#pragma once
#include "scratch.cuh"

struct WordWriter {
  Scratch& scratch;
  u64* words;  // nullptr if the scratch ran out: nothing may be put then
  u64 pending = 0;
  i32 length = 0;

  __device__ WordWriter(Scratch& scratch, i64 capacity) : scratch(scratch), words((u64*)scratch.allocate(capacity)) {}

  __device__ void put(u8 byte) {
    pending |= (u64)byte << 8 * (length & 7);
    if (++length & 7) return;
    words[length / 8 - 1] = pending;
    pending = 0;
  }

  __device__ Str finish() {
    if (length & 7) words[length / 8] = pending;
    return scratch.trim({(const u8*)words, length});
  }
};
