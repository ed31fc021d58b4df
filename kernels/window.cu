// The window functions that need only positions: ranks, counts, and those that pick another row.
#include "window_frame.cuh"

struct CountMarksParams {
  const u32* bitmap;
  i64 words;
  u32* counts;
};

extern "C" __global__ void count_marks(CountMarksParams p) {
  for (i64 word = global_thread(); word < p.words; word += grid_threads()) p.counts[word] = __popc(p.bitmap[word]);
}

struct MarkValuesParams {
  const u8* validity;
  i64 validity_offset, count;
  u32* bitmap;
};

// Copies validity to a bitmap that starts at a word and has nothing past its end.
extern "C" __global__ void mark_values(MarkValuesParams p) {
  for (i64 at = global_thread(); at < whole_words(p.count); at += grid_threads()) {
    store_lane_bits(p.bitmap, at, at < p.count && bit(p.validity, p.validity_offset + at));
  }
}

struct InvertParams {
  const i32* order;
  i64 count;
  i32* places;
};

extern "C" __global__ void invert_order(InvertParams p) {
  for (i64 at = global_thread(); at < p.count; at += grid_threads()) p.places[p.order[at]] = (i32)at;
}

struct RangeBoundParams {
  Frames frames;
  Fields keys;  // of the sorted rows' keys, followed by their edges
  i64 is_end;
  i32* listed;
};

// Finds the first row whose key is not before each row's edge or, for an end, the first after it.
extern "C" __global__ void find_range_bounds(RangeBoundParams p) {
  for (i64 at = global_thread(); at < p.frames.count; at += grid_threads()) {
    Rows left = p.frames.partition((i32)at);
    while (left.begin < left.end) {
      const i32 middle = left.begin + (left.end - left.begin) / 2;
      if (p.keys.compare(middle, (i32)(p.frames.count + at)) < p.is_end) left.begin = middle + 1;
      else left.end = middle;
    }
    p.listed[at] = left.begin;
  }
}

struct RankParams {
  Frames frames;
  i32* row_number;  // each is null unless it is wanted
  i32* rank;
  i32* dense_rank;
};

extern "C" __global__ void rank_rows(RankParams p) {
  const Marks& peers = p.frames.peers;
  for (i64 at = global_thread(); at < p.frames.count; at += grid_threads()) {
    const i32 first = p.frames.partition((i32)at).begin;
    if (p.row_number) p.row_number[at] = (i32)at - first + 1;
    if (p.rank) p.rank[at] = peers.find(peers.run_of((i32)at), 0) - first + 1;
    if (p.dense_rank) p.dense_rank[at] = peers.run_of((i32)at) - peers.run_of(first) + 1;
  }
}

struct CountParams {
  Frames frames;
  Marks values;
  i32* counts;
};

extern "C" __global__ void count_in_frames(CountParams p) {
  for (i64 at = global_thread(); at < p.frames.count; at += grid_threads()) {
    const Rows frame = p.frames.frame((i32)at, p.frames.partition((i32)at));
    p.counts[at] = p.values.before(frame.end) - p.values.before(frame.begin);
  }
}

enum Pick { LEAD, NTH, LAST };

struct PickParams {
  Frames frames;
  Marks values;  // the rows that may be picked
  i64 pick;
  const void* numbers;  // each row's offset or position; null where it is the constant
  i64 number_width;
  const u8* number_validity;
  i64 number_validity_offset;
  i64 constant;
  const i32* order;  // null where the input was in order
  i64 has_defaults;  // they follow the input's values
  i32* picked;
};

// The sorted position that a row picks, or -1.
__device__ __forceinline__ i32 pick_position(const PickParams& p, i32 at, i64 number) {
  Rows within = p.frames.partition(at);
  if (p.pick == LEAD && number == 0) return at;
  if (p.pick != LEAD) within = p.frames.frame(at, within);
  const i64 first = p.values.before(within.begin), end = p.values.before(within.end);
  i64 index = p.pick == LAST ? end - 1 : first + number - 1;
  if (p.pick == LEAD) index = number > 0 ? p.values.before(at + 1) + number - 1 : p.values.before(at) + number;
  return index >= first && index < end ? p.values.find((i32)index, -1) : -1;
}

// Lists, for each sorted row, the input row that holds its result.
extern "C" __global__ void pick_rows(PickParams p) {
  constexpr i64 FAR = 1ll << 32;
  for (i64 at = global_thread(); at < p.frames.count; at += grid_threads()) {
    const auto input_row = [&](i64 position) { return p.order ? p.order[position] : (i32)position; };
    if (p.number_validity && !bit(p.number_validity, p.number_validity_offset + at)) {
      p.picked[at] = -1;
      continue;
    }
    const i64 number = p.numbers ? load_integer(p.numbers, (int)p.number_width, at) : p.constant;
    const i32 position = pick_position(p, (i32)at, max(min(number, FAR), -FAR));
    p.picked[at] = position >= 0 ? input_row(position) : p.has_defaults ? (i32)p.frames.count + input_row(at) : -1;
  }
}
