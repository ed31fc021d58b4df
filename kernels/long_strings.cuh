// Sharing the work on a long string among a warp's lanes, which would otherwise wait for the one that has it.
#pragma once
#include "collective.cuh"
#include "scalar.cuh"

constexpr i32 long_string = 512;  // bytes

// The lanes that work on one string. All of them make each call.
struct Team {
  u32 lanes;
  i32 rank, size;

  // The sum of the values of the lower ranks, and of all.
  __device__ u64 sum_before(u64 value, u64& total) const {
    u64 before = 0;
    if (size == 1) {
      total = value;
    } else if (lanes == full_warp) {
      before = warp_inclusive_scan(value, Plus()) - value;
      total = shuffle(before + value, warp_size - 1);
    } else {
      total = 0;
      ROLLED for (u32 left = lanes; left != 0; left &= left - 1) {
        if (__ffs(left) - 1 == lane_id()) before = total;
        total += shuffle(value, __ffs(left) - 1, lanes);
      }
    }
    return before;
  }

  __device__ u64 sum(u64 value) const {
    sum_before(value, value);
    return value;
  }

  // Reads a length in rounds, a share for each lane, and gives the first position that search(from, count) finds, or -1.
  template <class Search>
  __device__ i32 find_first(i32 length, Search search) const {
    if (size == 1) return search(0, length);
    const i32 share = min(length / size / 8 * 8 + 8, 256);
    ROLLED for (i64 round = 0; round < length; round += share * size) {
      const i64 from = round + share * rank;
      const i32 found = from < length ? search((i32)from, (i32)min((i64)share, length - from)) : -1;
      if (const u32 finders = __ballot_sync(lanes, found >= 0)) return __shfl_sync(lanes, found, __ffs(finders) - 1);
    }
    return -1;
  }
};

__device__ __forceinline__ Team alone() { return {0, 0, 1}; }

// Where many lanes have long strings, each is faster alone, unless its string is much longer still.
template <class Job>
__device__ __noinline__ u64 run_long_jobs(u32 lanes, u32 waiting, i32 length, Job job) {
  constexpr i32 lanes_for_each_string = 4, very_long = 8 * long_string;
  if (__popc(waiting) * lanes_for_each_string > __popc(lanes)) waiting = __ballot_sync(lanes, length >= very_long);
  u64 result = 0;
  if (length >= long_string && !(waiting >> lane_id() & 1)) result = job(alone());
  __syncwarp(lanes);  // a lane's own writes come before the team touches its strings
  ROLLED for (; waiting != 0; waiting &= waiting - 1) {
    const i32 owner = __ffs(waiting) - 1;
    const u64 shared = shuffle(job, owner, lanes)(Team{lanes, __popc(lanes & lanes_below()), __popc(lanes)});
    if (lane_id() == owner) result = shared;
  }
  __syncwarp(lanes);  // the team's writes come before the owners read them
  return result;
}

// Gives job(team) if length is that of a long string, and otherwise the result that the lane has already. Every lane of
// lanes, an __activemask taken before they parted, makes the call. The job captures by value, since it is sent to the others.
template <class T, class Job>
__device__ __forceinline__ T unless_long(u32 lanes, i32 length, T result, Job job) {
  const u32 waiting = __ballot_sync(lanes, length >= long_string);
  if (waiting == 0) return result;
  const u64 shared = run_long_jobs(lanes, waiting, length, job);
  return length >= long_string ? (T)shared : result;
}
