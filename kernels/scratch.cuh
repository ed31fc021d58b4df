// One thread's room for the strings that it computes for a row.
#pragma once
#include "long_strings.cuh"
#include "status.cuh"

// Takes from the room that all threads share, or gives nullptr if too little is left.
__device__ __noinline__ u8* take_spare(Status* status, u64 bytes) {
  if (load_volatile(&status->spare_taken) + bytes > status->spare_bytes) return nullptr;
  const u64 offset = atomicAdd(&status->spare_taken, bytes);
  return offset + bytes <= status->spare_bytes ? (u8*)status->spare + offset : nullptr;
}

struct Scratch {
  u8* start;
  i64 size;
  Status* status;
  i64 kept = 0, used = 0;

  __device__ Scratch(u8* all, i64 bytes_each, Status* status)
      : start(all + global_thread() * bytes_each), size(bytes_each), status(status) {}

  __device__ void begin_row() { used = kept; }

  // False once one of this row's strings has found no room, and so stands as an empty one.
  __device__ bool sufficed() const { return used <= size; }

  // Keeps the strings computed so far until the kernel ends, for the host to read.
  __device__ void keep() { kept = used; }

  // Gives whole aligned words, or nullptr after asking the host to run the kernel again with more.
  __device__ u8* allocate(i64 bytes) {
    const u32 lanes = __activemask();
    bytes = (bytes + 7) & ~7LL;
    if (sufficed() && used + bytes > size) move_to_spare(max(2 * size, bytes));
    used += bytes;
    if (!sufficed() && load_volatile(&status->scratch_needed) < (u64)used) atomicMax(&status->scratch_needed, (u64)used);

    // Strings are read in whole words, so the bytes around one must be defined too.
    u8* const out = sufficed() ? start + used - bytes : nullptr;
    const i32 length = out ? (i32)bytes : 0;
    const auto clear = [=](Team team) {
      for (i32 at = 8 * team.rank; at < length; at += 8 * team.size) *(u64*)(out + at) = 0;
      return 0;
    };
    if (length < long_string) clear(alone());
    unless_long(lanes, length, 0, clear);
    return out;
  }

  // Hands back what the latest allocation has beyond the string at its start.
  __device__ Str trim(Str latest) {
    used = latest.bytes - start + ((latest.length + 7) & ~7);
    return latest;
  }

 private:
  // The old room is never used again, so the strings in it stay whole.
  __device__ void move_to_spare(i64 bytes) {
    if (u8* const room = bytes <= max_scratch_bytes ? take_spare(status, bytes) : nullptr) start = room, size = bytes, kept = used = 0;
  }
};
