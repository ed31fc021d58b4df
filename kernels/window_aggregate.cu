// Sums and extremes over any frame, in constant time a row. A frame's sum is the difference of two
// running sums, which is exact because they are integers.
#include "collective.cuh"
#include "exact_sum.cuh"
#include "window_frame.cuh"

struct MeasureParams {
  Field field;
  i64 count;
  u64* found;  // an ExponentRange, and then whether there is an infinity or a NaN
};

extern "C" __global__ void measure_exponents(MeasureParams p) {
  ExponentRange range;
  for (i64 at = global_thread(); at < p.count; at += grid_threads()) {
    if (p.field.is_null((i32)at)) continue;
    const f64 x = ((const f64*)p.field.values)[at];
    range.include(x);
    if (FloatParts(x).special != 0) p.found[2] = 1;
  }
  range.report(p.found);
}

struct Result {
  void* values;
  i64 width;
  u32* validity;  // null where no result is NULL

  // Calls write(at), which says whether the result is valid, for each of this thread's rows.
  template <class Write>
  __device__ __forceinline__ void fill(i64 count, Write write) const {
    for (i64 at = global_thread(); at < whole_words(count); at += grid_threads()) {
      const bool valid = at < count && write((i32)at);
      if (validity) store_lane_bits(validity, at, valid);
    }
  }
};

struct SumParams {
  Frames frames;
  Marks values;
  const u64* running;  // by limb and row, padded to an even number of rows; a float sum's specials come last
  i64 limbs;
  i64 base, has_specials, term;
  u64 limit_low;
  i64 limit_high;
  u64* overflowed;
  Result result;
};

// Calls write(at, limb) for each row, where limb(i) is one limb of its frame's sum.
template <class Write>
__device__ __forceinline__ void each_frame_sum(const SumParams& p, Write write) {
  p.result.fill(p.frames.count, [&](i32 at) {
    const Rows within = p.frames.partition(at), frame = p.frames.frame(at, within);
    const u64* running = p.running;
    const i64 count = (p.frames.count + 1) / 2 * 2;
    write(at, [=](int limb) {
      if (frame.begin == frame.end) return (i64)0;
      return (i64)(running[limb * count + frame.end - 1] - (frame.begin > within.begin ? running[limb * count + frame.begin - 1] : 0));
    });
    return p.values.before(frame.end) > p.values.before(frame.begin);
  });
}

extern "C" __global__ void sum_integer_frames(SumParams p) {
  each_frame_sum(p, [&](i32 at, auto limb) {
    i128 sum;
    if (!join_integer_sum(limb, (int)p.limbs, 32, join_halves(p.limit_high, p.limit_low), &sum)) *p.overflowed = 1;
    store_integer_as(p.result.values, p.result.width, at, sum);
  });
}

extern "C" __global__ void sum_float_frames(SumParams p) {
  each_frame_sum(p, [&](i32 at, auto limb) {
    const u64 infinities = p.has_specials ? limb((int)p.limbs) : 0;
    const u32 specials = ((u32)infinities != 0 ? SAW_PLUS_INFINITY : 0) | (infinities >> 32 != 0 ? SAW_MINUS_INFINITY : 0);
    ((f64*)p.result.values)[at] = round_float_sum(limb, (int)p.limbs, 32, (int)p.base, specials, (int)p.term);
  });
}

// The greatest code of any range of rows, from blocks of 32 rows.
struct RangeMaxima {
  u64* from_start;  // of its block up to each row. For frames that start with their partition, of that instead
  u64* to_end;      // from each row to its block's end; null for such frames
  u64* of_blocks;   // by level and block: of the 2^level blocks from there on
  i64 blocks;
};

__device__ __forceinline__ u64 code_at(const Field& field, i32 at) {
  const i32 row[1] = {at};
  u64 code[1];
  field.codes(row, code);
  return code[0];
}

struct BlockParams {
  Field field;
  i64 count;
  RangeMaxima maxima;
};

extern "C" __global__ void scan_blocks(BlockParams p) {
  for (i64 at = global_thread(); at < p.maxima.blocks * warp_size; at += grid_threads()) {
    u64 from_start = at < p.count ? code_at(p.field, (i32)at) : 0, to_end = from_start;
    for (int distance = 1; distance < warp_size; distance *= 2) {
      from_start = max(from_start, __shfl_up_sync(full_warp, from_start, distance));
      to_end = max(to_end, __shfl_down_sync(full_warp, to_end, distance));
    }
    p.maxima.from_start[at] = from_start;
    p.maxima.to_end[at] = to_end;
    if (lane_id() == 0) p.maxima.of_blocks[at / warp_size] = to_end;
  }
}

struct LevelParams {
  u64* below;  // the next level follows it
  i64 blocks, span;
};

extern "C" __global__ void double_blocks(LevelParams p) {
  for (i64 block = global_thread(); block < p.blocks; block += grid_threads()) {
    p.below[p.blocks + block] = max(p.below[block], p.below[min(block + p.span, p.blocks - 1)]);
  }
}

struct ExtremeParams {
  Frames frames;
  Field field;
  RangeMaxima maxima;
  const i32* ranked;  // where the codes are ranks, the row of each, which is then the result
  Result result;
};

__device__ __forceinline__ u64 greatest_code(const ExtremeParams& p, Rows frame) {
  const RangeMaxima& maxima = p.maxima;
  const i32 last = frame.end - 1, first_block = frame.begin / warp_size, between = last / warp_size - first_block - 1;
  if (!maxima.to_end) return maxima.from_start[last];
  u64 greatest = 0;
  if (between < 0) {
    for (i32 at = frame.begin; at <= last; at++) greatest = max(greatest, code_at(p.field, at));
    return greatest;
  }
  if (between > 0) {
    const int level = 31 - __clz(between);
    const u64* spans = maxima.of_blocks + level * maxima.blocks + first_block + 1;
    greatest = max(spans[0], spans[between - (1 << level)]);
  }
  return max(greatest, max(maxima.to_end[frame.begin], maxima.from_start[last]));
}

extern "C" __global__ void find_extremes(ExtremeParams p) {
  p.result.fill(p.frames.count, [&](i32 at) {
    const Rows frame = p.frames.frame(at, p.frames.partition(at));
    const bool empty = frame.begin == frame.end;
    const u64 code = empty ? 0 : greatest_code(p, frame);
    const bool valid = !empty && (code != 0 || !p.field.validity);
    const i64 raw = (i64)((code - p.field.addend) ^ p.field.flip);
    if (p.ranked) ((i32*)p.result.values)[at] = valid ? p.ranked[raw] : -1;
    else if (p.field.kind == FLOAT32) ((f32*)p.result.values)[at] = float_of_key((i32)raw);
    else if (p.field.kind == FLOAT64) ((f64*)p.result.values)[at] = double_of_key(raw);
    else store_integer_as(p.result.values, p.result.width, at, raw);
    return valid;
  });
}
