// Leaving a long loop once the query is canceled.
#pragma once
#include "base.cuh"

// One row's chain of matches, or edit distance, may take hours.
struct CancelCheck {
  const u64* signal;
  u64 number;
  u32 step_mask;  // it looks when these bits of its steps are all set
  u32 steps = 0;
  bool stopped = false;

  __device__ __forceinline__ bool not_canceled() {
    if ((~++steps & step_mask) == 0 && *(const volatile u64*)signal == number) stopped = true;
    return !stopped;
  }
};
