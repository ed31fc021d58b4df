// Decodes the chunks of a database's segment files, which docs/format.md describes. A warp takes one tile of numbers or
// one piece of text, and needs nothing from any other.
//
// The host has checked each chunk's checksum and structure. Codes, offsets and the sizes of pieces are checked here.
#include "collective.cuh"

constexpr int warps = 4, threads = warps * warp_size, tile_rows = 1024, piece_bytes = 4096;  // shared with Go
constexpr int slope_shift = 10, symbol_count = 256;

enum PackingKind { no_packing, as_integers, as_pairs, as_decimals, as_text, as_symbols };

struct ChunkHeader {
  u8 packing, width, exponent, unused;
  u32 rows;
  u64 text_bytes, validity, parts[3];
};

struct NumberTile {
  u64 base, factor, slope;
  u32 first_word;
  u16 width, runs;
};

struct PackedChunk {
  const u8* stored;
  i64 first_task;  // in its launch. Its tiles come first, and then its pieces
  i64 tiles;

  // The column, and the chunk's place in it.
  u8* values;  // or the bytes of strings
  i64* offsets;
  u32* validity;  // all set to begin with
  i64 width, first_row, first_byte;

  i64 entries;       // of its dictionary, or 0
  const i32* codes;  // the column's code for each entry; null if they are the same
  u64* failed;
};

struct UnpackParams {
  const PackedChunk* chunks;
  i64 count, tasks;
};

__device__ __forceinline__ u64 number_at(const u8* numbers, u32 row) {
  const NumberTile& tile = ((const NumberTile*)numbers)[row / tile_rows];
  const u64* words = (const u64*)numbers + tile.first_word;
  u32 item = row % tile_rows, width = tile.width;
  if (tile.runs > 0) {
    u32 starts = __popcll(words[item / 64] << (63 - item % 64));
    for (u32 word = 0; word < item / 64; word++) starts += __popcll(words[word]);
    item = starts - 1, words += tile_rows / 64;
  }
  u64 packed = 0;
  if (width > 0) {
    u32 word = item * width / 64, skipped = item * width % 64;
    packed = words[word] >> skipped;
    if (skipped + width > 64) packed |= words[word + 1] << (64 - skipped);
    packed &= ~0ull >> (64 - width);
  }
  return tile.base + tile.factor * (packed + (u64)((i64)(tile.slope * item) >> slope_shift));
}

// The bits of a float, of either width.
__device__ __forceinline__ u64 decimal_at(const ChunkHeader& header, const u8* stored, u32 row, f64 scale) {
  f64 wide = (f64)(i64)number_at(stored + header.parts[0], row) / scale;
  f32 narrow = (f32)wide;
  u64 bits = 0;
  if (header.width == 4) {
    memcpy(&bits, &narrow, 4);
  } else {
    memcpy(&bits, &wide, 8);
  }
  return bits + number_at(stored + header.parts[1], row);
}

__device__ __forceinline__ void unpack_values(const PackedChunk& chunk, const ChunkHeader& header, u32 first, u32 end) {
  f64 scale = 1;
  for (int i = 0; i < header.exponent; i++) scale *= 10;
  for (u32 row = first + lane_id(); row < end; row += warp_size) {
    u64 low = header.packing == as_decimals ? decimal_at(header, chunk.stored, row, scale) : number_at(chunk.stored + header.parts[0], row);
    if (chunk.entries > 0 && (u32)low >= chunk.entries) {
      atomicOr(chunk.failed, 1ull);
      low = 0;
    }
    if (chunk.codes) low = chunk.codes[(u32)low];
    i64 at = chunk.first_row + row;
    switch (chunk.width) {
      case 1: chunk.values[at] = low; break;
      case 2: ((u16*)chunk.values)[at] = low; break;
      case 4: ((u32*)chunk.values)[at] = low; break;
      case 8: ((u64*)chunk.values)[at] = low; break;
      default:
        ((u64*)chunk.values)[2 * at] = low;
        ((u64*)chunk.values)[2 * at + 1] = header.packing == as_pairs ? number_at(chunk.stored + header.parts[1], row) : (i64)low >> 63;
    }
  }
}

// Each row writes where it ends. The host has checked that the chunk's offsets start at 0 and end at text_bytes.
__device__ __forceinline__ void unpack_offsets(const PackedChunk& chunk, const ChunkHeader& header, u32 first, u32 end) {
  const u8* numbers = chunk.stored + header.parts[0];
  for (u32 row = first + lane_id(); row < end; row += warp_size) {
    u64 offset = number_at(numbers, row + 1);
    if (offset < number_at(numbers, row)) atomicOr(chunk.failed, 1ull);
    chunk.offsets[chunk.first_row + row + 1] = chunk.first_byte + offset;
    if (chunk.first_row + row == 0) chunk.offsets[0] = 0;
  }
}

// A lane has 32 rows. They may straddle two of the column's words, which it shares with its neighbours.
__device__ __forceinline__ void mark_nulls(const PackedChunk& chunk, const ChunkHeader& header, u32 first, u32 end) {
  u32 row = first + 32 * lane_id();
  if (row >= end) return;
  u32 nulls = ~((const u32*)(chunk.stored + header.validity))[row / 32] & ~0u >> (32 - min(end - row, 32u));
  i64 at = chunk.first_row + row;
  u64 shifted = (u64)nulls << at % 32;
  if ((u32)shifted) atomicAnd(chunk.validity + at / 32, ~(u32)shifted);
  if (shifted >> 32) atomicAnd(chunk.validity + at / 32 + 1, ~(u32)(shifted >> 32));
}

// Each lane spells out a share of the codes, in shared memory since its writes are scattered. Gives null if they are
// not size bytes in all.
__device__ __forceinline__ const u8* expand_symbols(const ChunkHeader& header, const u8* stored, u32 piece, u32 size) {
  __shared__ u8 texts[warps][piece_bytes];
  const u64* symbols = (const u64*)(stored + header.parts[2]);
  const u8* lengths = (const u8*)(symbols + symbol_count);
  u64 start = number_at(stored + header.parts[1], piece);
  const u8* codes = lengths + symbol_count + start;
  u32 count = number_at(stored + header.parts[1], piece + 1) - start, share = (count + warp_size - 1) / warp_size;
  u32 first = min(lane_id() * share, count), end = min(first + share, count), own = 0;
  for (u32 i = first; i < end; i++) own += lengths[codes[i]];
  u32 through = warp_inclusive_scan(own, Plus());
  if (shuffle(through, warp_size - 1) != size) return nullptr;
  u8* to = texts[warp_id()] + through - own;
  for (u32 i = first; i < end; i++) {
    u64 symbol = symbols[codes[i]];
    for (int left = lengths[codes[i]]; left > 0; left--, symbol >>= 8) *to++ = symbol;
  }
  __syncwarp();  // every share is written before other lanes read it
  return texts[warp_id()];
}

__device__ __forceinline__ void unpack_piece(const PackedChunk& chunk, const ChunkHeader& header, u32 piece) {
  u64 start = (u64)piece * piece_bytes;
  u32 size = min(header.text_bytes - start, (u64)piece_bytes);
  const u8* from = header.packing == as_symbols ? expand_symbols(header, chunk.stored, piece, size) : chunk.stored + header.parts[1] + start;
  if (!from) {
    atomicOr(chunk.failed, 1ull);
    return;
  }
  u8* to = chunk.values + chunk.first_byte + start;
#pragma unroll 8
  for (u32 i = lane_id(); i < size; i += warp_size) to[i] = from[i];
}

extern "C" __global__ void __launch_bounds__(threads) unpack_chunks(UnpackParams p) {
  i64 task = (i64)blockIdx.x * warps + warp_id();
  if (task >= p.tasks) return;
  int found = 0;
  for (int after = p.count; after - found > 1;) {
    int middle = (found + after) / 2;
    if (p.chunks[middle].first_task <= task) {
      found = middle;
    } else {
      after = middle;
    }
  }
  const PackedChunk chunk = p.chunks[found];
  const ChunkHeader header = *(const ChunkHeader*)chunk.stored;
  task -= chunk.first_task;
  if (task >= chunk.tiles) {
    unpack_piece(chunk, header, task - chunk.tiles);
    return;
  }
  u32 first = task * tile_rows, end = min(first + tile_rows, header.rows);
  if (header.validity && chunk.validity) mark_nulls(chunk, header, first, end);
  if (header.packing >= as_text) {
    unpack_offsets(chunk, header, first, end);
  } else {
    unpack_values(chunk, header, first, end);
  }
}
