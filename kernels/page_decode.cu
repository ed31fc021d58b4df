// Decodes Parquet's pages into a column, a block for each page. It first marks the page's NULLs, then finds its
// other values, and last converts them and spreads them over their rows. A dictionary's page goes the same way,
// into cells that later pages look up. Pages are untrusted: whatever is wrong with one sets its chunk's `failed`.
#include "page_values.cuh"

// As pages.Encoding and pages.Levels.
enum Encoding { plain, indexes, boolean_runs, delta_binary_packed, delta_length_byte_array, delta_byte_array, byte_stream_split };
enum Levels { no_levels, prefixed_levels, leading_levels };

// What a chunk turned out to hold. It starts zeroed.
struct Findings {
  u64 failed, nulls;

  // The greatest of order(value) and of its complement. A cell beyond 64 bits raises both all the way.
  u64 highest, lowest;
};

// The form of a column's stored values, and where they go.
struct Target {
  i64 stored_width, is_boolean, conversion;
  i64 type_width;          // an integer that is stored wider is cut to this
  u64 least[2], span[2];  // of the cells that the type allows
  u8* values;
  i64 width;      // the low bytes of each cell that go there
  u32* lengths;   // strings' high halves, if the cells are not kept whole
  u32* validity;  // starts as all ones; null if no row should be NULL
  i64 measured;   // whether the range is wanted
};

struct Page {
  const Target* target;
  Findings* findings;
  const u8 *body, *levels;
  i64 body_bytes, level_bytes;
  i64 encoding, levels_kind;
  i64 first_row, count;
  const i128* dictionary;
  i64 entries;
  u64* scratch;

  // For DELTA_BYTE_ARRAY. While there is no room to expand its strings, the kernel only says how much they need.
  u8* expanded;
  i64 expanded_bytes;
};

struct DecodeParams {
  Page* pages;
};

__device__ __forceinline__ u64 order(i64 value) { return value ^ 1ull << 63; }

// One thread's view of the work on a page.
struct Decoder {
  const Page& page;
  const Target& target;
  const i32 count;
  i32 present = 0;  // values that are not NULL
  bool sound = true;
  i64 least = ~0ull >> 1, greatest = 1ull << 63;

  __device__ __forceinline__ bool mark_nulls(Reader& body) {
    present = count;
    if (page.levels_kind == no_levels) return true;
    HybridRuns levels = {{page.levels, (i32)page.level_bytes}, 1};
    if (page.levels_kind == prefixed_levels && !body.prefixed(levels.in)) return false;
    i32 nulls = 0;
    const bool read = expand_runs(levels, count, [&](i32 position, u64 level, bool in_range) {
      const u32 absent = __ballot_sync(full_warp, in_range && level == 0);
      if (absent == 0 || lane_id() > 0) return;
      nulls += __popc(absent);
      if (!target.validity) return;
      const i64 row = page.first_row + position;
      const u64 cleared = (u64)absent << row % 32;
      if ((u32)cleared) atomicAnd(target.validity + row / 32, ~(u32)cleared);
      if (cleared >> 32) atomicAnd(target.validity + row / 32 + 1, ~(u32)(cleared >> 32));
    });
    present -= block_reduce(nulls, Plus());
    return read;
  }

  // It reads past the block's own cache, which may have a word from before the atomics.
  __device__ __forceinline__ u32 valid_rows(i32 first) const {
    if (first >= count) return 0;
    const i64 row = page.first_row + first;
    const i32 wanted = min(count - first, 32);
    u64 bits = __ldcg(target.validity + row / 32);
    if (row % 32 + wanted > 32) bits |= (u64)__ldcg(target.validity + row / 32 + 1) << 32;
    return bits >> row % 32 & ~0u >> (32 - wanted);
  }

  __device__ __forceinline__ void write(i32 position, i128 cell) const {
    const i64 row = page.first_row + position;
    switch ((int)target.width) {
      case 1: target.values[row] = cell; break;
      case 2: ((u16*)target.values)[row] = cell; break;
      case 4: ((u32*)target.values)[row] = cell; break;
      case 8: ((u64*)target.values)[row] = cell; break;
      default: ((i128*)target.values)[row] = cell;
    }
    if (target.lengths) target.lengths[row] = cell >> 64;
  }

  __device__ __forceinline__ void store(i32 position, i128 cell) {
    write(position, cell);
    const bool wide = (i64)cell != cell;
    least = wide ? 1ull << 63 : min(least, (i64)cell);
    greatest = wide ? ~0ull >> 1 : max(greatest, (i64)cell);
  }

  // Gives each row that is not NULL the next cell_at(index).
  template <class CellAt>
  __device__ __forceinline__ void spread(CellAt cell_at) {
    if (present == count) {
      for (i32 position = threadIdx.x; position < count; position += page_threads) store(position, cell_at(position));
      return;
    }
    for (i32 tile = 0, before = 0; tile < count; tile += min(count - tile, 32 * page_threads)) {
      const u32 own = valid_rows(tile + 32 * threadIdx.x);
      i32 total;
      const i32 rank = before + block_exclusive_scan(__popc(own), Plus(), 0, total);
      before += total;
      for (i32 lane = 0, first = tile + 32 * warp_size * warp_id(); lane < warp_size && first < count; lane++, first += 32) {
        const u32 valid = shuffle(own, lane);
        const i32 index = shuffle(rank, lane) + __popc(valid & lanes_below());
        if (valid >> lane_id() & 1) {
          store(first + lane_id(), cell_at(index));
        } else if (first + lane_id() < count) {
          write(first + lane_id(), 0);
        }
      }
    }
  }

  __device__ __forceinline__ i128 entry(u64 index) {
    sound &= index < page.entries;
    return index < page.entries ? page.dictionary[index] : 0;
  }

  // Most values come this way, so it has no branches and no wide arithmetic.
  template <class T>
  __device__ __forceinline__ bool look_up_narrow(HybridRuns& runs) {
    const i64* __restrict__ cells = (const i64*)page.dictionary;
    T* __restrict__ to = (T*)target.values + page.first_row;
    const u32 entries = page.entries;
    return entries > 0 && expand_runs(runs, count, [&](i32 position, u32 index, bool in_range) {
      if (!in_range) return;
      const i64 value = __ldg(cells + 2ull * min(index, entries - 1));
      sound &= index < entries;
      to[position] = value, least = min(least, value), greatest = max(greatest, value);
    });
  }

  __device__ __forceinline__ bool look_up(Reader body) {
    if (body.left == 0 || body.at[0] > 32) return false;
    HybridRuns runs = {{body.at + 1, body.left - 1}, body.at[0]};
    if (present == count && !target.lengths && target.type_width <= 8) {
      if (target.width == 1) return look_up_narrow<i8>(runs);
      if (target.width == 2) return look_up_narrow<i16>(runs);
      if (target.width == 4) return look_up_narrow<i32>(runs);
    }
    u32* kept = (u32*)page.scratch;
    const bool read = expand_runs(runs, present, [&](i32 position, u64 index, bool in_range) {
      if (in_range && present == count) store(position, entry(index));
      if (in_range && present < count) kept[position] = index;
    });
    if (read && present < count) spread([&](i32 index) { return entry(kept[index]); });
    return read;
  }

  __device__ __forceinline__ i128 cell_of(Bytes stored) {
    const int conversion = target.conversion;
    if (conversion >= as_text) {
      sound &= conversion == as_blob || is_utf8(stored);
      return make_cell((u64)stored.at, stored.length);
    }
    const i128 cell = conversion == as_stored ? sign_extended(load_up_to_8_bytes(stored.at, stored.length), min((i32)target.type_width, stored.length))
                                              : convert(conversion, stored);
    sound &= (u128)cell - (u128)make_cell(target.least[0], target.least[1]) <= (u128)make_cell(target.span[0], target.span[1]);
    return cell;
  }

  __device__ __forceinline__ bool unpack_booleans(Reader body, u8* bytes) {
    if (page.encoding == plain) {
      if (8ll * body.left < present) return false;
      for (i32 i = threadIdx.x; i < present; i += page_threads) bytes[i] = bit(body.at, i);
      __syncthreads();  // the booleans are written before they are spread
      return true;
    }
    HybridRuns runs = {{}, 1};
    return body.prefixed(runs.in) && expand_runs(runs, present, [&](i32 position, u64 truth, bool in_range) {
      sound &= truth <= 1;
      if (in_range) bytes[position] = truth;
    });
  }

  __device__ __forceinline__ void join_streams(const u8* streams, i32 width, u8* joined) const {
    for (i32 i = threadIdx.x; i < present * width; i += page_threads) joined[i] = streams[i % width * present + i / width];
    __syncthreads();  // the values are joined before they are spread
  }

  // Finds the values of any encoding but indexes. It leaves their bytes null if it only measured them.
  __device__ __forceinline__ bool find_values(Reader body, StoredValues& values, i64& expanded_bytes) {
    const i32 width = target.stored_width;
    values = {(u8*)page.scratch, width, width, nullptr};
    if (target.is_boolean) return unpack_booleans(body, (u8*)page.scratch);
    if (page.encoding == delta_binary_packed) {
      values.stride = 8;
      return decode_deltas(body, page.scratch, present);
    }
    if (page.encoding == delta_length_byte_array) {
      const bool found = find_delta_strings(body, present, width, page.scratch);
      values = {body.at, 0, 0, page.scratch};
      return found;
    }
    if (page.encoding == delta_byte_array) {
      PrefixCoded coded = {page.scratch, page.scratch + present, page.scratch + 2ll * present};
      if (!coded.measure(body, present, width)) return false;
      expanded_bytes = coded.ends[present - 1], values = {page.expanded, 0, 0, coded.ends};
      if (page.expanded) coded.expand(present, page.expanded);
      return true;
    }
    if (width == 0) {
      values = {body.at, 0, 4, page.scratch};
      return find_plain_strings(body, present, page.scratch);
    }
    if ((i64)present * width > body.left) return false;
    if (page.encoding == byte_stream_split) join_streams(body.at, width, (u8*)page.scratch);
    if (page.encoding == plain) values.bytes = body.at;
    return true;
  }

  // Every thread returns the same.
  __device__ __forceinline__ bool decode(i64& expanded_bytes) {
    Reader body = {page.body, (i32)page.body_bytes};
    if (!mark_nulls(body)) return false;
    if (present < count && !target.validity) return true;  // the host sees the NULLs, and decodes again
    if (present == 0) {
      spread([](i32) { return 0; });
      return true;
    }
    if (page.encoding == indexes) return look_up(body);
    StoredValues values;
    if (!find_values(body, values, expanded_bytes)) return false;
    if (values.bytes) spread([&](i32 index) { return cell_of(values[index]); });
    return true;
  }
};

extern "C" __global__ void __launch_bounds__(page_threads, 4) decode_pages(DecodeParams p) {
  __shared__ Page page;
  __shared__ Target target;
  if (threadIdx.x == 0) page = p.pages[blockIdx.x], target = *page.target;
  // A page that was not decompressed has nothing to read.
  if (__syncthreads_or(threadIdx.x == 0 && load_volatile(&page.findings->failed))) return;  // the copies are made before they are read
  Decoder decoder = {page, target, (i32)page.count};
  i64 expanded_bytes = 0;
  const bool decoded = decoder.decode(expanded_bytes);
  Findings& findings = *page.findings;
  if (!decoded || !decoder.sound) store_volatile(&findings.failed, 1);
  if (page.encoding == delta_byte_array && !page.expanded) {
    if (threadIdx.x == 0) p.pages[blockIdx.x].expanded_bytes = expanded_bytes;
    return;
  }
  if (threadIdx.x == 0 && decoder.present < decoder.count) atomicAdd(&findings.nulls, (u64)(decoder.count - decoder.present));
  if (!target.measured) return;
  const u64 highest = warp_reduce(order(decoder.greatest), Greatest()), lowest = warp_reduce(~order(decoder.least), Greatest());
  if (lane_id() == 0) atomicMax(&findings.highest, highest), atomicMax(&findings.lowest, lowest);
}
