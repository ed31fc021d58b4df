// Where each sorted row's partition, peers and frame begin and end.
#pragma once
#include "sort_keys.cuh"

// Marked positions, which can be counted and found in constant time.
struct Marks {
  const u32* bitmap;  // null where every position is marked
  const i64* before_word;
  const i32* positions;
  i64 count;

  __device__ __forceinline__ i32 before(i32 position) const {
    if (!bitmap) return position;
    return (i32)before_word[position / 32] + (position % 32 == 0 ? 0 : __popc(bitmap[position / 32] << (32 - position % 32)));
  }

  // Where the marks start runs, the number of the run that a position lies in.
  __device__ __forceinline__ i32 run_of(i32 position) const { return before(position + 1) - 1; }

  __device__ __forceinline__ i32 find(i32 index, i32 otherwise) const {
    return index >= count ? otherwise : bitmap ? positions[index] : index;
  }
};

// The rows from begin up to end.
struct Rows {
  i32 begin, end;
};

enum BoundKind { PARTITION_EDGE, BY_ROWS, BY_PEERS, LISTED };

struct Bound {
  i64 kind;
  i64 offset;  // negative for PRECEDING
  const i32* listed;
};

struct Frames {
  i64 count;
  Marks partitions, peers;
  Bound start, end;

  __device__ __forceinline__ Rows partition(i32 at) const {
    if (partitions.count == 1) return {0, (i32)count};
    const i32 index = partitions.run_of(at);
    return {partitions.find(index, 0), partitions.find(index + 1, (i32)count)};
  }

  // A frame's end lies one row, or one group of peers, past where its start would.
  __device__ __forceinline__ i32 locate(const Bound& bound, int is_end, i32 at, Rows within) const {
    i64 position = is_end ? within.end : within.begin;
    if (bound.kind == BY_ROWS) position = at + bound.offset + is_end;
    if (bound.kind == LISTED) position = bound.listed[at];
    if (bound.kind == BY_PEERS) {
      const i64 group = peers.run_of(at) + bound.offset + is_end;
      position = peers.find((i32)max(min(group, count), (i64)0), (i32)count);
    }
    return (i32)max(min(position, (i64)within.end), (i64)within.begin);
  }

  __device__ __forceinline__ Rows frame(i32 at, Rows within) const {
    const i32 begin = locate(start, 0, at, within);
    return {begin, max(begin, locate(end, 1, at, within))};
  }
};
