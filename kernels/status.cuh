// How a generated kernel reports to the host: the least row that failed, and scratch that ran out.
#pragma once
#include "scalar.cuh"

// So that a Str's length fits an i32.
constexpr i64 max_scratch_bytes = 1 << 30;  // shared with Go

// An operand of a failed operation, from which the host makes the error message.
struct Operand {
  u64 low, high;
};

struct Operands {
  Operand each[3];
};

// Starts as zeros, but for the spare room.
struct Status {
  u64 inverted_row;
  u64 scratch_needed;
  u64 spare, spare_bytes, spare_taken;  // room for the threads whose own scratch is too small
  u64 lock;
  u64 site;
  Operands operands;
};

__device__ inline Operand capture(i128 x) { return {(u64)x, (u64)(x >> 64)}; }
__device__ inline Operand capture(double x) { return {(u64)__double_as_longlong(x), 0}; }
__device__ inline Operand capture(Interval x) { return {(u32)x.months | (u64)(u32)x.days << 32, (u64)x.micros}; }
__device__ inline Operand capture(Str x, bool null) { return {(u64)x.bytes, null ? ~0ULL : (u64)x.length}; }

// Reports whether this failure is the one on record. Of two for the same row, the first stays.
__device__ __noinline__ bool record_failure(Status* status, i64 row, int site, Operands operands) {
  const u64 mine = ~(u64)row;
  if (load_volatile(&status->inverted_row) >= mine) return false;
  if (atomicMax(&status->inverted_row, mine) >= mine) return false;
  // Only a thread that still holds the least row competes for the lock, so few ever do.
  while (load_volatile(&status->inverted_row) == mine) {
    if (atomicCAS(&status->lock, 0ULL, 1ULL) != 0) continue;
    __threadfence();  // orders the last holder's writes before ours
    const bool least = load_volatile(&status->inverted_row) == mine;
    if (least) {
      status->site = site;
      status->operands = operands;
    }
    __threadfence();  // orders our writes before the next holder's
    atomicExch(&status->lock, 0ULL);
    return least;
  }
  return false;
}
